"""A team comes back after its terminals have gone."""

from collections.abc import Callable

from scenarios import codex_daemon
from scenarios.work_loop import commit
from support.assertions import check, until
from support.hosts import Codex, Host
from support.model import Turn
from support.scratch import PEER, Scratch
from support.terminal import Console, Terminal


class Window(Terminal):
    """One that telepathy opened, in the session that it makes outside tmux."""

    def __init__(self, scratch: Scratch, member: str) -> None:
        self.scratch = scratch
        self.name = member

    def screen(self) -> str:
        screen = self.scratch.run("tmux", "capture-pane", "-p", "-t", f":{self.name}")
        (self.scratch.logs / f"{self.name}.screen").write_text(screen)
        return screen

    def press(self, *keys: str) -> None:
        self.scratch.run("tmux", "send-keys", "-t", f":{self.name}", *keys)


def join(host: Host, name: str) -> Turn:
    return host.scratch.model.turn(f'name \\"{name}\\"').call(host.mcp("telepathy_start", {"name": name}))


def up(claude: Host) -> None:
    """Claude Code and Codex, each in a worktree, are back with their conversation, branch, task and plan."""
    scratch = claude.scratch
    scratch.env["TMUX_TMPDIR"] = str(scratch.root)
    hosts = {"mika": claude, "sora": Codex(scratch)}
    commit(scratch)
    console = Console(scratch)
    for number, (name, host) in enumerate(hosts.items(), 1):
        scratch.telepathy("task", "add", f"The work of {name}", "--as", PEER)
        scratch.telepathy("launch", host.name, name, "--worktree", "--window", "--task", str(number))
        if host.name == "codex":
            Window(scratch, name).reads(codex_daemon.HOOK_REVIEW)
            Window(scratch, name).press("Down", "Enter")
        plan = {"action": "submit", "task": f"tsk-00{number}", "paths": [f"{name}.txt"], "text": f"Plan of {name}"}
        turn = join(host, name).call(host.mcp("telepathy_plan", plan))
        console.approve(f"Plan of {name}")
        turn = turn.call(host.mcp("telepathy_plan", {"action": "wait", "id": f"pln-00{number}"}))
        turn.end(f"Remember the word {name}-kiwi.")
        scratch.until_member(name, state="idle")

    scratch.run("tmux", "kill-server")
    for name in hosts:
        scratch.until_member(name, state="offline")
    coming = scratch.spawn("telepathy", "up")
    for number, (name, host) in enumerate(hosts.items(), 1):
        turn = join(host, name).hears(f"{name}-kiwi", "You were restarted")
        turn = turn.call(host.shell("git branch --show-current")).hears(f"telepathy/{name}")
        turn.end()
        member = scratch.members()[name]
        check(member["branch"] == f"telepathy/{name}", f"{name} to be on its branch")
        task = scratch.telepathy("task", "show", str(number))["task"]
        check((task["state"], task["owner"]) == ("doing", name), f"{name} to have its task, not {task}")
        check(scratch.telepathy("plan", "show", str(number))["plan"]["state"] == "approved", f"{name} to have its plan")
    until(lambda: coming.poll() is not None, "up to end")
    report = (scratch.logs / "telepathy.log").read_text()
    check(coming.poll() == 0 and report.count("with its conversation") == 2, f"two to be resumed: {report}")
    check(scratch.telepathy("up")["members"] == [], "a second up to start nothing")


def up_afresh(host: Host) -> None:
    """A member whose conversation is gone starts a new one."""
    scratch = host.scratch
    scratch.env["TMUX_TMPDIR"] = str(scratch.root)
    scratch.telepathy("launch", "claude", "mika", "--window")
    join(host, "mika").end("Remember the word kiwi.")
    scratch.until_member("mika", state="idle")
    scratch.run("tmux", "kill-server")
    scratch.until_member("mika", state="offline")
    for transcript in scratch.home.glob(".claude/projects/*/*.jsonl"):
        transcript.unlink()
    check(scratch.telepathy("up")["members"][0]["outcome"] == "afresh", "a fresh start")
    scratch.model.turn().hears("You are mika").never_heard("You were restarted")


SCENARIOS: dict[str, tuple[Callable[[Host], None], ...]] = {"claude": (up, up_afresh)}
