"""A task from taking it to its review. Codex does all of it from its sandbox, where .git is read-only."""

from support.assertions import check
from support.hosts import DENIAL, Host, Scenarios
from support.model import Turn
from support.scratch import PEER
from support.terminal import Console, Terminal
from support.work import join_confined, move_to_worktree, review, task_becomes


def work_until_accepted(host: Host, console: Console) -> Turn:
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
    console.view_and_accept()
    turn = turn.call(host.shell("telepathy review wait rev-001")).hears("accepted")
    check(not scratch.run("git", "diff", "--cached", "--name-only"), "the index to be untouched")
    return turn


def task(host: Host) -> None:
    """In the main checkout, accepted work is done."""
    host.scratch.commit()
    work_until_accepted(host, Console(host.scratch)).end()
    task_becomes(host.scratch, "done")


def task_in_worktree(host: Host) -> None:
    """In a worktree, accepted work is done once the person has landed it."""
    scratch = host.scratch
    scratch.commit()
    console = Console(scratch)
    checkout = move_to_worktree(scratch)
    turn = work_until_accepted(host, console)
    task_becomes(scratch, "accepted")
    console.command("land rev-001", "Landed rev-001")
    check((checkout / "cart.txt").exists(), "the main checkout to have the work")
    turn.call(host.shell("telepathy task show tsk-001")).hears("tsk-001 (done").end()


def launch_to_landing(host: Host) -> None:
    """Without autopilot, from launching an agent in a worktree to landing its task."""
    scratch = host.scratch
    scratch.commit()
    console = Console(scratch)
    # Auto mode would ask the model to judge a command, which a script cannot do.
    Terminal(
        scratch, "claude", "telepathy", "launch", "claude", "mika", "--worktree", "--", "--permission-mode=default"
    )
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    scratch.until_member("mika", state="idle")
    console.write("@mika welcome aboard")
    host.woken_by_person().hears("welcome aboard").end()
    scratch.until_member("mika", state="idle")

    console.command("task Add a /health endpoint // for mika", "tsk-001")
    turn = host.woken_by_person().hears("Add a /health endpoint")
    turn.start(host.shell("telepathy plan submit --task tsk-001 --wait 'Add GET /health'"))
    console.approve("Add GET /health")
    scratch.model.turn().hears("approved").start(
        host.shell("echo ok > health.txt && git add -A && git commit -m Health")
    )
    console.approve("health.txt")
    scratch.model.turn().call(host.shell("telepathy task done tsk-001 'It answers'")).end()

    console.open_request("It answers")
    console.view_and_accept()
    task_becomes(scratch, "accepted")
    console.approve("Land")
    task_becomes(scratch, "done")
    check(scratch.has("health.txt"), "the main checkout to have the work")


SCENARIOS: Scenarios = {"claude": (task, task_in_worktree, launch_to_landing), "codex": (task, task_in_worktree)}
