"""Steps for scenarios about a task, which is always tsk-001 with the review rev-001."""

from pathlib import Path

from support.assertions import until
from support.hosts import Host
from support.model import Turn
from support.model_apis import Json
from support.scratch import Scratch


def review(scratch: Scratch) -> Json:
    found: Json = scratch.telepathy("review", "show", "rev-001")["review"]
    return found


def task_becomes(scratch: Scratch, state: str) -> None:
    until(lambda: scratch.telepathy("task", "show", "tsk-001")["task"]["state"] == state, f"the task to be {state}")


def move_to_worktree(scratch: Scratch) -> Path:
    """Whatever starts from now on works on the branch `cart`. Returns the main checkout."""
    scratch.run("git", "worktree", "add", "--quiet", "-b", "cart", "../cart")
    checkout, scratch.repo = scratch.repo, scratch.root / "cart"
    return checkout


def confine_codex(scratch: Scratch) -> None:
    """Makes .git read-only, as it is for a user. The repository is under /tmp, which the sandbox leaves writable."""
    config = scratch.home / ".codex/config.toml"
    table = "[sandbox_workspace_write]\n"
    config.write_text(config.read_text().replace(table, f"{table}exclude_slash_tmp = true\n"))


def join_confined(host: Host) -> Turn:
    """Joins as mika. Codex also shows that it cannot write to .git."""
    if host.name != "codex":
        return host.join("mika")
    confine_codex(host.scratch)
    # The shell computes the word, so that the model hears it only from the output and not from the command.
    probe = 'touch "$(git rev-parse --git-common-dir)/probe" || echo sand$((1 + 1))box'
    return host.join("mika").call(host.shell(probe)).hears("sand2box")
