"""A task from taking it to its review. Codex does all of it from its sandbox, where .git is read-only."""

from collections.abc import Callable
from pathlib import Path

from scenarios.every_host import DENIAL
from support.assertions import check, until
from support.hosts import Host
from support.model import Turn
from support.model_apis import Json
from support.scratch import PEER, Scratch
from support.terminal import Console

AUTHOR = "[user]\nname = test\nemail = test@example.com\n"


def commit(scratch: Scratch) -> None:
    scratch.write(".gitconfig", AUTHOR)
    scratch.run("git", "commit", "--quiet", "--allow-empty", "--message", "Change")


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


def confine(scratch: Scratch) -> None:
    """The scratch repository is under /tmp, which Codex's sandbox leaves writable."""
    config = scratch.home / ".codex/config.toml"
    table = "[sandbox_workspace_write]\n"
    config.write_text(config.read_text().replace(table, f"{table}exclude_slash_tmp = true\n"))


def join_confined(host: Host) -> Turn:
    """Joins as mika. Codex also shows that it cannot write to .git."""
    if host.name != "codex":
        return host.join("mika")
    confine(host.scratch)
    probe = 'touch "$(git rev-parse --git-common-dir)/probe" || echo sand$((1 + 1))box'
    return host.join("mika").call(host.shell(probe)).hears("sand2box")


def hand_in(host: Host, console: Console) -> Turn:
    """Takes a task through its plan, a send-back and a second round, which the person accepts."""
    scratch = host.scratch
    console.gate_on()
    scratch.telepathy("task", "add", "Add the cart", "--as", PEER)
    (scratch.repo / "dirty.txt").write_text("from before the work\n")
    turn = join_confined(host)
    turn = turn.call(host.shell("telepathy task next")).hears("Add the cart").never_heard("could not be recorded")
    turn = turn.call(host.shell("telepathy plan submit --task tsk-001 --path cart.txt 'One file for it'"))
    console.approve("Paths: cart.txt")
    turn = turn.call(host.shell("telepathy plan wait pln-001"))
    turn = turn.call(host.write("other.txt")).hears(DENIAL, "outside the paths").call(host.write("cart.txt"))
    turn = turn.call(host.shell("cp cart.txt stray.txt && telepathy verify -- test -s cart.txt"))
    turn = turn.call(host.shell("telepathy task done tsk-001 'The cart is in'"))
    files = {file["path"]: file["inPlan"] for file in review(scratch)["files"]}
    check(files == {"cart.txt": True, "stray.txt": False}, f"the work's own files, not {files}")
    turn = turn.call(host.shell("telepathy review show rev-001 --format diff")).hears("+written", "on this code")

    console.open_request("1 file outside the plan")
    console.press("r")
    console.enter("Remove the copy")
    turn = turn.call(host.shell("telepathy review wait rev-001")).hears("Remove the copy")
    turn = turn.call(host.shell("rm stray.txt"))
    turn = turn.call(host.mcp("telepathy_task", {"action": "done", "id": "tsk-001", "text": "The copy is gone"}))
    console.open_request("The copy is gone")
    console.press("d")
    console.sees("cart.txt")
    console.press("]")
    console.reads("1/1 viewed")
    console.press("a")
    turn = turn.call(host.shell("telepathy review wait rev-001")).hears("accepted")
    check(not scratch.run("git", "diff", "--cached", "--name-only"), "the index to be untouched")
    return turn


def task(host: Host) -> None:
    """In the main checkout, accepted work is done."""
    commit(host.scratch)
    hand_in(host, Console(host.scratch)).end()
    task_becomes(host.scratch, "done")


def task_in_worktree(host: Host) -> None:
    """In a worktree, it is done once the person has landed it."""
    scratch = host.scratch
    commit(scratch)
    console = Console(scratch)
    checkout = move_to_worktree(scratch)
    turn = hand_in(host, console)
    task_becomes(scratch, "accepted")
    console.command("land rev-001", "Landed rev-001")
    check((checkout / "cart.txt").exists(), "the main checkout to have the work")
    turn.call(host.shell("telepathy task show tsk-001")).hears("tsk-001 (done").end()


SCENARIOS: dict[str, tuple[Callable[[Host], None], ...]] = {
    "claude": (task, task_in_worktree),
    "codex": (task, task_in_worktree),
}
