"""Autopilot drains a backlog with Claude Code and Codex, and the person only answers."""

import json
import time

from support.assertions import check, until
from support.hosts import Codex, Host, Scenarios
from support.limits import subscribe, usage_limit
from support.model import Turn
from support.model_apis import Call
from support.scratch import Scratch
from support.sessions import (
    join_codex,
    join_launched,
    open_codex,
)
from support.terminal import SECONDS_TO_SEE, Console
from support.work import (
    confine_codex,
)

TASKS = 6
CHECK = "sh check.sh"
# In turn until Claude Code meets its limit in the third task, and from then on Codex alone.
AGENTS = ["claude-t1", "codex-t2", "claude-t3", "codex-t3", "codex-t4", "codex-t5", "codex-t6"]


def start_codex_once(scratch: Scratch) -> None:
    """Codex needs one start by hand, to trust the hooks. That carries over to every worktree."""
    open_codex(scratch, "trust").enter("/quit")


def import_backlog(scratch: Scratch) -> Console:
    (scratch.repo / "check.sh").write_text("! grep -r draft --include='part-*' .\n")
    scratch.run("git", "add", "check.sh")
    scratch.commit()
    scratch.write("backlog.md", "# Shop\n\n" + "".join(f"- [ ] Write part {n}\n" for n in range(1, TASKS + 1)))
    scratch.write(".config/telepathy/config.toml", "[hosts.claude]\narguments = ['--allowedTools', 'Bash']\n")
    console = Console(scratch)
    console.set_check(CHECK)
    console.command("landing merge", "Landing is merge")
    console.command("import ../home/backlog.md", f"Write part {TASKS}")
    console.reads(f"{TASKS} of {TASKS}")
    console.press("y")
    console.sees(f"0/{TASKS}")
    return console


def take(host: Host, number: int) -> Turn:
    turn = join_launched(host, f"{host.name}-t{number}").hears(f"Write part {number}")
    return turn.call(host.shell(f"telepathy task take {number} && echo draft > part-{number}"))


def hand_in(host: Host, turn: Turn, number: int, edit: str) -> Turn:
    return turn.call(host.shell(f"{edit} && telepathy task done {number} 'Part {number} is written'"))


def find_request(console: Console, text: str) -> None:
    """Goes through the requests until one shows `text`."""

    def is_open() -> bool:
        console.press("w")
        time.sleep(SECONDS_TO_SEE)
        return text in console.screen()

    until(is_open, f"a request with {text!r}")


def accept(console: Console, number: int) -> None:
    find_request(console, f"Part {number} is written")
    console.sees(f"{CHECK} passed")
    console.view_and_accept()
    console.sees(f"{number}/{TASKS}")


def hand_over(console: Console, turn: Turn, codex: Host) -> Turn:
    """Returns the first turn in which Codex has its brief."""
    turn.fail(usage_limit("claude"))
    find_request(console, "Retry when the limit resets")
    console.sees("Hand over to a new codex")
    console.press("l", "l", "a")
    turn = join_launched(codex, "codex-t3").call(codex.shell("telepathy read; cat part-3"))
    return turn.hears("Take over from claude-t3", "part-3 +1 -0", "draft")


def backlog(claude: Host) -> None:
    """Six imported tasks land. One fails its check first, and one goes to Codex at Claude Code's limit."""
    scratch = claude.scratch
    subscribe(scratch)
    codex = Codex(scratch)
    start_codex_once(scratch)
    console = import_backlog(scratch)
    console.command("auto claude codex 1 1", "Autopilot is on")
    console.press("Escape")

    for number in range(1, TASKS + 1):
        host = claude if f"claude-t{number}" in AGENTS else codex
        turn = take(host, number)
        if number == 2:
            turn = hand_in(host, turn, number, "true").call(host.shell("telepathy review wait rev-002"))
            turn.hears("part-2:draft")
        if number == 3:
            host, turn = codex, hand_over(console, turn, codex)
        hand_in(host, turn, number, f"sed -i s/draft/final/ part-{number}").end()
        accept(console, number)

    until(lambda: not scratch.members().keys() & set(AGENTS), "every agent to leave the roster")
    parts = [(scratch.repo / f"part-{number}").read_text() for number in range(1, TASKS + 1)]
    check(parts == ["final\n"] * TASKS, f"every part in the main checkout, not {parts}")
    history = map(json.loads, scratch.run("telepathy", "export").splitlines())
    started = [message["from"] for message in history if message["text"].startswith("is starting")]
    check(started == AGENTS, f"one agent for each task and one more to take over, not {started}")
    check(not scratch.telepathy("list")["stillBound"], "no session to be left behind")


def autopilot(codex: Host) -> None:
    """Autopilot's Codex has its own ports in the shared daemon, where it can be stopped, killed and relaunched."""
    scratch = codex.scratch
    confine_codex(scratch)
    start_codex_once(scratch)
    scratch.run("codex", "app-server", "daemon", "stop")
    console = import_backlog(scratch)
    arguments = ["--sandbox", "workspace-write", "--ask-for-approval", "never"]
    scratch.write(".config/telepathy/config.toml", f"[hosts.codex]\narguments = {arguments}\n")
    console.command("auto codex 1 1", "Autopilot is on")
    console.press("Escape")

    def ports(label: str) -> Call:
        return codex.shell(f'echo "{label} ${{PWD##*/}} [$PORT] [$TELEPATHY_PORTS]"')

    turn = take(codex, 1).call(ports("first")).hears("first auto-1 [20000] [20000-20019]", "policy is currently never")
    join_codex(codex, "sora", first=False).call(ports("other")).hears("other the shop [] []").end()
    scratch.telepathy("leave", "--as", "sora")

    console.command("stop codex-t1", "Stopped codex-t1")
    turn.start(codex.shell("touch stopped.txt"))
    window = ("capture-pane", "-p", "-t", "console:codex-t1")
    until(lambda: "Conversation interrupted" in console.tmux(*window), "the turn to end")
    check(not scratch.model.waiting, "no model request from the stopped agent")
    console.command("resume codex-t1", "Resumed codex-t1")
    scratch.model.turn(turn.marker).hears("stop is lifted").start(codex.shell("sleep 987"))

    until(lambda: scratch.is_running("sleep 987"), "the command to begin")
    console.command("kill codex-t1", "Kill codex-t1")
    console.reads("This ends process")
    console.press("y")
    console.sees("Killed codex-t1")
    until(lambda: not scratch.is_running("sleep 987"), "the command to end")
    scratch.until_member("codex-t1", state="offline")
    scratch.model.waiting.clear()

    scratch.spawn("telepathy", "up", "codex-t1")
    turn = join_launched(codex, "codex-t1").hears("You were restarted", "first auto-1")
    turn = turn.call(ports("again")).hears("again auto-1 [20000] [20000-20019]")
    hand_in(codex, turn, 1, "sed -i s/draft/final/ part-1").end()
    console.command("auto off", "Autopilot is off")
    accept(console, 1)
    until(lambda: "codex-t1" not in scratch.members(), "the agent to leave the roster")
    console.command("auto on", "Autopilot is on")
    take(codex, 2).call(ports("next")).hears("next auto-1 [20000] [20000-20019]")


SCENARIOS: Scenarios = {"claude": (backlog,), "codex": (autopilot,)}
