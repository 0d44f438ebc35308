"""A host's own plan mode, and how the gate treats it."""

import re

from support.assertions import check
from support.hosts import DENIAL, Host, Scenarios
from support.model_apis import Call
from support.scratch import PEER
from support.sessions import open_claude
from support.terminal import Console


def plan(host: Host) -> None:
    """Leaving plan mode is a plan in the console. Approving it opens the gate and widens no permission."""
    scratch = host.scratch
    console = Console(scratch)
    console.gate_on()
    claude = open_claude(scratch, "plan")
    turn = scratch.model.turn()
    plan_file = turn.find(rf"{re.escape(str(scratch.home))}/\.claude/plans/[\w-]+\.md", "plan mode to name its file")
    turn = turn.call(Call("Write", {"file_path": plan_file, "content": "# Add the cart\n\n1. Write cart.txt\n"}))
    turn.start(Call("ExitPlanMode", {}))
    console.approve("Write cart.txt")
    turn = scratch.model.turn().hears("approved your plan")
    check(scratch.telepathy("plan", "show", "pln-001")["plan"]["state"] == "approved", "an approved plan")
    claude.stops_seeing("plan mode on")
    turn.start(host.write("cart.txt"))
    console.approve("cart.txt")
    scratch.model.turn().end()
    check(scratch.has("cart.txt"), "the edit to be allowed")


def mode_after_plan(host: Host) -> None:
    """The gate lets a plan be drafted in `plansDirectory`, and approving it brings the session's mode back."""
    scratch = host.scratch
    scratch.update_json(".claude/settings.json", {"plansDirectory": "drafts"})
    console = Console(scratch)
    console.gate_on()
    claude = open_claude(scratch, "acceptEdits")
    turn = scratch.model.turn().call(Call("EnterPlanMode", {}))
    draft = turn.find(
        rf"{re.escape(str(scratch.repo))}/drafts/[\w-]+\.md", "plan mode to name a file in plansDirectory"
    )
    turn = turn.call(Call("Write", {"file_path": draft, "content": "# Add the cart\n\n1. Write cart.txt\n"}))
    claude.sees("plan mode on")
    turn.never_heard(DENIAL).start(Call("ExitPlanMode", {}))
    console.approve("Write cart.txt")
    scratch.model.turn().end()
    claude.sees("accept edits on")


def claude_reads_in_plan_mode(host: Host) -> None:
    """In plan mode the tools that only read run without a prompt."""
    scratch = host.scratch
    open_claude(scratch, "plan")
    turn = scratch.model.turn().call(host.mcp("telepathy_list", {})).hears(PEER)
    scratch.send("mika", "staging-is-back")
    turn.call(host.mcp("telepathy_read", {})).hears("staging-is-back").end()


def gemini_reads_in_plan_mode(host: Host) -> None:
    """Gemini CLI's plan mode has the tools that only read, and they take the argument that it adds."""
    scratch = host.scratch
    scratch.telepathy("status", "--as", PEER, "--current", "mending-staging")
    host.headless = tuple("plan" if word == "yolo" else word for word in host.headless)
    host.join("mika").call(host.mcp("telepathy_list", {"wait_for_previous": True})).hears("mending-staging").end()


def own_plan_file(host: Host) -> None:
    """The gate lets Copilot write the plan file of its session."""
    scratch = host.scratch
    Console(scratch).gate_on()
    turn = host.join("mika")
    folder = turn.find(
        rf"{re.escape(str(scratch.home))}/[\w./-]*session-state/[\w-]+", "Copilot to name its session's folder"
    )
    turn.call(Call("create", {"path": f"{folder}/plan.md", "file_text": "# Plan\n"})).never_heard("Denied by")


SCENARIOS: Scenarios = {
    "claude": (plan, mode_after_plan, claude_reads_in_plan_mode),
    "gemini": (gemini_reads_in_plan_mode,),
    "copilot": (own_plan_file,),
}
