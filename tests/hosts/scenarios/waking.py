"""Direct mail wakes an idle session, each time."""

from support.hosts import Host, Scenarios
from support.sessions import join_codex, open_claude, open_opencode


def claude_wake(host: Host) -> None:
    scratch = host.scratch
    open_claude(scratch)
    scratch.model.turn().end()
    scratch.wakes_twice("mika")


def codex_wake(host: Host) -> None:
    scratch = host.scratch
    join_codex(host, "mika").end()
    scratch.wakes_twice("mika")


def opencode_wake(host: Host) -> None:
    scratch = host.scratch
    open_opencode(scratch)
    scratch.model.turn().end()
    scratch.wakes_twice("mika")


SCENARIOS: Scenarios = {"claude": (claude_wake,), "codex": (codex_wake,), "opencode": (opencode_wake,)}
