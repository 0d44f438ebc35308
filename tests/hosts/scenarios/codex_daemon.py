"""Codex in its full-screen interface, where every session runs in one shared daemon."""

from support.assertions import check
from support.hosts import Host
from support.model import Turn
from support.model_apis import Call
from support.scratch import PEER
from support.terminal import Console, Terminal

HOOK_REVIEW = "Hooks need review"
READY = "GPT-5.5"


def join(host: Host, name: str, *options: str, first: bool = True) -> Turn:
    """Opens a session, which joins as `name`."""
    codex = Terminal(host.scratch, name, "codex", *options)
    if first:
        codex.reads(HOOK_REVIEW)
        codex.press("Down", "Enter")
        codex.stops_seeing(HOOK_REVIEW)
    codex.reads(READY)
    prompt = f"Work in the {name} window."
    codex.enter(prompt)
    return host.scratch.model.turn(prompt).call(host.mcp("telepathy_start", {"name": name}))


def two_sessions(host: Host) -> None:
    """Two sessions of one daemon each send as, and hear the mail of, their own member."""
    scratch = host.scratch
    turns = {"mika": join(host, "mika"), "sora": join(host, "sora", first=False)}
    for name in turns:
        scratch.send(name, f"only-for-{name}")
    for name, other in (("sora", "mika"), ("mika", "sora")):
        turn = turns[name].call(host.shell(f"telepathy send --to {PEER} shell-of-{name}"))
        turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": f"server-of-{name}"}))
        turn.hears(f"only-for-{name}").never_heard(f"only-for-{other}").end()
        for route in ("shell", "server"):
            check(scratch.author_of(f"{route}-of-{name}") == name, f"the {route} of {name} to send as {name}")


def two_repositories(host: Host) -> None:
    """After the console's launch has started the daemon, a Codex in another repository has a team of its own."""
    scratch = host.scratch
    first = scratch.repo
    mailbox = f"--mailbox={first}/.git/telepathy"
    codex = Terminal(scratch, "mika", "telepathy", mailbox, "launch", "codex", "mika")
    codex.reads(HOOK_REVIEW)
    codex.press("Down", "Enter")
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()

    scratch.repo = scratch.root / "blog"
    scratch.repo.mkdir()
    scratch.run("git", "init", "--quiet")
    with (scratch.home / ".codex/config.toml").open("a") as config:
        config.write(f'[projects."{scratch.repo}"]\ntrust_level = "trusted"\n')
    join(host, "sora", first=False).end()
    check(list(scratch.members()) == ["sora"], "sora to start a team in the second repository")
    scratch.repo = first
    check(set(scratch.members()) == {PEER, "mika"}, "the first team to be as it was")
    check(not scratch.telepathy("list")["guests"], "the second session's hooks to stay out of the first team")


def named_team(host: Host) -> None:
    """A Codex that is launched into a named team runs outside the daemon, and can still be woken."""
    scratch = host.scratch
    codex = Terminal(scratch, "mika", "telepathy", "--team", "wide", "launch", "codex", "mika")
    codex.reads(HOOK_REVIEW)
    codex.press("Down", "Enter")
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    join(host, "sora", first=False).end()
    check(set(scratch.members()) == {PEER, "sora"}, "only the second session to join the repository's team")
    scratch.env["TELEPATHY_TEAM"] = "wide"
    scratch.telepathy("join", PEER)
    scratch.wakes_twice("mika")


def wake(host: Host) -> None:
    """Direct mail wakes an idle session, each time."""
    scratch = host.scratch
    join(host, "mika").end()
    scratch.wakes_twice("mika")


def permission(host: Host) -> None:
    """A request to leave the sandbox is answered in the console."""
    scratch = host.scratch
    console = Console(scratch)
    command = {"cmd": "touch allowed.txt", "sandbox_permissions": "require_escalated", "justification": "To test."}
    join(host, "mika", "--ask-for-approval", "on-request").start(Call("exec_command", command))
    console.sees("1 need")
    check(not scratch.has("allowed.txt"), "the command to wait for an answer")
    console.approve("touch allowed.txt")
    scratch.model.turn().end()
    check(scratch.has("allowed.txt"), "the command to run")


SCENARIOS = (two_sessions, two_repositories, named_team, wake, permission)
