"""Claude Code in its full-screen interface: waking, plan mode, permission prompts and launching."""

import re

from scenarios.work_loop import commit, task_becomes
from support.assertions import check, until
from support.hosts import Host
from support.model_apis import Call
from support.scratch import PEER, Scratch
from support.terminal import Console, Terminal

READY = "❯"


def open_claude(scratch: Scratch, mode: str = "default") -> Terminal:
    claude = Terminal(scratch, "claude", "TELEPATHY_NAME=mika", "claude", "--permission-mode", mode)
    claude.sees(READY)
    claude.enter("Get to work.")
    return claude


def wake(host: Host) -> None:
    """Direct mail wakes an idle session, each time."""
    scratch = host.scratch
    open_claude(scratch)
    scratch.model.turn().end()
    scratch.wakes_twice("mika")


def plan(host: Host) -> None:
    """Leaving plan mode is a plan in the console. Approving it opens the gate and widens no permission."""
    scratch = host.scratch
    console = Console(scratch)
    console.gate_on()
    claude = open_claude(scratch, "plan")
    turn = scratch.model.turn()
    plan_file = re.search(rf"{re.escape(str(scratch.home))}/\.claude/plans/[\w-]+\.md", turn.text)
    check(plan_file, "plan mode to name its file")
    assert plan_file
    turn = turn.call(Call("Write", {"file_path": plan_file[0], "content": "# Add the cart\n\n1. Write cart.txt\n"}))
    turn.start(Call("ExitPlanMode", {}))
    console.approve("Write cart.txt")
    turn = scratch.model.turn().hears("approved your plan")
    check(scratch.telepathy("plan", "show", "pln-001")["plan"]["state"] == "approved", "an approved plan")
    claude.stops_seeing("plan mode on")
    turn.start(host.write("cart.txt"))
    console.approve("cart.txt")
    scratch.model.turn().end()
    check(scratch.has("cart.txt"), "the edit to be allowed")


def reads_in_plan_mode(host: Host) -> None:
    """In plan mode the tools that only read run without a prompt."""
    scratch = host.scratch
    open_claude(scratch, "plan")
    turn = scratch.model.turn().call(host.mcp("telepathy_list", {})).hears(PEER)
    scratch.send("mika", "staging-is-back")
    turn.call(host.mcp("telepathy_read", {})).hears("staging-is-back").end()


def permission(host: Host) -> None:
    """A permission prompt is answered in the console, and leaves it when answered in the host."""
    scratch = host.scratch
    console = Console(scratch)
    claude = open_claude(scratch)
    scratch.model.turn().start(host.shell("touch allowed.txt"))
    console.sees("1 need")
    check(not scratch.has("allowed.txt"), "the command to wait for an answer")
    console.approve("touch allowed.txt")
    turn = scratch.model.turn()
    check(scratch.has("allowed.txt"), "the command to run")

    console.stops_seeing("1 need")
    turn.start(host.shell("touch in-host.txt"))
    console.sees("1 need")
    claude.reads("Do you want to proceed?")
    claude.press("Enter")
    scratch.model.turn().end()
    check(scratch.has("in-host.txt"), "the command to run")
    console.stops_seeing("1 need")


def clear(host: Host) -> None:
    """After /clear, the hooks and the server are still the same member."""
    scratch = host.scratch
    claude = Terminal(scratch, "claude", "claude")
    claude.sees(READY)
    claude.enter("Get to work.")
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    scratch.until_member("mika", state="idle")
    claude.enter("/clear")
    claude.stops_seeing("Get to work.")
    claude.enter("Carry on.")
    turn = scratch.model.turn().never_heard("Get to work.").hears("You are mika")
    turn.call(host.mcp("telepathy_send", {"content": "still-here"})).end()
    check(scratch.author_of("still-here") == "mika", "the message to be from mika")
    scratch.until_member("mika", state="idle")
    scratch.send("mika", "knock-knock")
    scratch.model.turn().hears("knock-knock")


def branch(host: Host) -> None:
    """After /branch, the session is still the member, and the gate still binds it."""
    scratch = host.scratch
    Console(scratch).gate_on()
    claude = Terminal(scratch, "claude", "claude")
    claude.sees(READY)
    claude.enter("Get to work.")
    scratch.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    scratch.until_member("mika", state="idle")
    claude.enter("/branch")
    claude.sees("Branched")
    claude.enter("Carry on.")
    turn = scratch.model.turn().call(host.write("cart.txt")).hears("approved plan before any edit")
    turn.call(host.shell(f"telepathy send --to {PEER} still-here")).end()
    check(scratch.author_of("still-here") == "mika", "the message to be from mika")
    check(not scratch.telepathy("list")["guests"], "no second session")


def moved(host: Host) -> None:
    """An emergency stop still binds a session whose repository has been moved."""
    scratch = host.scratch
    console = Console(scratch)
    turn = host.join("mika")
    console.emergency("the disk is full")
    scratch.repo = scratch.repo.rename(scratch.root / "moved shop")
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "have-stopped"}))
    check(scratch.author_of("have-stopped") == "mika", "the server to follow the mailbox")
    turn.start(host.write("after.txt"))
    until(lambda: scratch.model.waiting or (host.process and host.process.poll() is not None), "the run to end")
    check(not scratch.model.waiting, "no further model request")
    check(not any(scratch.root.glob("*/after.txt")), "the edit to be denied")


def launch(host: Host) -> None:
    """`telepathy launch` starts a session that is a member with its role, and can take an assignment."""
    scratch = host.scratch
    Terminal(scratch, "claude", "telepathy", "launch", "claude", "mika", "--role", "tester")
    turn = scratch.model.turn().hears("mika", "tester")
    turn.call(host.mcp("telepathy_start", {"name": "mika", "role": "tester"})).end()
    scratch.until_member("mika", role="tester", state="idle")
    scratch.send("mika", "test-the-cart")
    scratch.model.turn().hears("test-the-cart")


def readme(host: Host) -> None:
    """The loop of work by hand, from launching an agent in a worktree to landing its task."""
    scratch = host.scratch
    commit(scratch)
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
    console.press("]")
    console.reads("1/1 viewed")
    console.press("a")
    task_becomes(scratch, "accepted")
    console.approve("Land")
    task_becomes(scratch, "done")
    check(scratch.has("health.txt"), "the main checkout to have the work")


SCENARIOS = (wake, plan, reads_in_plan_mode, permission, clear, branch, moved, launch, readme)
