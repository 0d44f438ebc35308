"""Setup works beside other hooks, and where a variable moves the host's settings."""

import json
import shlex

from support.assertions import check
from support.hosts import Host, Scenarios


def beside_claude(host: Host) -> None:
    """Copilot also runs Claude's hooks, and ignores their context. They must not take its mail."""
    scratch = host.scratch
    scratch.run("telepathy", "setup", "claude", "--project")
    turn = host.join("mika")
    scratch.send("mika", "staging-is-back")
    turn.call(host.shell("true")).hears("staging-is-back").end()
    host.exits()
    check(not scratch.telepathy("list")["guests"], "no second session")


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


SCENARIOS: Scenarios = {"copilot": (beside_claude,), "droid": (own_hooks,), "gemini": (moved_home,)}
