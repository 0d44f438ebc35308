"""Opens hosts in their full-screen interfaces. `Host.start` runs them headless."""

from support.hosts import Host
from support.model import Turn
from support.scratch import Scratch
from support.terminal import Console, Terminal

CLAUDE_READY = "❯"
CODEX_READY = "GPT-5.5"
CODEX_HOOK_REVIEW = "Hooks need review"


def open_claude(scratch: Scratch, mode: str = "default") -> Terminal:
    claude = Terminal(scratch, "claude", "TELEPATHY_NAME=mika", "claude", "--permission-mode", mode)
    claude.sees(CLAUDE_READY)
    claude.enter("Get to work.")
    return claude


def open_claude_at_a_prompt(host: Host, command: str) -> tuple[Console, Terminal]:
    """Opens the console, and a session that asks for permission to run `command`."""
    console = Console(host.scratch)
    terminal = open_claude(host.scratch)
    host.scratch.model.turn().start(host.shell(command))
    terminal.reads("Do you want to proceed?")
    return console, terminal


def open_opencode(scratch: Scratch) -> Terminal:
    return Terminal(scratch, "opencode", "TELEPATHY_NAME=mika", "opencode", "--prompt", "Get to work.")


def trust_hooks(codex: Terminal) -> None:
    """Answers the dialog that Codex shows at its first start after setup."""
    codex.reads(CODEX_HOOK_REVIEW)
    codex.press("Down", "Enter")


def open_codex(scratch: Scratch, name: str, *options: str, first: bool = True) -> Terminal:
    codex = Terminal(scratch, name, "codex", *options)
    if first:
        trust_hooks(codex)
        codex.stops_seeing(CODEX_HOOK_REVIEW)
    codex.reads(CODEX_READY)
    return codex


def join_codex(host: Host, name: str, *options: str, first: bool = True) -> Turn:
    """Opens a session, which joins as `name`."""
    prompt = f"Work in the {name} window."
    open_codex(host.scratch, name, *options, first=first).enter(prompt)
    return host.scratch.model.turn(prompt).call(host.mcp("telepathy_start", {"name": name}))


def launch_codex(scratch: Scratch, *options: str) -> Terminal:
    """Launches the first Codex as mika. `options` are telepathy's own."""
    codex = Terminal(scratch, "mika", "telepathy", *options, "launch", "codex", "mika")
    trust_hooks(codex)
    return codex


def join_launched(host: Host, name: str) -> Turn:
    """Waits for the session that telepathy launched as `name`, and has it join."""
    return host.scratch.model.turn(f'name \\"{name}\\"').call(host.mcp("telepathy_start", {"name": name}))
