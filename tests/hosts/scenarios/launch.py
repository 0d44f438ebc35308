"""`telepathy launch`, and `telepathy up`, which relaunches a team whose terminals have gone."""

from support.assertions import check, until
from support.hosts import Codex, Host, Scenarios
from support.scratch import PEER
from support.sessions import join_launched, trust_hooks
from support.terminal import Console, Terminal, Window


def launch(host: Host) -> None:
    """`telepathy launch` starts a session that is a member with its role, and can take an assignment."""
    scratch = host.scratch
    Terminal(scratch, "claude", "telepathy", "launch", "claude", "mika", "--role", "tester")
    turn = scratch.model.turn().hears("mika", "tester")
    turn.call(host.mcp("telepathy_start", {"name": "mika", "role": "tester"})).end()
    scratch.until_member("mika", role="tester", state="idle")
    scratch.send("mika", "test-the-cart")
    scratch.model.turn().hears("test-the-cart")


def untrusted(host: Host) -> None:
    """A launch that waits at the trust dialog shows that dialog in the console, and joins once it is answered."""
    scratch = host.scratch
    scratch.update_json(".claude.json", {"projects": {}})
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


def up(claude: Host) -> None:
    """Claude Code and Codex, each in a worktree, are back with their conversation, branch, task and plan."""
    scratch = claude.scratch
    hosts = {"mika": claude, "sora": Codex(scratch)}
    scratch.commit()
    console = Console(scratch)
    for number, (name, host) in enumerate(hosts.items(), 1):
        scratch.telepathy("task", "add", f"The work of {name}", "--as", PEER)
        scratch.telepathy("launch", host.name, name, "--worktree", "--window", "--task", str(number))
        if host.name == "codex":
            trust_hooks(Window(scratch, name))
        plan = {"action": "submit", "task": f"tsk-00{number}", "paths": [f"{name}.txt"], "text": f"Plan of {name}"}
        turn = join_launched(host, name).call(host.mcp("telepathy_plan", plan))
        console.approve(f"Plan of {name}")
        turn = turn.call(host.mcp("telepathy_plan", {"action": "wait", "id": f"pln-00{number}"}))
        turn.end(f"Remember the word {name}-kiwi.")
        scratch.until_member(name, state="idle")

    scratch.run("tmux", "kill-server")
    for name in hosts:
        scratch.until_member(name, state="offline")
    relaunching = scratch.spawn("telepathy", "up")
    for number, (name, host) in enumerate(hosts.items(), 1):
        turn = join_launched(host, name).hears(f"{name}-kiwi", "You were restarted")
        turn = turn.call(host.shell("git branch --show-current")).hears(f"telepathy/{name}")
        turn.end()
        member = scratch.members()[name]
        check(member["branch"] == f"telepathy/{name}", f"{name} to be on its branch")
        task = scratch.telepathy("task", "show", str(number))["task"]
        check((task["state"], task["owner"]) == ("doing", name), f"{name} to have its task, not {task}")
        check(scratch.telepathy("plan", "show", str(number))["plan"]["state"] == "approved", f"{name} to have its plan")
    until(lambda: relaunching.poll() is not None, "up to end")
    report = (scratch.logs / "telepathy.log").read_text()
    check(relaunching.poll() == 0 and report.count("with its conversation") == 2, f"two to be resumed: {report}")
    check(scratch.telepathy("up")["members"] == [], "a second up to start nothing")


def up_afresh(host: Host) -> None:
    """A member whose conversation is gone starts a new one."""
    scratch = host.scratch
    scratch.telepathy("launch", "claude", "mika", "--window")
    join_launched(host, "mika").end("Remember the word kiwi.")
    scratch.until_member("mika", state="idle")
    scratch.run("tmux", "kill-server")
    scratch.until_member("mika", state="offline")
    for transcript in scratch.home.glob(".claude/projects/*/*.jsonl"):
        transcript.unlink()
    check(scratch.telepathy("up")["members"][0]["outcome"] == "afresh", "a fresh start")
    scratch.model.turn().hears("You are mika").never_heard("You were restarted")


SCENARIOS: Scenarios = {"claude": (launch, untrusted, up, up_afresh)}
