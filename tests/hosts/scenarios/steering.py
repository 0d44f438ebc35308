"""Stopping one agent, and what an answer in the console does inside the host."""

import json
import re

from scenarios import claude_only, codex_daemon
from support.assertions import check, until
from support.hosts import Host
from support.model import Turn
from support.model_apis import Call
from support.terminal import Console, Terminal


def open_member(host: Host, name: str, first: bool = True) -> Turn:
    """Opens a full-screen session that runs commands without asking."""
    if host.name == "codex":
        return codex_daemon.join(host, name, first=first)
    prompt = f"Work in the {name} window."
    if host.name == "opencode":
        Terminal(host.scratch, name, f"TELEPATHY_NAME={name}", "opencode", "--prompt", prompt)
    else:
        claude = Terminal(host.scratch, name, f"TELEPATHY_NAME={name}", "claude", "--allowedTools", "Bash")
        claude.sees(claude_only.READY)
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
    sora = sora.call(host.shell("sleep 3; touch other.txt"))
    check(scratch.has("other.txt") and not scratch.has("stopped.txt"), "only mika's command to be denied")
    check(not scratch.model.waiting, "no model request from the stopped agent")

    console.command("resume mika", "Resumed mika")
    mika = (
        host.woken_by_person(mika.marker).call(host.shell("touch resumed.txt")).hears("stop is lifted", "from-a-peer")
    )
    check(scratch.has("resumed.txt"), "the resumed agent's command to run")


def stop_command(host: Host) -> None:
    """A stop ends the command that is running, with its children."""
    scratch = host.scratch
    console = Console(scratch)
    open_member(host, "mika").start(host.shell("sleep 987; touch finished"))

    def is_sleeping() -> bool:
        return "sleep 987" in scratch.run("ps", "-e", "-o", "args=").splitlines()

    until(is_sleeping, "the command to begin")
    console.command("stop mika", "until its command has ended")
    until(lambda: not is_sleeping(), "the command to end")
    console.sees("stopped by you")
    if host.name == "claude":
        # Its turn goes on until the next tool call.
        scratch.model.turn().hears("end your turn")
    check(not scratch.has("finished"), "the rest of the command not to run")


def not_again(host: Host) -> None:
    """The host's own rule is shown, covers the next such call, and is written to no settings."""
    scratch = host.scratch
    console = Console(scratch)
    claude_only.open_claude(scratch)
    scratch.model.turn().start(host.shell("git init -q one"))
    console.open_request("Not asking again would allow Bash(")
    console.press("l", "a")
    scratch.model.turn().call(host.shell("git init -q one")).end()
    check(scratch.has("one") and not scratch.has(".claude/settings.local.json"), "a rule for the session only")


def too_late(host: Host) -> None:
    """A refusal holds, unless the command was allowed in the host first. Then the console says so at once."""
    scratch = host.scratch
    console = Console(scratch)
    claude = claude_only.open_claude(scratch)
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


def earlier_mode(host: Host) -> None:
    """The gate lets a plan be drafted in `plansDirectory`, and approving it brings the session's mode back."""
    scratch = host.scratch
    settings = json.loads((scratch.home / ".claude/settings.json").read_text())
    scratch.write(".claude/settings.json", settings | {"plansDirectory": "drafts"})
    console = Console(scratch)
    console.gate_on()
    claude = claude_only.open_claude(scratch, "acceptEdits")
    turn = scratch.model.turn().call(Call("EnterPlanMode", {}))
    draft = re.search(rf"{re.escape(str(scratch.repo))}/drafts/[\w-]+\.md", turn.text)
    check(draft, "plan mode to name a file in plansDirectory")
    assert draft
    turn = turn.call(Call("Write", {"file_path": draft[0], "content": "# Add the cart\n\n1. Write cart.txt\n"}))
    claude.sees("plan mode on")
    turn.never_heard("Denied by telepathy").start(Call("ExitPlanMode", {}))
    console.approve("Write cart.txt")
    scratch.model.turn().end()
    claude.sees("accept edits on")


def own_plan_file(host: Host) -> None:
    """The gate lets Copilot write the plan file of its session."""
    scratch = host.scratch
    Console(scratch).gate_on()
    turn = host.join("mika")
    folder = re.search(rf"{re.escape(str(scratch.home))}/[\w./-]*session-state/[\w-]+", turn.text)
    check(folder, "Copilot to name its session's folder")
    assert folder
    turn.call(Call("create", {"path": f"{folder[0]}/plan.md", "file_text": "# Plan\n"})).never_heard("Denied by")


def own_reviewer(host: Host) -> None:
    """With Codex's automatic reviewer on, a command goes to it and not to the person."""
    scratch = host.scratch
    config = scratch.home / ".codex/config.toml"
    config.write_text('approvals_reviewer = "auto_review"\n' + config.read_text())
    console = Console(scratch)
    command = {"cmd": "touch reviewed.txt", "sandbox_permissions": "require_escalated", "justification": "To test."}
    turn = codex_daemon.join(host, "mika", "--ask-for-approval", "on-request")
    # The scripted model gives the reviewer no usable verdict, which Codex takes for a refusal.
    turn.call(Call("exec_command", command)).hears("review")
    check("asks permission" not in console.screen(), "no request for the person")


def permission(host: Host) -> None:
    """OpenCode's prompts are allowed for good, refused with a reason, or answered in its own dialog."""
    scratch = host.scratch
    settings = json.loads((scratch.home / ".config/opencode/opencode.json").read_text())
    scratch.write(".config/opencode/opencode.json", settings | {"permission": {"bash": "ask"}})
    console = Console(scratch)
    opencode = Terminal(scratch, "opencode", "TELEPATHY_NAME=mika", "opencode", "--prompt", "Get to work.")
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


def untrusted(host: Host) -> None:
    """A launch that is held at the trust dialog shows that dialog in the console, and joins once it is answered."""
    scratch = host.scratch
    state = json.loads((scratch.home / ".claude.json").read_text())
    scratch.write(".claude.json", state | {"projects": {}})
    console = Console(scratch)
    console.command("launch claude mika", "starting")
    console.open_request("mika has not joined")
    console.sees("trust this folder")
    console.press("a")
    console.stops_seeing("Needs you")
    console.reads("trust this folder")
    if "❯ No" in console.screen():
        console.press("Down")
    console.press("Enter")
    scratch.model.turn().hears("You are mika")


SCENARIOS = {
    "claude": (stop_one, stop_command, not_again, too_late, earlier_mode, untrusted),
    "codex": (stop_one, stop_command, own_reviewer),
    "copilot": (own_plan_file,),
    "opencode": (stop_one, stop_command, permission),
}
