"""What is particular to Copilot CLI, Gemini CLI and OpenCode."""

from expect import check
from hosts import Host
from terminal import Terminal
from world import PEER


def beside_claude(host: Host) -> None:
    """Copilot also runs Claude's hooks, and ignores their context. They must not take its mail."""
    world = host.world
    world.run("telepathy", "setup", "claude", "--project")
    turn = host.join("mika")
    world.send("mika", "staging-is-back")
    turn.call(host.shell("true")).hears("staging-is-back").end()
    host.exits()
    check(not world.telepathy("list")["guests"], "no second session")


def wake(host: Host) -> None:
    """OpenCode's plugin wakes an idle session for direct mail, each time."""
    world = host.world
    Terminal(world, "opencode", "TELEPATHY_NAME=mika", "opencode", "--prompt", "Get to work.")
    world.model.turn().end()
    world.wakes_twice("mika")


def reads_in_plan_mode(host: Host) -> None:
    """Gemini CLI's plan mode has the tools that only read, and they take the argument that it adds."""
    world = host.world
    world.telepathy("status", "--as", PEER, "--current", "mending-staging")
    host.headless = tuple("plan" if word == "yolo" else word for word in host.headless)
    host.join("mika").call(host.mcp("telepathy_list", {"wait_for_previous": True})).hears("mending-staging").end()
