"""Pane chat with the built-in profiles, against the programs that they describe."""

import json
import re
import subprocess

from support.assertions import check, until
from support.hosts import Host, Scenarios
from support.model import Turn
from support.model_apis import Json
from support.scratch import PEER, Scratch
from support.terminal import Terminal

PARAGRAPH = "Every entry can be built again from the database, so nothing is lost when the cache is dropped. " * 3


def ask(scratch: Scratch, text: str) -> subprocess.Popen[bytes]:
    argv = ["telepathy", "--json", "pane", "ask", "bot", text, "--as", PEER]
    return subprocess.Popen(argv, cwd=scratch.repo, env=scratch.env, stdout=subprocess.PIPE)


def outcome(asking: subprocess.Popen[bytes]) -> Json:
    answer: Json = json.loads(asking.communicate()[0])
    return answer


def reply(turn: Turn, text: str) -> None:
    """Ends the reply with the token that the latest question asked for."""
    turn.end(f"{text}\n\n{re.findall(r'tk[0-9a-f]{8}', turn.text)[-1]}")


def send(scratch: Scratch, text: str) -> str:
    """Returns why the message was not typed, or "none"."""
    waiting = scratch.telepathy("send", "--as", PEER, "--to", "bot", text)["notTyped"]
    return str(waiting[0]["hindrance"]) if waiting else "none"


def pane(host: Host) -> None:
    """Asks, gets short and long replies whole, keeps off a dialog and half-written input, and closes."""
    scratch = host.scratch
    scratch.run("telepathy", "setup", host.name, "--remove")
    program = Terminal(scratch, "work", host.name, *(("--permission-mode", "default") if host.name == "claude" else ()))
    program.sees("❯")
    scratch.env["TMUX"] = program.tmux("display-message", "-p", "#{socket_path},#{pid},0").strip()
    check(scratch.telepathy("pane", "attach", "bot", "%0")["pane"]["kind"] == host.name, "the profile to be guessed")

    asking = ask(scratch, "キャッシュは消せる?\nC-c Enter @src")
    reply(scratch.model.turn().hears("【ren→bot】キャッシュは消せる? ⏎ C-c Enter @src"), PARAGRAPH)
    answer = outcome(asking)
    program.screen()
    check(answer["reply"] and answer["reply"]["text"] == PARAGRAPH.strip(), f"the reply whole, not {answer}")

    rows = "\n\n".join(f"Point {number}." for number in range(120))
    asking = ask(scratch, "All of it. " + "Really. " * 150)
    reply(scratch.model.turn(), rows)
    answer = outcome(asking)
    program.screen()
    check(answer["reply"] and answer["reply"]["text"] == rows, f"the long reply whole, not {answer}")
    check(program.tmux("display-message", "-p", "#{window_height}").strip() == "50", "the window's size to be back")

    check(send(scratch, "make a file") == "none", "mail to be typed")
    turn = scratch.model.turn().hears("make a file")
    check(send(scratch, "yes") == "busy", "mail to wait for the turn")
    turn.start(host.shell("touch made.txt"))
    program.sees("1. Yes")
    check(send(scratch, "1") == "no_prompt" and not scratch.has("made.txt"), "the dialog to be left alone")
    program.press("Enter")
    scratch.model.turn().end(f"【bot→{PEER}】Made it.")
    program.sees("Made it.")
    # The reply shows before the turn has ended.
    program.stops_seeing("interrupt")
    program.press("-l", "half a thought")
    program.reads("half a thought")
    check(send(scratch, "later") == "half_written", "the input to be left alone")
    mail = [message["text"] for message in scratch.telepathy("read", "--as", PEER)["messages"]]
    check(mail == ["Made it."], f"one reply, not {mail}")

    program.press("C-u")
    program.stops_seeing("half a thought")
    try:
        scratch.telepathy("pane", "close", "bot")
    finally:
        program.screen()
    until(lambda: program.tmux("display-message", "-p", "#{pane_dead}").strip() == "1", "the program to end")


SCENARIOS: Scenarios = {"claude": (pane,), "copilot": (pane,)}
