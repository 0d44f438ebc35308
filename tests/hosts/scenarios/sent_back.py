"""Work that telepathy sends back. The agent mends it with no commit, and the person answers once."""

from pathlib import Path

from support.assertions import check, until
from support.hosts import Host, Scenarios
from support.model import Turn
from support.scratch import PEER, Scratch
from support.terminal import Console
from support.work import join_confined, move_to_worktree, review, task_becomes

CHECK = "sh totals.sh"
SCRIPT = """seq -f 'step %g' 500
grep -q 'total 100' cart.txt || { echo "the cart has $(cat cart.txt)"; exit 7; }
"""


def set_up_task(scratch: Scratch) -> tuple[Console, Path]:
    """Sets a check, has accepted work merged, and adds a task for a worktree. Also returns the main checkout."""
    (scratch.repo / "totals.sh").write_text(SCRIPT)
    (scratch.repo / "cart.txt").write_text("total 100\n")
    scratch.run("git", "add", "totals.sh", "cart.txt")
    scratch.commit()
    console = Console(scratch)
    console.set_check(CHECK)
    console.command("landing merge", "Landing is merge")
    scratch.telepathy("task", "add", "Name the currency", "--as", PEER)
    return console, move_to_worktree(scratch)


def commit_on_base(scratch: Scratch, checkout: Path, file: str, text: str) -> None:
    (checkout / file).write_text(text)
    scratch.run("git", "-C", str(checkout), "add", file)
    scratch.run("git", "-C", str(checkout), "commit", "--quiet", "--message", f"Write {file}")


def hand_in(host: Host, turn: Turn, cart: str, summary: str) -> Turn:
    return turn.call(host.shell(f"echo '{cart}' > cart.txt && telepathy task done tsk-001 '{summary}'"))


def accept_and_land(host: Host, console: Console, turn: Turn, summary: str) -> None:
    scratch = host.scratch
    console.open_request(summary)
    console.sees(f"{CHECK} passed")
    console.view_and_accept()
    task_becomes(scratch, "done")
    turn.call(host.shell("telepathy read")).hears("has landed").end()
    check(scratch.run("git", "rev-list", "--count", "HEAD") == "1\n", "the agent to have made no commit")


def failed_check(host: Host) -> None:
    """The author hears what failed and how, and the person sees only the round that passes."""
    scratch = host.scratch
    console, checkout = set_up_task(scratch)
    turn = join_confined(host).call(host.shell("telepathy task next"))
    turn = hand_in(host, turn, "total 99 yen", "It is in yen")
    until(lambda: review(scratch)["state"] == "changes_requested", "the work to go back")
    check(review(scratch)["answeredBy"] == "telepathy", "telepathy to have sent it back")
    turn = turn.call(host.shell("telepathy review wait rev-001"))
    turn.hears(f"$ {CHECK}", "failed with exit 7", "step 500", "the cart has total 99 yen", "ask --escalate")
    turn.never_heard("step 100")

    turn = hand_in(host, turn, "total 100 yen", "The total is right again")
    accept_and_land(host, console, turn, "The total is right again")
    check((checkout / "cart.txt").read_text() == "total 100 yen\n", "the main checkout to have the repair")


def conflict(host: Host) -> None:
    """git cannot merge in Codex's sandbox, so telepathy merges the base into its files."""
    scratch = host.scratch
    console, checkout = set_up_task(scratch)
    turn = join_confined(host)
    commit_on_base(scratch, checkout, "tax.txt", "10%\n")
    turn = turn.call(host.shell("telepathy task next")).hears("1 commit behind", "`telepathy task catch-up`")
    turn = turn.call(host.shell("telepathy task catch-up && cat tax.txt")).hears("10%")

    commit_on_base(scratch, checkout, "cart.txt", "total 100 with tax\n")
    turn = hand_in(host, turn, "total 100 yen", "It is in yen").hears("It conflicts with", "in cart.txt")
    turn = turn.call(host.shell("git commit --all --message Yen")).hears("index.lock': Read-only file system")
    turn = turn.call(host.shell("telepathy task catch-up && cat cart.txt"))
    turn.hears("Resolve the conflicts in cart.txt", "total 100 with tax")

    turn = hand_in(host, turn, "total 100 yen with tax", "Both are kept")
    accept_and_land(host, console, turn, "Both are kept")
    check((checkout / "cart.txt").read_text() == "total 100 yen with tax\n", "the main checkout to have both")


SCENARIOS: Scenarios = {"claude": (failed_check,), "codex": (failed_check, conflict)}
