"""A scratch home and repository, and the programs that run in them."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from support.assertions import check, until
from support.model import Model
from support.model_apis import Json

# A member with no host, as whom scenarios send and read.
PEER = "ren"


class Scratch:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.home = root / "home"
        # The space tests that setup quotes the paths that it writes.
        self.repo = root / "the shop"
        self.logs = root / "logs"
        for folder in (self.home, self.repo, self.logs, root / "tmp"):
            folder.mkdir()
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "TMPDIR": str(root / "tmp"),
            # Keeps the windows that telepathy opens off the machine's own tmux server.
            "TMUX_TMPDIR": str(root),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
        }
        # Codex runs commands in a login shell, which resets PATH.
        self.write(".profile", f"PATH={shlex.quote(self.env['PATH'])}\n")
        self.model = Model(self.logs)
        self.run("git", "init", "--quiet")

    def write(self, path: str, content: Json | str) -> None:
        """Writes a file under the scratch home."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def update_json(self, path: str, changes: Json) -> None:
        """Sets top-level keys in a file under the scratch home."""
        self.write(path, json.loads((self.home / path).read_text()) | changes)

    def run(self, *argv: str) -> str:
        done = subprocess.run(
            argv, cwd=self.repo, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        check(done.returncode == 0, f"{argv} to succeed, not exit {done.returncode}: {done.stdout}{done.stderr}")
        return done.stdout

    def spawn(self, *argv: str, **env: str) -> subprocess.Popen[bytes]:
        with (self.logs / f"{Path(argv[0]).name}.log").open("ab") as log:
            return subprocess.Popen(
                argv, cwd=self.repo, env=self.env | env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def is_running(self, command: str) -> bool:
        return command in self.run("ps", "-e", "-o", "args=").splitlines()

    def commit(self) -> None:
        """Commits what is staged, which may be nothing."""
        self.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "Change")

    def telepathy(self, *arguments: str) -> Json:
        answer: Json = json.loads(self.run("telepathy", "--json", *arguments))
        return answer

    def send(self, to: str, text: str) -> None:
        self.telepathy("send", "--as", PEER, "--to", to, text)

    def members(self) -> dict[str, Json]:
        return {member["name"]: member for member in self.telepathy("list")["members"]}

    def until_member(self, name: str, **fields: object) -> None:
        def matches() -> bool:
            member = self.members().get(name)
            return member is not None and fields.items() <= member.items()

        until(matches, f"a member {name} with {fields}")

    def wakes_twice(self, name: str) -> None:
        """The second wake shows that the first left a new waker behind."""
        for text in ("first-knock", "second-knock"):
            self.until_member(name, state="idle")
            check(not self.model.waiting, "no request from an idle session")
            self.send(name, text)
            self.model.turn().hears(text).end()
            self.until_member(name, unread=0)

    def author_of(self, text: str) -> str:
        """Who sent `text` to the peer."""
        found = self.telepathy("history", "--as", PEER, "--search", text)["messages"]
        check(len(found) == 1, f"one message {text!r}, not {found}")
        return str(found[0]["from"])

    def has(self, file: str) -> bool:
        return (self.repo / file).exists()
