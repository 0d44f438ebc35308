"""What every host must do, each run without its full-screen interface."""

from support.assertions import check
from support.hosts import DENIAL, HOSTS, Host, Scenarios
from support.scratch import PEER
from support.terminal import Console


def member(host: Host) -> None:
    """A session joins through MCP and shows in the console. Its hooks, server and shell are one member."""
    scratch = host.scratch
    console = Console(scratch)
    host.start()
    turn = scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika", "role": "tester"}))
    scratch.until_member("mika", online=True)
    console.sees("mika")
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "by-server"}))
    turn = turn.call(host.shell(f"telepathy send --to {PEER} by-shell"))
    check(scratch.author_of("by-server") == scratch.author_of("by-shell") == "mika", "both messages to be from mika")
    scratch.send("mika", "by-hook")
    turn.call(host.shell("true")).hears("by-hook").end()
    host.exits()
    scratch.until_member("mika", online=False)


def mail(host: Host) -> None:
    """Mail reaches the model after a tool call, once, and also when it comes as the turn ends."""
    scratch = host.scratch
    turn = host.join("mika")
    scratch.send("mika", "staging-is-back")
    turn = turn.call(host.shell("true")).hears("staging-is-back")
    scratch.until_member("mika", unread=0)
    turn = turn.call(host.shell("pwd"))
    check(turn.text.count("staging-is-back") == 1, "the message to be delivered once")
    if host.outlives_its_turn:
        scratch.send("mika", "one-more-thing")
        turn.end()
        turn = scratch.model.turn().hears("one-more-thing")
    turn.end()
    host.exits()


def gate(host: Host) -> None:
    """With the gate on, an edit is denied until the person approves a plan."""
    scratch = host.scratch
    console = Console(scratch)
    console.gate_on()
    turn = host.join("mika").call(host.write("cart.txt"))
    check(not scratch.has("cart.txt"), "the edit to be denied")
    turn.hears(DENIAL, "approved plan")
    turn = turn.call(host.shell("telepathy plan submit 'Add the cart'"))
    turn = turn.call(host.write("cart.txt"))
    check(not scratch.has("cart.txt"), "the edit to be denied while the plan is pending")
    console.approve("Add the cart")
    scratch.telepathy("plan", "wait", "pln-001", "--as", "mika")
    turn = turn.call(host.write("cart.txt"))
    check(scratch.has("cart.txt"), "the edit to be allowed")
    turn.end()
    host.exits()


def emergency(host: Host) -> None:
    """An emergency stop leaves mail working, denies the next tool, and ends the turn where the host has a way."""
    scratch = host.scratch
    console = Console(scratch)
    turn = host.join("mika").call(host.shell("touch before.txt"))
    check(scratch.has("before.txt"), "a command to run before the stop")
    console.emergency("the disk is full")
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "have-stopped"}))
    check(scratch.author_of("have-stopped") == "mika", "mail to pass")
    turn.start(host.shell("touch after.txt"))
    if host.ends_at_a_stop:
        host.exits_at_a_stop()
    else:
        scratch.model.turn().hears(DENIAL, "the disk is full")
    check(not scratch.has("after.txt"), "the command to be denied")


def restart(host: Host) -> None:
    """A new session under the same name gets what was sent while none ran."""
    scratch = host.scratch
    host.join("mika").end()
    host.exits()
    scratch.until_member("mika", online=False)
    scratch.send("mika", "while-you-were-out")
    host.join("mika").call(host.shell("true")).hears("while-you-were-out").end()
    host.exits()
    scratch.until_member("mika", unread=0)


def guest(host: Host) -> None:
    """A session that has not joined is listed, and gets no mail, context or denial."""
    scratch = host.scratch
    console = Console(scratch)
    console.gate_on()
    host.start()
    turn = scratch.model.turn()
    check(len(scratch.telepathy("list")["guests"]) == 1, "one guest")
    scratch.telepathy("send", "--as", PEER, "for-the-team")
    console.emergency("the disk is full")
    turn = turn.call(host.write("solo.txt"))
    check(scratch.has("solo.txt"), "the guest's edit to be allowed")
    turn.never_heard("for-the-team", "the disk is full", "in a telepathy team").end()
    host.exits()
    check(list(scratch.members()) == [PEER], "no new member")


SCENARIOS: Scenarios = {host.name: (member, mail, gate, emergency, restart, guest) for host in HOSTS}
