"""What the console knows when a turn is interrupted or fails, and when a session is resumed, cleared or branched."""

from support.assertions import check
from support.hosts import Host, Scenarios
from support.limits import subscribe, usage_limit
from support.model import Turn
from support.model_apis import ApiError
from support.scratch import PEER
from support.sessions import CLAUDE_READY, launch_codex
from support.terminal import Console, Terminal

# What each API answers at its limit. A host retries anything milder by itself.
LIMITS = {
    "claude": ({"type": "rate_limit_error", "message": "Too many tokens."}, "Too many tokens."),
    "codex": ({"type": "usage_limit_reached", "message": "No more today."}, "usage limit"),
    "opencode": ({"type": "insufficient_quota", "message": "No more today."}, "No more today."),
}


def open_session(host: Host) -> tuple[Terminal, Turn]:
    """A full-screen session that has joined as mika in the turn that is under way."""
    scratch = host.scratch
    if host.name == "codex":
        terminal = launch_codex(scratch)
    elif host.name == "claude":
        terminal = Terminal(scratch, "mika", "claude", "Get to work.")
    else:
        terminal = Terminal(scratch, "mika", "opencode", "--prompt", "Get to work.")
    return terminal, scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"}))


def escape(host: Host) -> None:
    """After Esc the member is idle at once. A peer's mail waits, and the person's wakes it."""
    scratch = host.scratch
    console = Console(scratch)
    terminal, _ = open_session(host)
    if host.name == "opencode":
        terminal.reads("interrupt")
        terminal.press("Escape")
        terminal.sees("again")
    terminal.press("Escape")
    scratch.until_member("mika", state="idle", interrupted=True)
    scratch.until_member("mika", cannotBeWoken=None)
    scratch.send("mika", "from-a-peer")
    console.write("@mika from-the-person")
    host.woken_by_person().hears("from-the-person", "from-a-peer").end()
    scratch.until_member("mika", state="idle", interrupted=False)


def limit(host: Host) -> None:
    """A 429 is a failure in the host's own words, and a retry from the console recovers from it."""
    scratch = host.scratch
    console = Console(scratch)
    _, turn = open_session(host)
    error, words = LIMITS[host.name]
    turn.fail(ApiError(429 if host.name != "opencode" else 402, error))
    scratch.until_member("mika", state="failed")
    console.approve(words)
    host.woken_by_person().hears("Try again").end()
    scratch.until_member("mika", state="idle")
    check(scratch.telepathy("list", "--oneline")["needYou"] == 0, "no request to be left")


def limit_reset(host: Host) -> None:
    """Where the API says when its limit resets, the request offers to wait for that."""
    subscribe(host.scratch)
    console = Console(host.scratch)
    _, turn = open_session(host)
    turn.fail(usage_limit(host.name))
    host.scratch.until_member("mika", state="failed")
    console.open_request("Retry when the limit resets")


def resume(host: Host) -> None:
    """A closed session is offline at once, and a resumed one is woken before its first prompt."""
    scratch = host.scratch
    terminal, turn = open_session(host)
    turn.end()
    is_codex = host.name == "codex"
    # Codex is resumed twice: while its daemon still has the session, and as after a reboot.
    for round_name in ("kept", "restarted") if is_codex else ("continued",):
        scratch.until_member("mika", state="idle")
        terminal.enter("/quit" if is_codex else "/exit")
        scratch.until_member("mika", state="offline")
        if round_name == "restarted":
            scratch.run("codex", "app-server", "daemon", "stop")
        arguments = ("resume", "--last") if is_codex else ("--continue",)
        terminal = Terminal(scratch, round_name, host.name, *arguments)
        terminal.sees("That is all.")
        scratch.until_member("mika", state="idle", cannotBeWoken=None)
        scratch.send("mika", f"knock-{round_name}")
        scratch.model.turn().hears(f"knock-{round_name}").end()
        scratch.until_member("mika", unread=0)


def join_claude(host: Host) -> Terminal:
    """An idle session that joined through MCP, so that no variable says who it is."""
    scratch = host.scratch
    claude = Terminal(scratch, "claude", "claude")
    claude.sees(CLAUDE_READY)
    claude.enter("Get to work.")
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    scratch.until_member("mika", state="idle")
    return claude


def clear(host: Host) -> None:
    """After /clear, the hooks and the server are still the same member."""
    scratch = host.scratch
    claude = join_claude(host)
    claude.enter("/clear")
    claude.stops_seeing("Get to work.")
    claude.enter("Carry on.")
    turn = scratch.model.turn().never_heard("Get to work.").hears("You are mika")
    turn.call(host.mcp("telepathy_send", {"content": "still-here"})).end()
    check(scratch.author_of("still-here") == "mika", "the message to be from mika")
    scratch.until_member("mika", state="idle")
    scratch.send("mika", "knock-knock")
    scratch.model.turn().hears("knock-knock")


def branch(host: Host) -> None:
    """After /branch, the session is still the member, and the gate still binds it."""
    scratch = host.scratch
    Console(scratch).gate_on()
    claude = join_claude(host)
    claude.enter("/branch")
    claude.sees("Branched")
    claude.enter("Carry on.")
    turn = scratch.model.turn().call(host.write("cart.txt")).hears("approved plan before any edit")
    turn.call(host.shell(f"telepathy send --to {PEER} still-here")).end()
    check(scratch.author_of("still-here") == "mika", "the message to be from mika")
    check(not scratch.telepathy("list")["guests"], "no second session")


SCENARIOS: Scenarios = {
    "claude": (escape, limit, limit_reset, resume, clear, branch),
    "codex": (escape, limit, limit_reset, resume),
    "opencode": (escape, limit, limit_reset, resume),
}
