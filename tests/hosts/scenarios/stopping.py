"""Stopping and resuming agents. The plain emergency stop is in `every_host`."""

from support.assertions import check, until
from support.hosts import Host, Scenarios
from support.model import Turn
from support.scratch import PEER
from support.sessions import CLAUDE_READY, join_codex, open_claude_at_a_prompt
from support.terminal import Console, Terminal


def open_member(host: Host, name: str, first: bool = True) -> Turn:
    """Opens a full-screen session that runs commands without asking."""
    if host.name == "codex":
        return join_codex(host, name, first=first)
    prompt = f"Work in the {name} window."
    if host.name == "opencode":
        Terminal(host.scratch, name, f"TELEPATHY_NAME={name}", "opencode", "--prompt", prompt)
    else:
        claude = Terminal(host.scratch, name, f"TELEPATHY_NAME={name}", "claude", "--allowedTools", "Bash")
        claude.sees(CLAUDE_READY)
        claude.enter(prompt)
    return host.scratch.model.turn(prompt)


def stop_one(host: Host) -> None:
    """One of two agents is stopped: its turn ends, the other works on, and resuming wakes it."""
    scratch = host.scratch
    console = Console(scratch)
    mika, sora = open_member(host, "mika"), open_member(host, "sora", first=False)
    console.command("stop mika it is looping", "Stopped mika")
    mika.start(host.shell("touch stopped.txt"))
    scratch.until_member("mika", state="idle")
    scratch.send("mika", "from-a-peer")
    # The pause is long enough for a wrong wake of mika to show.
    sora.call(host.shell("sleep 3; touch other.txt"))
    check(scratch.has("other.txt") and not scratch.has("stopped.txt"), "only mika's command to be denied")
    check(not scratch.model.waiting, "no model request from the stopped agent")

    console.command("resume mika", "Resumed mika")
    host.woken_by_person(mika.marker).call(host.shell("touch resumed.txt")).hears("stop is lifted", "from-a-peer")
    check(scratch.has("resumed.txt"), "the resumed agent's command to run")


def stop_command(host: Host) -> None:
    """A stop ends the command that is running, with its children."""
    scratch = host.scratch
    console = Console(scratch)
    open_member(host, "mika").start(host.shell("sleep 987; touch finished"))
    until(lambda: scratch.is_running("sleep 987"), "the command to begin")
    console.command("stop mika", "until its command has ended")
    until(lambda: not scratch.is_running("sleep 987"), "the command to end")
    console.sees("stopped by you")
    if host.name == "claude":
        # Its turn goes on until the next tool call.
        scratch.model.turn().hears("end your turn")
    check(not scratch.has("finished"), "the rest of the command not to run")


def stop_at_a_prompt(host: Host) -> None:
    """A stop denies the waiting call and ends the turn, so the next request is the one after the resume."""
    console, terminal = open_claude_at_a_prompt(host, "touch denied.txt")
    console.command("stop mika", "Stopped")
    terminal.stops_seeing("Do you want to proceed?")
    host.scratch.until_member("mika", interrupted=True)
    console.command("resume mika", "Resumed mika")
    host.woken_by_person().hears("stop is lifted")
    check(not host.scratch.has("denied.txt"), "the command to be denied")


def moved_repository(host: Host) -> None:
    """An emergency stop still binds a session whose repository has been moved."""
    scratch = host.scratch
    console = Console(scratch)
    turn = host.join("mika")
    console.emergency("the disk is full")
    scratch.repo = scratch.repo.rename(scratch.root / "moved shop")
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "have-stopped"}))
    check(scratch.author_of("have-stopped") == "mika", "the server to follow the mailbox")
    turn.start(host.write("after.txt"))
    host.exits_at_a_stop()
    check(not any(scratch.root.glob("*/after.txt")), "the edit to be denied")


SCENARIOS: Scenarios = {
    "claude": (stop_one, stop_command, stop_at_a_prompt, moved_repository),
    "codex": (stop_one, stop_command),
    "opencode": (stop_one, stop_command),
}
