"""Agents that a member starts: they work under its rules, and get neither its name nor its mail."""

import shlex

from support.assertions import check
from support.hosts import DENIAL, Host, Scenarios
from support.scratch import PEER
from support.terminal import Console

TASK = "Look at the cart."


def subagent(host: Host) -> None:
    """A subagent meets the gate, cannot rename its parent, and leaves the parent's mail for the parent."""
    scratch = host.scratch
    Console(scratch).gate_on()
    turn = host.join("mika").call(host.subagent(TASK)).hears(TASK)
    scratch.send("mika", "for-the-parent")
    turn = turn.call(host.write("cart.txt")).hears(DENIAL, "approved plan")
    check(not scratch.has("cart.txt"), "the subagent's edit to be denied")
    turn = turn.call(host.mcp("telepathy_start", {"name": "helper"})).hears("a subagent of mika")
    turn = turn.call(host.shell("true && telepathy read")).call(host.shell("true"))
    host.end_subagent(turn.never_heard("for-the-parent"))
    turn = scratch.model.turn().hears("for-the-parent")
    turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "by-the-parent"})).end()
    check(scratch.author_of("by-the-parent") == "mika", "the parent to keep its name")
    check(set(scratch.members()) == {PEER, "mika"}, "no new member")


def nested(host: Host) -> None:
    """The host, run from a member's shell in another folder, is that member's nested agent."""
    scratch = host.scratch
    Console(scratch).gate_on()
    turn = host.join("mika")
    scratch.send("mika", "for-the-parent")
    command = shlex.join([host.name, "--add-dir", str(scratch.repo), *host.headless, TASK])
    turn.start(host.shell(f"git init --quiet inner && cd inner && {command}"))
    inner = scratch.model.turn(TASK).call(host.write("cart.txt")).hears(DENIAL, "approved plan")
    check(not scratch.has("cart.txt"), "the nested agent's edit to be denied")
    for call in (
        host.shell("telepathy read"),
        host.mcp("telepathy_read", {}),
        host.mcp("telepathy_send", {"content": "as-the-parent"}),
        host.mcp("telepathy_start", {"name": "mika", "takeover": True}),
    ):
        refusals = inner.text.count("you were started by mika")
        inner = inner.call(call)
        check(inner.text.count("you were started by mika") == refusals + 1, f"{call} to be refused")
    inner.never_heard("for-the-parent", "You are mika").end()
    turn = scratch.model.turn("You are mika").hears("for-the-parent")
    turn.call(host.shell(f"telepathy send --to {PEER} by-the-parent")).end()
    check(scratch.author_of("by-the-parent") == "mika", "the parent to keep its name and its team")


SCENARIOS: Scenarios = {"claude": (subagent, nested), "gemini": (subagent,), "copilot": (subagent,)}
