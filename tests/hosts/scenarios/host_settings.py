"""What is particular to Copilot CLI, Droid, Gemini CLI and OpenCode."""

import json
import shlex

from support.assertions import check
from support.hosts import Host
from support.scratch import PEER
from support.terminal import Terminal


def beside_claude(host: Host) -> None:
    """Copilot also runs Claude's hooks, and ignores their context. They must not take its mail."""
    scratch = host.scratch
    scratch.run("telepathy", "setup", "claude", "--project")
    turn = host.join("mika")
    scratch.send("mika", "staging-is-back")
    turn.call(host.shell("true")).hears("staging-is-back").end()
    host.exits()
    check(not scratch.telepathy("list")["guests"], "no second session")


def wake(host: Host) -> None:
    """OpenCode's plugin wakes an idle session for direct mail, each time."""
    scratch = host.scratch
    Terminal(scratch, "opencode", "TELEPATHY_NAME=mika", "opencode", "--prompt", "Get to work.")
    scratch.model.turn().end()
    scratch.wakes_twice("mika")


def reads_in_plan_mode(host: Host) -> None:
    """Gemini CLI's plan mode has the tools that only read, and they take the argument that it adds."""
    scratch = host.scratch
    scratch.telepathy("status", "--as", PEER, "--current", "mending-staging")
    host.headless = tuple("plan" if word == "yolo" else word for word in host.headless)
    host.join("mika").call(host.mcp("telepathy_list", {"wait_for_previous": True})).hears("mending-staging").end()


def own_hooks(host: Host) -> None:
    """The user's hooks in Droid's settings run beside ours, also in a home that FACTORY_HOME_OVERRIDE names."""
    scratch = host.scratch
    scratch.run("telepathy", "setup", "--remove")
    settings = json.loads((scratch.home / ".factory/settings.json").read_text())
    own = {"type": "command", "command": f"touch {shlex.quote(str(scratch.repo / 'own-hook-ran'))}"}
    scratch.write("moved/.factory/settings.json", settings | {"hooks": {"PostToolUse": [{"hooks": [own]}]}})
    scratch.env["FACTORY_HOME_OVERRIDE"] = str(scratch.home / "moved")
    scratch.run("telepathy", "setup", "droid")
    turn = host.join("mika")
    scratch.send("mika", "staging-is-back")
    turn.call(host.shell("true")).hears("staging-is-back").end()
    host.exits()
    check(scratch.has("own-hook-ran"), "the user's hook to have run")


def moved_home(host: Host) -> None:
    """Gemini CLI finds our hooks and skill in the home that GEMINI_CLI_HOME names."""
    scratch = host.scratch
    scratch.run("telepathy", "setup", "--remove")
    (scratch.home / "moved").mkdir()
    (scratch.home / ".gemini").rename(scratch.home / "moved/.gemini")
    scratch.env["GEMINI_CLI_HOME"] = str(scratch.home / "moved")
    scratch.run("telepathy", "setup", "gemini")
    check("moved/.agents/skills/telepathy" in scratch.run("gemini", "skills", "list"), "the skill to be listed")
    host.join("mika").end()
    host.exits()
