"""What is particular to Copilot CLI, Droid, Gemini CLI and OpenCode."""

import json
import shlex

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


def own_hooks(host: Host) -> None:
    """The user's hooks in Droid's settings run beside ours, also in a home that FACTORY_HOME_OVERRIDE names."""
    world = host.world
    world.run("telepathy", "setup", "--remove")
    settings = json.loads((world.home / ".factory/settings.json").read_text())
    own = {"type": "command", "command": f"touch {shlex.quote(str(world.repo / 'own-hook-ran'))}"}
    world.write("moved/.factory/settings.json", settings | {"hooks": {"PostToolUse": [{"hooks": [own]}]}})
    world.env["FACTORY_HOME_OVERRIDE"] = str(world.home / "moved")
    world.run("telepathy", "setup", "droid")
    turn = host.join("mika")
    world.send("mika", "staging-is-back")
    turn.call(host.shell("true")).hears("staging-is-back").end()
    host.exits()
    check(world.has("own-hook-ran"), "the user's hook to have run")


def moved_home(host: Host) -> None:
    """Gemini CLI finds our hooks and skill in the home that GEMINI_CLI_HOME names."""
    world = host.world
    world.run("telepathy", "setup", "--remove")
    (world.home / "moved").mkdir()
    (world.home / ".gemini").rename(world.home / "moved/.gemini")
    world.env["GEMINI_CLI_HOME"] = str(world.home / "moved")
    world.run("telepathy", "setup", "gemini")
    check("moved/.agents/skills/telepathy" in world.run("gemini", "skills", "list"), "the skill to be listed")
    host.join("mika").end()
    host.exits()
