"""How each host is pointed at the scripted model, and what it calls its tools. The rest is left to setup."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable

from support.assertions import check, until
from support.model import Turn
from support.model_apis import Call, Json
from support.scratch import PEER, Scratch

KEY = "dummy"
# How a hook begins its refusal of a tool call.
DENIAL = "Denied by telepathy"


class Host(ABC):
    name: str
    # The arguments that run one prompt with no full-screen interface.
    headless: tuple[str, ...]
    shell_tool: str
    write_tool: str
    path_key = "file_path"
    mcp_prefix: str
    # Whether a headless run can be kept going once the model has ended its turn.
    outlives_its_turn = True
    # Whether a hook can end the turn of a headless run.
    ends_at_a_stop = True

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.process: subprocess.Popen[bytes] | None = None
        self.configure()
        (scratch.logs / "setup.log").write_text(scratch.run("telepathy", "setup", self.name))
        scratch.telepathy("join", PEER)

    @abstractmethod
    def configure(self) -> None:
        """Writes what a user would have before setup: a provider, and a trusted folder."""

    def start(self, **env: str) -> None:
        self.process = self.scratch.spawn(self.name, *self.headless, "Get to work.", **env)

    def join(self, name: str) -> Turn:
        """Starts a session as a member, and returns its first turn as one."""
        self.start(TELEPATHY_NAME=name)
        return self.scratch.model.turn().hears(f"You are {name}")

    def exits(self) -> None:
        process = self.process
        assert process is not None
        until(lambda: process.poll() is not None or bool(self.scratch.model.waiting), f"{self.name} to exit")
        check(process.poll() == 0, f"{self.name} to exit with 0 and ask for no further turn")

    def exits_at_a_stop(self) -> None:
        """As `exits`, but with any exit code."""
        process, model = self.process, self.scratch.model
        until(lambda: model.waiting or (process and process.poll() is not None), "the run to end")
        check(not model.waiting, "no further model request")

    def shell(self, command: str) -> Call:
        return Call(self.shell_tool, {"command": command, "description": "Run a command"})

    def write(self, file: str) -> Call:
        return Call(self.write_tool, {self.path_key: str(self.scratch.repo / file), "content": "written\n"})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(self.mcp_prefix + tool, arguments)

    def woken_by_person(self, marker: str = "") -> Turn:
        """The first turn after a wake that has the person's mail."""
        return self.scratch.model.turn(marker)

    def subagent(self, task: str) -> Call:
        raise NotImplementedError(f"no scenario runs a subagent of {self.name}")

    def end_subagent(self, turn: Turn) -> None:
        turn.end()


