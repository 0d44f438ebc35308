"""Checks, and waiting with a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

DEADLINE_SECONDS = 45


class Failure(Exception):
    """What a scenario expected and did not get."""


def check(condition: object, expected: str) -> None:
    if not condition:
        raise Failure(f"expected {expected}")


def until(poll: Callable[[], T | None], what: str) -> T:
    """Returns the first true value that `poll` gives."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (found := poll()):
        check(time.monotonic() < deadline, f"{what} within {DEADLINE_SECONDS} s")
        time.sleep(0.05)
    return found
