"""A team comes back after its terminals have gone."""

from collections.abc import Callable

import codex_only
from expect import check, until
from hosts import Codex, Host
from model import Turn
from terminal import Console, Terminal
from work_loop import commit
from world import PEER, World


class Window(Terminal):
    """One that telepathy opened, in the session that it makes outside tmux."""

    def __init__(self, world: World, member: str) -> None:
        self.world = world
        self.name = member

    def screen(self) -> str:
        screen = self.world.run("tmux", "capture-pane", "-p", "-t", f":{self.name}")
        (self.world.logs / f"{self.name}.screen").write_text(screen)
        return screen

    def press(self, *keys: str) -> None:
        self.world.run("tmux", "send-keys", "-t", f":{self.name}", *keys)


def join(host: Host, name: str) -> Turn:
    return host.world.model.turn(f'name \\"{name}\\"').call(host.mcp("telepathy_start", {"name": name}))


def up(claude: Host) -> None:
    """Claude Code and Codex, each in a worktree, are back with their conversation, branch, task and plan."""
    world = claude.world
    world.env["TMUX_TMPDIR"] = str(world.root)
    hosts = {"mika": claude, "sora": Codex(world)}
    commit(world)
    console = Console(world)
    for number, (name, host) in enumerate(hosts.items(), 1):
        world.telepathy("task", "add", f"The work of {name}", "--as", PEER)
        world.telepathy("launch", host.name, name, "--worktree", "--window", "--task", str(number))
        if host.name == "codex":
            Window(world, name).reads(codex_only.HOOK_REVIEW)
            Window(world, name).press("Down", "Enter")
        plan = {"action": "submit", "task": f"tsk-00{number}", "paths": [f"{name}.txt"], "text": f"Plan of {name}"}
        turn = join(host, name).call(host.mcp("telepathy_plan", plan))
        console.approve(f"Plan of {name}")
        turn = turn.call(host.mcp("telepathy_plan", {"action": "wait", "id": f"pln-00{number}"}))
        turn.end(f"Remember the word {name}-kiwi.")
        world.until_member(name, state="idle")

    world.run("tmux", "kill-server")
    for name in hosts:
        world.until_member(name, state="offline")
    coming = world.spawn("telepathy", "up")
    for number, (name, host) in enumerate(hosts.items(), 1):
        turn = join(host, name).hears(f"{name}-kiwi", "You were restarted")
        turn = turn.call(host.shell("git branch --show-current")).hears(f"telepathy/{name}")
        turn.end()
        member = world.members()[name]
        check(member["branch"] == f"telepathy/{name}", f"{name} to be on its branch")
        task = world.telepathy("task", "show", str(number))["task"]
        check((task["state"], task["owner"]) == ("doing", name), f"{name} to have its task, not {task}")
        check(world.telepathy("plan", "show", str(number))["plan"]["state"] == "approved", f"{name} to have its plan")
    until(lambda: coming.poll() is not None, "up to end")
    report = (world.logs / "telepathy.log").read_text()
    check(coming.poll() == 0 and report.count("with its conversation") == 2, f"two to be resumed: {report}")
    check(world.telepathy("up")["members"] == [], "a second up to start nothing")


def up_afresh(host: Host) -> None:
    """A member whose conversation is gone starts a new one."""
    world = host.world
    world.env["TMUX_TMPDIR"] = str(world.root)
    world.telepathy("launch", "claude", "mika", "--window")
    join(host, "mika").end("Remember the word kiwi.")
    world.until_member("mika", state="idle")
    world.run("tmux", "kill-server")
    world.until_member("mika", state="offline")
    for transcript in world.home.glob(".claude/projects/*/*.jsonl"):
        transcript.unlink()
    check(world.telepathy("up")["members"][0]["outcome"] == "afresh", "a fresh start")
    world.model.turn().hears("You are mika").never_heard("You were restarted")


SCENARIOS: dict[str, tuple[Callable[[Host], None], ...]] = {"claude": (up, up_afresh)}