class Claude(Host):
    name = "claude"
    # telepathy's own tools are not listed, since allowing them is setup's job.
    headless = ("--allowedTools", "Bash,Write", "--permission-mode", "default", "-p")
    shell_tool = "Bash"
    write_tool = "Write"
    mcp_prefix = "mcp__telepathy__"

    def configure(self) -> None:
        self.scratch.env |= {
            "ANTHROPIC_BASE_URL": self.scratch.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        state = {
            "customApiKeyResponses": {"approved": [KEY]},
            "hasCompletedOnboarding": True,
            "projects": {str(self.scratch.repo): {"hasTrustDialogAccepted": True}},
        }
        self.scratch.write(".claude.json", state)

    def woken_by_person(self, marker: str = "") -> Turn:
        turn = self.scratch.model.turn(marker).hears("Mail that you have to act on")
        return turn.call(self.mcp("telepathy_read", {}))

    def subagent(self, task: str) -> Call:
        arguments = {"description": "Help", "prompt": task, "subagent_type": "general-purpose"}
        return Call("Agent", arguments | {"run_in_background": False})


class Codex(Host):
    name = "codex"
    ends_at_a_stop = False
    # The interactive scenarios review the hooks as a user does; `exec` has no dialog for it.
    headless = ("exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust")

    def configure(self) -> None:
        self.scratch.env["SCRIPTED_KEY"] = KEY
        lines = [
            'model = "gpt-5.5"',
            'model_provider = "scripted"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            'notice.model_migrations."gpt-5.5" = "gpt-6-sol"',
            "[model_providers.scripted]",
            'name = "scripted"',
            'wire_api = "responses"',
            'env_key = "SCRIPTED_KEY"',
            f'base_url = "{self.scratch.model.url}/v1"',
            f'[projects."{self.scratch.repo}"]',
            'trust_level = "trusted"',
        ]
        self.scratch.write(".codex/config.toml", "\n".join(lines) + "\n")

    def join(self, name: str) -> Turn:
        # TELEPATHY_NAME does not count in Codex, where it may be another session's.
        self.start()
        return self.scratch.model.turn().call(self.shell(f"telepathy join {name}"))

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    def write(self, file: str) -> Call:
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+written\n*** End Patch\n")

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(tool, arguments, namespace="mcp__telepathy")


class Gemini(Host):
    name = "gemini"
    headless = ("--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt")
    shell_tool = "run_shell_command"
    write_tool = "write_file"
    mcp_prefix = "mcp_telepathy_"

    def configure(self) -> None:
        self.scratch.env |= {"GOOGLE_GEMINI_BASE_URL": self.scratch.model.url, "GEMINI_API_KEY": KEY}
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.scratch.write(".gemini/settings.json", settings)
        self.scratch.write(".gemini/trustedFolders.json", {str(self.scratch.repo): "TRUST_FOLDER"})

    def subagent(self, task: str) -> Call:
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": task})

    def end_subagent(self, turn: Turn) -> None:
        turn.start(Call("complete_task", {"result": {"response": "That is all."}}))


class Copilot(Host):
    name = "copilot"
    ends_at_a_stop = False
    headless = ("--allow-all-tools", "-p")
    shell_tool = "bash"
    mcp_prefix = "telepathy-"

    def configure(self) -> None:
        self.scratch.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"{self.scratch.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
        }
        self.scratch.write(".copilot/config.json", {"trustedFolders": [str(self.scratch.repo)]})

    def write(self, file: str) -> Call:
        return Call("create", {"path": str(self.scratch.repo / file), "file_text": "written\n"})

    def subagent(self, task: str) -> Call:
        return Call("task", {"name": "help", "description": "Help", "prompt": task, "agent_type": "general-purpose"})


class Droid(Host):
    name = "droid"
    headless = ("exec", "--auto", "high", "--model", "custom:scripted-0")
    write_tool = "Create"
    mcp_prefix = "telepathy___"

    def configure(self) -> None:
        self.scratch.env["FACTORY_DROID_AUTO_UPDATE_ENABLED"] = "false"
        model = {
            "provider": "generic-chat-completion-api",
            "model": "scripted",
            "displayName": "scripted",
            "baseUrl": f"{self.scratch.model.url}/v1",
            "apiKey": KEY,
        }
        self.scratch.write(".factory/settings.json", {"customModels": [model], "cloudSessionSync": False})

    def shell(self, command: str) -> Call:
        risk = {"riskLevelReason": "It touches only scratch files.", "riskLevel": "medium"}
        return Call("Execute", {"summary": "Run a command", "command": command} | risk)


class OpenCode(Host):
    name = "opencode"
    headless = ("run",)
    outlives_its_turn = False
    shell_tool = "bash"
    write_tool = "write"
    path_key = "filePath"
    mcp_prefix = "telepathy_"

    def configure(self) -> None:
        self.scratch.env["npm_config_offline"] = "true"
        self.scratch.env |= {
            f"OPENCODE_DISABLE_{part}": "1" for part in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")
        }
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.scratch.model.url}/v1", "apiKey": KEY},
            "models": {"scripted": {"limit": {"context": 200_000, "output": 8000}}},
        }
        settings = {"provider": {"local": provider}, "model": "local/scripted", "share": "disabled"}
        self.scratch.write(".config/opencode/opencode.json", settings)


Scenario = Callable[[Host], None]
# By the name of the host that runs them.
Scenarios = dict[str, tuple[Scenario, ...]]

HOSTS: tuple[type[Host], ...] = (Claude, Codex, Gemini, Copilot, Droid, OpenCode)
