"""Codex in its full-screen interface, where every session runs in one shared daemon."""

from support.assertions import check
from support.hosts import Host, Scenarios
from support.scratch import PEER
from support.sessions import join_codex, launch_codex
from support.terminal import Console


def two_sessions(host: Host) -> None:
    """Two sessions of one daemon each send as, and hear the mail of, their own member."""
    scratch = host.scratch
    turns = {"mika": join_codex(host, "mika"), "sora": join_codex(host, "sora", first=False)}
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
    launch_codex(scratch, mailbox)
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()

    scratch.repo = scratch.root / "blog"
    scratch.repo.mkdir()
    scratch.run("git", "init", "--quiet")
    with (scratch.home / ".codex/config.toml").open("a") as config:
        config.write(f'[projects."{scratch.repo}"]\ntrust_level = "trusted"\n')
    join_codex(host, "sora", first=False).end()
    check(list(scratch.members()) == ["sora"], "sora to start a team in the second repository")
    scratch.repo = first
    check(set(scratch.members()) == {PEER, "mika"}, "the first team to be as it was")
    check(not scratch.telepathy("list")["guests"], "the second session's hooks to stay out of the first team")


def named_team(host: Host) -> None:
    """A Codex that is launched into a named team runs outside the daemon, and can still be woken."""
    scratch = host.scratch
    launch_codex(scratch, "--team", "wide")
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    join_codex(host, "sora", first=False).end()
    check(set(scratch.members()) == {PEER, "sora"}, "only the second session to join the repository's team")
    scratch.env["TELEPATHY_TEAM"] = "wide"
    scratch.telepathy("join", PEER)
    scratch.wakes_twice("mika")


def go_to_pane(host: Host) -> None:
    """The console goes to a launched Codex, though the daemon that runs it knows no pane."""
    scratch = host.scratch
    console = Console(scratch)
    terminal = launch_codex(scratch)
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"}))
    pane = terminal.tmux("display-message", "-p", "-t", "mika:", "#{pane_id}").strip()
    console.command("jump mika", f"pane {pane}")


SCENARIOS: Scenarios = {"codex": (two_sessions, two_repositories, named_team, go_to_pane)}
