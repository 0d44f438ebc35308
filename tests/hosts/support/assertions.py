"""Checks, and waiting with a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

DEADLINE_SECONDS = 45


class Failure(Exception):
    """What a scenario expected and did not get."""


def check(holds: object, expected: str) -> None:
    if not holds:
        raise Failure(f"expected {expected}")


def until(look: Callable[[], T | None], what: str) -> T:
    """Returns the first true value that `look` gives."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (found := look()):
        check(time.monotonic() < deadline, f"{what} within {DEADLINE_SECONDS} s")
        time.sleep(0.05)
    return found
