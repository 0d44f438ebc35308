"""A host's permission prompts, answered in the console and in the host."""

from support.assertions import check, until
from support.hosts import Host, Scenarios
from support.model_apis import Call
from support.sessions import (
    join_codex,
    open_claude,
    open_claude_at_a_prompt,
    open_opencode,
)
from support.terminal import Console


def claude_permission(host: Host) -> None:
    """A permission prompt is answered in the console, and leaves it when answered in the host."""
    scratch = host.scratch
    console = Console(scratch)
    claude = open_claude(scratch)
    scratch.model.turn().start(host.shell("touch allowed.txt"))
    console.sees("1 need")
    check(not scratch.has("allowed.txt"), "the command to wait for an answer")
    console.approve("touch allowed.txt")
    turn = scratch.model.turn()
    check(scratch.has("allowed.txt"), "the command to run")

    console.stops_seeing("1 need")
    turn.start(host.shell("touch in-host.txt"))
    console.sees("1 need")
    claude.reads("Do you want to proceed?")
    claude.press("Enter")
    scratch.model.turn().end()
    check(scratch.has("in-host.txt"), "the command to run")
    console.stops_seeing("1 need")


def dont_ask_again(host: Host) -> None:
    """The host's own rule is shown, covers the next such call, and is written to no settings."""
    scratch = host.scratch
    console = Console(scratch)
    open_claude(scratch)
    scratch.model.turn().start(host.shell("git init -q one"))
    console.open_request("Not asking again would allow Bash(")
    console.press("l", "a")
    scratch.model.turn().call(host.shell("git init -q one")).end()
    check(scratch.has("one") and not scratch.has(".claude/settings.local.json"), "a rule for the session only")


def late_refusal(host: Host) -> None:
    """A refusal stands, unless the command was allowed in the host first. Then the console says so at once."""
    scratch = host.scratch
    console = Console(scratch)
    claude = open_claude(scratch)
    scratch.model.turn().start(host.shell("touch refused.txt"))
    console.reject("touch refused.txt", "in-good-time")
    turn = scratch.model.turn().hears("in-good-time").never_heard("too late")

    turn.start(host.shell("touch begun; until test -e 'go on'; do sleep 0.1; done"))
    claude.reads("Do you want to proceed?")
    claude.press("Enter")
    until(lambda: scratch.has("begun"), "the command to begin")
    console.reject("touch begun", "wrong-branch")
    console.sees("too late")
    (scratch.repo / "go on").touch()
    scratch.model.turn().hears("too late", "wrong-branch")


def allowed_in_host(host: Host) -> None:
    """A long command that was allowed in the host's own dialog leaves Needs you while it runs."""
    console, terminal = open_claude_at_a_prompt(host, "touch began.txt && python3 -c 'import time; time.sleep(100)'")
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


def outside_sandbox(command: str) -> Call:
    arguments = {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "To test."}
    return Call("exec_command", arguments)


def codex_permission(host: Host) -> None:
    """A request to leave the sandbox is answered in the console."""
    scratch = host.scratch
    console = Console(scratch)
    join_codex(host, "mika", "--ask-for-approval", "on-request").start(outside_sandbox("touch allowed.txt"))
    console.sees("1 need")
    check(not scratch.has("allowed.txt"), "the command to wait for an answer")
    console.approve("touch allowed.txt")
    scratch.model.turn().end()
    check(scratch.has("allowed.txt"), "the command to run")


def auto_review(host: Host) -> None:
    """With Codex's automatic reviewer on, a command goes to it and not to the person."""
    scratch = host.scratch
    config = scratch.home / ".codex/config.toml"
    config.write_text('approvals_reviewer = "auto_review"\n' + config.read_text())
    console = Console(scratch)
    turn = join_codex(host, "mika", "--ask-for-approval", "on-request")
    # The scripted model gives the reviewer no usable verdict, which Codex takes for a refusal.
    turn.call(outside_sandbox("touch reviewed.txt")).hears("review")
    check("asks permission" not in console.screen(), "no request for the person")


def opencode_permission(host: Host) -> None:
    """OpenCode's prompts are allowed for good, refused with a reason, or answered in its own dialog."""
    scratch = host.scratch
    scratch.update_json(".config/opencode/opencode.json", {"permission": {"bash": "ask"}})
    console = Console(scratch)
    opencode = open_opencode(scratch)
    scratch.model.turn().start(host.shell("touch one.txt"))
    console.open_request("would allow bash: touch *")
    console.press("l", "a")
    turn = scratch.model.turn().call(host.shell("touch two.txt"))
    check(scratch.has("one.txt") and scratch.has("two.txt"), "the rule to cover the second command")

    turn.start(host.shell("mkdir refused"))
    console.reject("mkdir refused", "not-in-here")
    turn = scratch.model.turn().hears("not-in-here")
    check(not scratch.has("refused"), "the command to be refused")

    turn.start(host.shell("mkdir in-host"))
    console.sees("1 need")
    opencode.reads("Allow once")
    opencode.press("Enter")
    scratch.model.turn().end()
    check(scratch.has("in-host"), "the command to run")
    console.stops_seeing("1 need")


SCENARIOS: Scenarios = {
    "claude": (claude_permission, dont_ask_again, late_refusal, allowed_in_host, background_prompt),
    "codex": (codex_permission, auto_review),
    "opencode": (opencode_permission,),
}
