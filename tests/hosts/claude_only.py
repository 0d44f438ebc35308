"""Claude Code in its full-screen interface: waking, plan mode, permission prompts and launching."""

import re

from expect import check, until
from hosts import Host
from streams import Call
from terminal import Console, Terminal
from work_loop import commit, task_becomes
from world import PEER, World

READY = "❯"


def open_claude(world: World, mode: str = "default") -> Terminal:
    claude = Terminal(world, "claude", "TELEPATHY_NAME=mika", "claude", "--permission-mode", mode)
    claude.sees(READY)
    claude.enter("Get to work.")
    return claude


def wake(host: Host) -> None:
    """Direct mail wakes an idle session, each time."""
    world = host.world
    open_claude(world)
    world.model.turn().end()
    world.wakes_twice("mika")


def plan(host: Host) -> None:
    """Leaving plan mode is a plan in the console. Approving it opens the gate and widens no permission."""
    world = host.world
    console = Console(world)
    console.gate_on()
    claude = open_claude(world, "plan")
    turn = world.model.turn()
    plan_file = re.search(rf"{re.escape(str(world.home))}/\.claude/plans/[\w-]+\.md", turn.text)
    check(plan_file, "plan mode to name its file")
    assert plan_file
    turn = turn.call(Call("Write", {"file_path": plan_file[0], "content": "# Add the cart\n\n1. Write cart.txt\n"}))
    turn.start(Call("ExitPlanMode", {}))
    console.approve("Write cart.txt")
    turn = world.model.turn().hears("approved your plan")
    check(world.telepathy("plan", "show", "pln-001")["plan"]["state"] == "approved", "an approved plan")
    claude.stops_seeing("plan mode on")
    turn.start(host.write("cart.txt"))
    console.approve("cart.txt")
    world.model.turn().end()
    check(world.has("cart.txt"), "the edit to be allowed")


def reads_in_plan_mode(host: Host) -> None:
    """In plan mode the tools that only read run without a prompt."""
    world = host.world
    open_claude(world, "plan")
    turn = world.model.turn().call(host.mcp("telepathy_list", {})).hears(PEER)
    world.send("mika", "staging-is-back")
    turn.call(host.mcp("telepathy_read", {})).hears("staging-is-back").end()


def permission(host: Host) -> None:
    """A permission prompt is answered in the console, and leaves it when answered in the host."""
    world = host.world
    console = Console(world)
    claude = open_claude(world)
    world.model.turn().start(host.shell("touch allowed.txt"))
    console.sees("1 need")
    check(not world.has("allowed.txt"), "the command to wait for an answer")
    console.approve("touch allowed.txt")
    turn = world.model.turn()
    check(world.has("allowed.txt"), "the command to run")

    console.stops_seeing("1 need")
    turn.start(host.shell("touch in-host.txt"))
    console.sees("1 need")
    claude.reads("Do you want to proceed?")
    claude.press("Enter")
    world.model.turn().end()
    check(world.has("in-host.txt"), "the command to run")
    console.stops_seeing("1 need")


def clear(host: Host) -> None:
    """After /clear, the hooks and the server are still the same member."""
    world = host.world
    claude = Terminal(world, "claude", "claude")
    claude.sees(READY)
    claude.enter("Get to work.")
    world.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    world.until_member("mika", state="idle")
    claude.enter("/clear")
    claude.stops_seeing("Get to work.")
    claude.enter("Carry on.")
    turn = world.model.turn().never_heard("Get to work.").hears("You are mika")
    turn.call(host.mcp("telepathy_send", {"content": "still-here"})).end()
    check(world.author_of("still-here") == "mika", "the message to be from mika")
    world.until_member("mika", state="idle")
    world.send("mika", "knock-knock")
    world.model.turn().hears("knock-knock")


def branch(host: Host) -> None:
    """After /branch, the session is still the member, and the gate still binds it."""
    world = host.world
    Console(world).gate_on()
    claude = Terminal(world, "claude", "claude")
    claude.sees(READY)
    claude.enter("Get to work.")
    world.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    world.until_member("mika", state="idle")
    claude.enter("/branch")
    claude.sees("Branched")
    claude.enter("Carry on.")
    turn = world.model.turn().call(host.write("cart.txt")).hears("approved plan before any edit")
    turn.call(host.shell(f"telepathy send --to {PEER} still-here")).end()
    check(world.author_of("still-here") == "mika", "the message to be from mika")
    check(not world.telepathy("list")["guests"], "no second session")


def moved(host: Host) -> None:
    """An emergency stop still binds a session whose repository has been moved."""
    world = host.world
    console = Console(world)
    turn = host.join("mika")
    console.emergency("the disk is full")
    world.repo = world.repo.rename(world.root / "moved shop")
    turn = turn.call(host.mcp("telepathy_send_to", {"to": PEER, "content": "have-stopped"}))
    check(world.author_of("have-stopped") == "mika", "the server to follow the mailbox")
    turn.start(host.write("after.txt"))
    until(lambda: world.model.waiting or (host.process and host.process.poll() is not None), "the run to end")
    check(not world.model.waiting, "no further model request")
    check(not any(world.root.glob("*/after.txt")), "the edit to be denied")


def launch(host: Host) -> None:
    """`telepathy launch` starts a session that is a member with its role, and can take an assignment."""
    world = host.world
    Terminal(world, "claude", "telepathy", "launch", "claude", "mika", "--role", "tester")
    turn = world.model.turn().hears("mika", "tester")
    turn.call(host.mcp("telepathy_start", {"name": "mika", "role": "tester"})).end()
    world.until_member("mika", role="tester", state="idle")
    world.send("mika", "test-the-cart")
    world.model.turn().hears("test-the-cart")


def readme(host: Host) -> None:
    """The loop of work by hand, from launching an agent in a worktree to landing its task."""
    world = host.world
    commit(world)
    console = Console(world)
    # Auto mode would ask the model to judge a command, which a script cannot do.
    Terminal(world, "claude", "telepathy", "launch", "claude", "mika", "--worktree", "--", "--permission-mode=default")
    world.model.turn().call(host.mcp("telepathy_start", {"name": "mika"})).end()
    world.until_member("mika", state="idle")
    console.write("@mika welcome aboard")
    host.woken_by_person().hears("welcome aboard").end()
    world.until_member("mika", state="idle")

    console.command("task Add a /health endpoint // for mika", "tsk-001")
    turn = host.woken_by_person().hears("Add a /health endpoint")
    turn.start(host.shell("telepathy plan submit --task tsk-001 --wait 'Add GET /health'"))
    console.approve("Add GET /health")
    world.model.turn().hears("approved").start(host.shell("echo ok > health.txt && git add -A && git commit -m Health"))
    console.approve("health.txt")
    world.model.turn().call(host.shell("telepathy task done tsk-001 'It answers'")).end()

    console.open_request("It answers")
    console.press("]")
    console.reads("1/1 viewed")
    console.press("a")
    task_becomes(world, "accepted")
    console.approve("Land")
    task_becomes(world, "done")
    check(world.has("health.txt"), "the main checkout to have the work")


SCENARIOS = (wake, plan, reads_in_plan_mode, permission, clear, branch, moved, launch, readme)
