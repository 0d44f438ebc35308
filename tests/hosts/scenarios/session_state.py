"""What the console knows when a turn is interrupted or refused, and when a session is closed and resumed."""

import time
from collections.abc import Callable

from scenarios import codex_daemon
from scenarios.claude_only import open_claude
from support.assertions import check, until
from support.hosts import KEY, Host
from support.model import Turn
from support.model_apis import ApiError, Call
from support.scratch import Scratch
from support.terminal import Console, Terminal

# What each API answers at its limit. A host retries anything milder by itself.
LIMITS = {
    "claude": ({"type": "rate_limit_error", "message": "Too many tokens."}, "Too many tokens."),
    "codex": ({"type": "usage_limit_reached", "message": "No more today."}, "usage limit"),
    "opencode": ({"type": "insufficient_quota", "message": "No more today."}, "No more today."),
}


def usage_limit(host: str) -> ApiError:
    """A refusal that says, in the way of the host's API, that the limit resets in two hours."""
    reset = str(int(time.time()) + 7200)
    claude, codex = "anthropic-ratelimit-unified", "x-codex-primary"
    headers = {
        "claude": {
            f"{claude}-status": "rejected",
            f"{claude}-reset": reset,
            f"{claude}-representative-claim": "five_hour",
        },
        "codex": {f"{codex}-used-percent": "100", f"{codex}-window-minutes": "300", f"{codex}-reset-at": reset},
        "opencode": {"retry-after": "7200"},
    }
    kind = "usage_limit_reached" if host == "codex" else "rate_limit_error"
    return ApiError(429, {"type": kind, "message": "No more today."}, tuple(headers[host].items()))


def subscribe(scratch: Scratch) -> None:
    """Claude Code has usage limits only with a subscription."""
    scratch.env["CLAUDE_CODE_OAUTH_TOKEN"] = KEY
    scratch.env.pop("ANTHROPIC_API_KEY", None)


def open_session(host: Host) -> tuple[Terminal, Turn]:
    """A full-screen session that has joined as mika in the turn that is under way."""
    scratch = host.scratch
    if host.name == "codex":
        terminal = Terminal(scratch, "mika", "telepathy", "launch", "codex", "mika")
        terminal.reads(codex_daemon.HOOK_REVIEW)
        terminal.press("Down", "Enter")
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
    turn.reply.put(ApiError(429 if host.name != "opencode" else 402, error))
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
    turn.reply.put(usage_limit(host.name))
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


def go_to_pane(host: Host) -> None:
    """The console goes to a launched Codex, though the daemon that runs it knows no pane."""
    scratch = host.scratch
    console = Console(scratch)
    terminal, _ = open_session(host)
    pane = terminal.tmux("display-message", "-p", "-t", "mika:", "#{pane_id}").strip()
    console.press(":")
    console.enter("jump mika")
    until(lambda: f"pane {pane}" in console.screen(), "the console to select the pane")


def at_a_prompt(host: Host, command: str) -> tuple[Console, Terminal]:
    console = Console(host.scratch)
    terminal = open_claude(host.scratch)
    host.scratch.model.turn().start(host.shell(command))
    terminal.reads("Do you want to proceed?")
    return console, terminal


def stop_at_a_prompt(host: Host) -> None:
    """A stop denies the waiting call and ends the turn, so the next request is the one after the resume."""
    console, terminal = at_a_prompt(host, "touch denied.txt")
    console.command("stop mika", "Stopped")
    terminal.stops_seeing("Do you want to proceed?")
    host.scratch.until_member("mika", interrupted=True)
    console.command("resume mika", "Resumed mika")
    host.woken_by_person().hears("stop is lifted")
    check(not host.scratch.has("denied.txt"), "the command to be denied")


def allowed_in_host(host: Host) -> None:
    """A long command that was allowed in the host's own dialog leaves Needs you while it runs."""
    console, terminal = at_a_prompt(host, "touch began.txt && python3 -c 'import time; time.sleep(100)'")
    console.sees("1 need")
    terminal.press("Enter")
    host.scratch.until_member("mika", state="working")
    console.stops_seeing("1 need")


def background_prompt(host: Host) -> None:
    """A subagent's prompt can still be answered once its parent has ended its turn."""
    scratch = host.scratch
    console = Console(scratch)
    open_claude(scratch)
    arguments = {"description": "Help", "prompt": "Deploy it.", "subagent_type": "general-purpose"}
    scratch.model.turn().start(Call("Agent", arguments | {"run_in_background": True}))
    parent = scratch.model.turn("Get to work.")
    scratch.model.turn().start(host.shell("touch deployed.txt"))
    console.sees("1 need")
    parent.end()
    console.sees("That is all.")
    scratch.until_member("mika", state="prompting")
    console.approve("touch deployed.txt")
    until(lambda: scratch.has("deployed.txt"), "the subagent's command to run")


SCENARIOS: dict[str, tuple[Callable[[Host], None], ...]] = {
    "claude": (escape, limit, limit_reset, resume, stop_at_a_prompt, allowed_in_host, background_prompt),
    "codex": (escape, limit, limit_reset, resume, go_to_pane),
    "opencode": (escape, limit, limit_reset, resume),
}
