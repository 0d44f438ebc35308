"""What every host must do, each run without its full-screen interface."""

from expect import check, until
from hosts import Host
from terminal import Console
from world import PEER

DENIAL = "Denied by telepathy"


def member(host: Host) -> None:
    """A session joins through MCP and shows in the console. Its hooks, server and shell are one member."""
    world = host.world
    console = Console(world)
    host.start()
    turn = world.model.turn().call(host.mcp("telepathy_start", {"name": "mika", "role": "tester"}))
    world.until_member("mika", online=True)
    console.sees("mika")
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "by-server"}))
    turn = turn.call(host.shell(f"telepathy send --to {PEER} by-shell"))
    check(world.author_of("by-server") == world.author_of("by-shell") == "mika", "both messages to be from mika")
    world.send("mika", "by-hook")
    turn.call(host.shell("true")).hears("by-hook").end()
    host.exits()
    world.until_member("mika", online=False)


def mail(host: Host) -> None:
    """Mail reaches the model after a tool call, once, and also when it comes as the turn ends."""
    world = host.world
    turn = host.join("mika")
    world.send("mika", "staging-is-back")
    turn = turn.call(host.shell("true")).hears("staging-is-back")
    world.until_member("mika", unread=0)
    turn = turn.call(host.shell("pwd"))
    check(turn.text.count("staging-is-back") == 1, "the message to be delivered once")
    if host.outlives_its_turn:
        world.send("mika", "one-more-thing")
        turn.end()
        turn = world.model.turn().hears("one-more-thing")
    turn.end()
    host.exits()


def gate(host: Host) -> None:
    """With the gate on, an edit is denied until the person approves a plan."""
    world = host.world
    console = Console(world)
    console.gate_on()
    turn = host.join("mika").call(host.write("cart.txt"))
    check(not world.has("cart.txt"), "the edit to be denied")
    turn.hears(DENIAL, "approved plan")
    turn = turn.call(host.shell("telepathy plan submit 'Add the cart'"))
    turn = turn.call(host.write("cart.txt"))
    check(not world.has("cart.txt"), "the edit to be denied while the plan is pending")
    console.approve("Add the cart")
    world.telepathy("plan", "wait", "pln-001", "--as", "mika")
    turn = turn.call(host.write("cart.txt"))
    check(world.has("cart.txt"), "the edit to be allowed")
    turn.end()
    host.exits()


def emergency(host: Host) -> None:
    """An emergency stop leaves mail working, denies the next tool, and ends the turn where the host has a way."""
    world = host.world
    console = Console(world)
    turn = host.join("mika").call(host.shell("touch before.txt"))
    check(world.has("before.txt"), "a command to run before the stop")
    console.emergency("the disk is full")
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "have-stopped"}))
    check(world.author_of("have-stopped") == "mika", "mail to pass")
    turn.start(host.shell("touch after.txt"))
    if host.ends_at_a_stop:
        until(lambda: world.model.waiting or (host.process and host.process.poll() is not None), "the run to end")
        check(not world.model.waiting, "no further model request")
    else:
        world.model.turn().hears(DENIAL, "the disk is full")
    check(not world.has("after.txt"), "the command to be denied")


def restart(host: Host) -> None:
    """A new session under the same name gets what was sent while none ran."""
    world = host.world
    host.join("mika").end()
    host.exits()
    world.until_member("mika", online=False)
    world.send("mika", "while-you-were-out")
    host.join("mika").call(host.shell("true")).hears("while-you-were-out").end()
    host.exits()
    world.until_member("mika", unread=0)


def guest(host: Host) -> None:
    """A session that has not joined is listed, and gets no mail, context or denial."""
    world = host.world
    console = Console(world)
    console.gate_on()
    host.start()
    turn = world.model.turn()
    check(len(world.telepathy("list")["guests"]) == 1, "one guest")
    world.telepathy("send", "--as", PEER, "for-the-team")
    console.emergency("the disk is full")
    turn = turn.call(host.write("solo.txt"))
    check(world.has("solo.txt"), "the guest's edit to be allowed")
    turn.never_heard("for-the-team", "the disk is full", "in a telepathy team").end()
    host.exits()
    check(list(world.members()) == [PEER], "no new member")


SCENARIOS = (member, mail, gate, emergency, restart, guest)
