"""An agent with no hooks and no mailbox of its own, which reaches the team's through ssh."""

import os
import shutil
from pathlib import Path

from expect import check, until
from hosts import Host
from world import PEER, World


def start_sshd(world: World) -> Path:
    """Starts an sshd on the namespace's loopback, and returns a client configuration that calls it `team`."""
    folder = world.root / "ssh"
    folder.mkdir()
    for key in ("server", "client"):
        world.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", str(folder / key))
    # These mounts exist only in the scenario's namespace. They keep the login away from the real account's home.
    (folder / "passwd").write_text(f"root:*:0:0::{folder}:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n")
    world.run("mount", "--no-mtab", "--bind", str(folder / "passwd"), "/etc/passwd")
    world.run("mount", "--no-mtab", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
    os.mkdir("/run/sshd", 0o755)
    server = [
        "ListenAddress 127.0.0.1:2222",
        f"HostKey {folder}/server",
        f"AuthorizedKeysFile {folder}/client.pub",
        "AuthenticationMethods publickey",
        # The scratch folder is under one that everyone can write.
        "StrictModes no",
        "PidFile none",
        f'SetEnv "PATH={world.env["PATH"]}"',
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
    world.spawn(shutil.which("sshd") or "sshd", "-D", "-e", "-f", str(folder / "sshd_config"))
    until(lambda: "Server listening" in (world.logs / "sshd.log").read_text(), "sshd to listen")
    return folder / "ssh_config"


def ssh(host: Host) -> None:
    """Claude Code joins, sends and reads through `ssh HOST telepathy --mailbox DIR mcp`, and goes offline after."""
    world = host.world
    world.run("telepathy", "setup", "claude", "--remove")
    # The far shell splits the command again, so the folder is quoted.
    server = ("ssh", "-F", str(start_sshd(world)), "team", "telepathy", "--mailbox", f"'{world.repo}/.git/telepathy'")
    world.run("claude", "mcp", "add", "telepathy", "--", *server, "mcp")
    world.write(".claude/settings.json", {"permissions": {"allow": ["mcp__telepathy"]}})
    host.start()
    turn = world.model.turn().call(host.mcp("telepathy_start", {"name": "mika"}))
    world.until_member("mika", online=True)
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "from-afar"}))
    check(world.author_of("from-afar") == "mika", "the message to be from mika")
    turn.start(host.mcp("telepathy_wait", {"timeout": 30}))
    world.until_member("mika", state="waiting")
    world.send("mika", "heard-you")
    world.model.turn().hears("heard-you").end()
    host.exits()
    world.until_member("mika", online=False)
