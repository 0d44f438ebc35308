"""A host's own questions, answered in the console and in the host."""

from support.hosts import Host, Scenarios
from support.model_apis import Call, Json
from support.terminal import Console, Terminal

# The question tool, and its flag for multiple choice.
TOOLS = {"claude": ("AskUserQuestion", "multiSelect"), "opencode": ("question", "multiple")}


def question(host: Host) -> None:
    """Several questions are answered or declined in the console, and leave it when answered in the host."""
    scratch = host.scratch
    tool, multiple = TOOLS[host.name]

    def asked(text: str, *labels: str, many: bool = False) -> Json:
        options = [{"label": label, "description": f"About {label}"} for label in labels]
        return {"question": text, "header": "Choice", "options": options, multiple: many}

    def open_in_console(text: str) -> None:
        console.sees("1 need")
        console.press("w")
        console.reads(text)

    console = Console(scratch)
    start = ("--prompt",) if host.name == "opencode" else ("--permission-mode", "default")
    terminal = Terminal(scratch, host.name, "TELEPATHY_NAME=mika", host.name, *start, "Get to work.")
    store = asked("Which store?", "SQLite", "Postgres")
    checks = asked("Which checks?", "Lint", "Types", "Tests", many=True)
    scratch.model.turn().start(Call(tool, {"questions": [store, checks, asked("Which name?", "Shop", "Mall")]}))
    open_in_console("About Postgres")
    terminal.sees("About Postgres")
    console.press("j", "j", "Enter", "j", "Space", "j", "j", "Space", "a", "r")
    console.enter("Bazaar")
    console.press("a")
    turn = scratch.model.turn().hears('store?\\"=\\"Postgres', 'checks?\\"=\\"Lint, Tests', 'name?\\"=\\"Bazaar')

    console.stops_seeing("1 need")
    turn.start(Call(tool, {"questions": [asked("Which port?", "Low", "High")]}))
    open_in_console("About High")
    console.press("x")
    console.enter("decide-it-yourself")
    turn = scratch.model.turn().hears("declined to answer. decide-it-yourself")

    console.stops_seeing("1 need")
    turn.start(Call(tool, {"questions": [asked("Which day?", "Monday", "Friday")]}))
    console.sees("1 need")
    terminal.reads("About Friday")
    terminal.press("Enter")
    scratch.model.turn().hears('day?\\"=\\"Monday')
    console.stops_seeing("1 need")


SCENARIOS: Scenarios = {"claude": (question,), "opencode": (question,)}
