"""What the console knows when a turn is interrupted or refused, and when a session is closed and resumed."""

import time
from collections.abc import Callable

import codex_only
from claude_only import open_claude
from expect import check, until
from hosts import KEY, Host
from model import Turn
from streams import Call, Refusal
from terminal import Console, Terminal
from world import World

# What each API answers at its limit. A host retries anything milder by itself.
LIMITS = {
    "claude": ({"type": "rate_limit_error", "message": "Too many tokens."}, "Too many tokens."),
    "codex": ({"type": "usage_limit_reached", "message": "No more today."}, "usage limit"),
    "opencode": ({"type": "insufficient_quota", "message": "No more today."}, "No more today."),
}


def usage_limit(host: str) -> Refusal:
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
    return Refusal(429, {"type": kind, "message": "No more today."}, tuple(headers[host].items()))


def subscribe(world: World) -> None:
    """Claude Code has usage limits only with a subscription."""
    world.env["CLAUDE_CODE_OAUTH_TOKEN"] = KEY
    world.env.pop("ANTHROPIC_API_KEY", None)


def open_session(host: Host) -> tuple[Terminal, Turn]:
    """A full-screen session that has joined as mika in the turn that is under way."""
    world = host.world
    if host.name == "codex":
        terminal = Terminal(world, "mika", "telepathy", "launch", "codex", "mika")
        terminal.reads(codex_only.HOOK_REVIEW)
        terminal.press("Down", "Enter")
    elif host.name == "claude":
        terminal = Terminal(world, "mika", "claude", "Get to work.")
    else:
        terminal = Terminal(world, "mika", "opencode", "--prompt", "Get to work.")
    return terminal, world.model.turn().call(host.mcp("telepathy_start", {"name": "mika"}))


def escape(host: Host) -> None:
    """After Esc the member is idle at once. A peer's mail waits, and the person's wakes it."""
    world = host.world
    console = Console(world)
    terminal, _ = open_session(host)
    if host.name == "opencode":
        terminal.reads("interrupt")
        terminal.press("Escape")
        terminal.sees("again")
    terminal.press("Escape")
    world.until_member("mika", state="idle", interrupted=True)
    world.until_member("mika", cannotBeWoken=None)
    world.send("mika", "from-a-peer")
    console.write("@mika from-the-person")
    host.woken_by_person().hears("from-the-person", "from-a-peer").end()
    world.until_member("mika", state="idle", interrupted=False)


def limit(host: Host) -> None:
    """A 429 is a failure in the host's own words, and a retry from the console recovers from it."""
    world = host.world
    console = Console(world)
    _, turn = open_session(host)
    error, words = LIMITS[host.name]
    turn.reply.put(Refusal(429 if host.name != "opencode" else 402, error))
    world.until_member("mika", state="failed")
    console.approve(words)
    host.woken_by_person().hears("Try again").end()
    world.until_member("mika", state="idle")
    check(world.telepathy("list", "--oneline")["needYou"] == 0, "no request to be left")


def limit_reset(host: Host) -> None:
    """Where the API says when its limit resets, the request offers to wait for that."""
    subscribe(host.world)
    console = Console(host.world)
    _, turn = open_session(host)
    turn.reply.put(usage_limit(host.name))
    host.world.until_member("mika", state="failed")
    console.open_request("Retry when the limit resets")


def resume(host: Host) -> None:
    """A closed session is offline at once, and a resumed one is woken before its first prompt."""
    world = host.world
    terminal, turn = open_session(host)
    turn.end()
    is_codex = host.name == "codex"
    # Codex is resumed twice: while its daemon still has the session, and as after a reboot.
    for round_name in ("kept", "restarted") if is_codex else ("continued",):
        world.until_member("mika", state="idle")
        terminal.enter("/quit" if is_codex else "/exit")
        world.until_member("mika", state="offline")
        if round_name == "restarted":
            world.run("codex", "app-server", "daemon", "stop")
        arguments = ("resume", "--last") if is_codex else ("--continue",)
        terminal = Terminal(world, round_name, host.name, *arguments)
        terminal.sees("That is all.")
        world.until_member("mika", state="idle", cannotBeWoken=None)
        world.send("mika", f"knock-{round_name}")
        world.model.turn().hears(f"knock-{round_name}").end()
        world.until_member("mika", unread=0)


def go_to_pane(host: Host) -> None:
    """The console goes to a launched Codex, though the daemon that runs it knows no pane."""
    world = host.world
    console = Console(world)
    terminal, _ = open_session(host)
    pane = terminal.tmux("display-message", "-p", "-t", "mika:", "#{pane_id}").strip()
    console.press(":")
    console.enter("jump mika")
    until(lambda: f"pane {pane}" in console.screen(), "the console to select the pane")


def at_a_prompt(host: Host, command: str) -> tuple[Console, Terminal]:
    console = Console(host.world)
    terminal = open_claude(host.world)
    host.world.model.turn().start(host.shell(command))
    terminal.reads("Do you want to proceed?")
    return console, terminal


def stop_at_a_prompt(host: Host) -> None:
    """A stop denies the waiting call and ends the turn, so the next request is the one after the resume."""
    console, terminal = at_a_prompt(host, "touch denied.txt")
    console.command("stop mika", "Stopped")
    terminal.stops_seeing("Do you want to proceed?")
    host.world.until_member("mika", interrupted=True)
    console.command("resume mika", "Resumed mika")
    host.woken_by_person().hears("stop is lifted")
    check(not host.world.has("denied.txt"), "the command to be denied")


def allowed_in_host(host: Host) -> None:
    """A long command that was allowed in the host's own dialog leaves Needs you while it runs."""
    console, terminal = at_a_prompt(host, "touch began.txt && python3 -c 'import time; time.sleep(100)'")
    console.sees("1 need")
    terminal.press("Enter")
    host.world.until_member("mika", state="working")
    console.stops_seeing("1 need")


def background_prompt(host: Host) -> None:
    """A subagent's prompt can still be answered once its parent has ended its turn."""
    world = host.world
    console = Console(world)
    open_claude(world)
    arguments = {"description": "Help", "prompt": "Deploy it.", "subagent_type": "general-purpose"}
    world.model.turn().start(Call("Agent", arguments | {"run_in_background": True}))
    parent = world.model.turn("Get to work.")
    world.model.turn().start(host.shell("touch deployed.txt"))
    console.sees("1 need")
    parent.end()
    console.sees("That is all.")
    world.until_member("mika", state="prompting")
    console.approve("touch deployed.txt")
    until(lambda: world.has("deployed.txt"), "the subagent's command to run")


SCENARIOS: dict[str, tuple[Callable[[Host], None], ...]] = {
    "claude": (escape, limit, limit_reset, resume, stop_at_a_prompt, allowed_in_host, background_prompt),
    "codex": (escape, limit, limit_reset, resume, go_to_pane),
    "opencode": (escape, limit, limit_reset, resume),
}
