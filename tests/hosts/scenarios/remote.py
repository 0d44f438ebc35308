"""An agent with no hooks and no mailbox of its own, which reaches the team's through ssh."""

import os
import shutil
from pathlib import Path

from support.assertions import check, until
from support.hosts import Host, Scenarios
from support.scratch import PEER, Scratch


def start_sshd(scratch: Scratch) -> Path:
    """Starts an sshd on the namespace's loopback, and returns a client configuration that calls it `team`."""
    folder = scratch.root / "ssh"
    folder.mkdir()
    for key in ("server", "client"):
        scratch.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", str(folder / key))
    # These mounts exist only in the scenario's namespace. They keep the login away from the real account's home.
    (folder / "passwd").write_text(f"root:*:0:0::{folder}:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n")
    scratch.run("mount", "--no-mtab", "--bind", str(folder / "passwd"), "/etc/passwd")
    scratch.run("mount", "--no-mtab", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
    os.mkdir("/run/sshd", 0o755)
    server = [
        "ListenAddress 127.0.0.1:2222",
        f"HostKey {folder}/server",
        f"AuthorizedKeysFile {folder}/client.pub",
        "AuthenticationMethods publickey",
        # The scratch folder is under one that everyone can write.
        "StrictModes no",
        "PidFile none",
        f'SetEnv "PATH={scratch.env["PATH"]}"',
    ]
    client = [
        "Host team",
        "HostName 127.0.0.1",
        "Port 2222",
        "BatchMode yes",
        f"IdentityFile {folder}/client",
        f"UserKnownHostsFile {folder}/known_hosts",
    ]
    (folder / "sshd_config").write_text("\n".join(server) + "\n")
    (folder / "ssh_config").write_text("\n".join(client) + "\n")
    (folder / "known_hosts").write_text(f"[127.0.0.1]:2222 {(folder / 'server.pub').read_text()}")
    scratch.spawn(shutil.which("sshd") or "sshd", "-D", "-e", "-f", str(folder / "sshd_config"))
    until(lambda: "Server listening" in (scratch.logs / "sshd.log").read_text(), "sshd to listen")
    return folder / "ssh_config"


def ssh(host: Host) -> None:
    """Claude Code joins, sends and reads through `ssh HOST telepathy --mailbox DIR mcp`, and goes offline after."""
    scratch = host.scratch
    scratch.run("telepathy", "setup", "claude", "--remove")
    # The far shell splits the command again, so the folder is quoted.
    server = (
        "ssh",
        "-F",
        str(start_sshd(scratch)),
        "team",
        "telepathy",
        "--mailbox",
        f"'{scratch.repo}/.git/telepathy'",
    )
    scratch.run("claude", "mcp", "add", "telepathy", "--", *server, "mcp")
    scratch.write(".claude/settings.json", {"permissions": {"allow": ["mcp__telepathy"]}})
    host.start()
    turn = scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"}))
    scratch.until_member("mika", online=True)
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "from-afar"}))
    check(scratch.author_of("from-afar") == "mika", "the message to be from mika")
    turn.start(host.mcp("telepathy_wait", {"timeout": 30}))
    scratch.until_member("mika", state="waiting")
    scratch.send("mika", "heard-you")
    scratch.model.turn().hears("heard-you").end()
    host.exits()
    scratch.until_member("mika", online=False)


SCENARIOS: Scenarios = {"claude": (ssh,)}
