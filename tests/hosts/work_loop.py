"""A task from taking it to its review. Codex does all of it from its sandbox, where .git is read-only."""

from collections.abc import Callable
from pathlib import Path

from every_host import DENIAL
from expect import check, until
from hosts import Host
from model import Turn
from streams import Json
from terminal import Console
from world import PEER, World

AUTHOR = "[user]\nname = test\nemail = test@example.com\n"


def commit(world: World) -> None:
    world.write(".gitconfig", AUTHOR)
    world.run("git", "commit", "--quiet", "--allow-empty", "--message", "Change")


def review(world: World) -> Json:
    found: Json = world.telepathy("review", "show", "rev-001")["review"]
    return found


def task_becomes(world: World, state: str) -> None:
    until(lambda: world.telepathy("task", "show", "tsk-001")["task"]["state"] == state, f"the task to be {state}")


def move_to_worktree(world: World) -> Path:
    """Whatever starts from now on works on the branch `cart`. Returns the main checkout."""
    world.run("git", "worktree", "add", "--quiet", "-b", "cart", "../cart")
    checkout, world.repo = world.repo, world.root / "cart"
    return checkout


def confine(world: World) -> None:
    """The scratch repository is under /tmp, which Codex's sandbox leaves writable."""
    config = world.home / ".codex/config.toml"
    table = "[sandbox_workspace_write]\n"
    config.write_text(config.read_text().replace(table, f"{table}exclude_slash_tmp = true\n"))


def join_confined(host: Host) -> Turn:
    """Joins as mika. Codex also shows that it cannot write to .git."""
    if host.name != "codex":
        return host.join("mika")
    confine(host.world)
    probe = 'touch "$(git rev-parse --git-common-dir)/probe" || echo sand$((1 + 1))box'
    return host.join("mika").call(host.shell(probe)).hears("sand2box")


def hand_in(host: Host, console: Console) -> Turn:
    """Takes a task through its plan, a send-back and a second round, which the person accepts."""
    world = host.world
    console.gate_on()
    world.telepathy("task", "add", "Add the cart", "--as", PEER)
    (world.repo / "dirty.txt").write_text("from before the work\n")
    turn = join_confined(host)
    turn = turn.call(host.shell("telepathy task next")).hears("Add the cart").never_heard("could not be recorded")
    turn = turn.call(host.shell("telepathy plan submit --task tsk-001 --path cart.txt 'One file for it'"))
    console.approve("Paths: cart.txt")
    turn = turn.call(host.shell("telepathy plan wait pln-001"))
    turn = turn.call(host.write("other.txt")).hears(DENIAL, "outside the paths").call(host.write("cart.txt"))
    turn = turn.call(host.shell("cp cart.txt stray.txt && telepathy verify -- test -s cart.txt"))
    turn = turn.call(host.shell("telepathy task done tsk-001 'The cart is in'"))
    files = {file["path"]: file["inPlan"] for file in review(world)["files"]}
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
    check(not world.run("git", "diff", "--cached", "--name-only"), "the index to be untouched")
    return turn


def task(host: Host) -> None:
    """In the main checkout, accepted work is done."""
    commit(host.world)
    hand_in(host, Console(host.world)).end()
    task_becomes(host.world, "done")


def task_in_worktree(host: Host) -> None:
    """In a worktree, it is done once the person has landed it."""
    world = host.world
    commit(world)
    console = Console(world)
    checkout = move_to_worktree(world)
    turn = hand_in(host, console)
    task_becomes(world, "accepted")
    console.command("land rev-001", "Landed rev-001")
    check((checkout / "cart.txt").exists(), "the main checkout to have the work")
    turn.call(host.shell("telepathy task show tsk-001")).hears("tsk-001 (done").end()


SCENARIOS: dict[str, tuple[Callable[[Host], None], ...]] = {
    "claude": (task, task_in_worktree),
    "codex": (task, task_in_worktree),
}
