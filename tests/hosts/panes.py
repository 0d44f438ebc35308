"""Pane chat with the built-in profiles, against the programs that they describe."""

import json
import re
import subprocess

from expect import check, until
from hosts import Host
from model import Turn
from streams import Json
from terminal import Terminal
from world import PEER, World

PARAGRAPH = "Every entry can be built again from the database, so nothing is lost when the cache is dropped. " * 3


def ask(world: World, text: str) -> subprocess.Popen[bytes]:
    argv = ["telepathy", "--json", "pane", "ask", "bot", text, "--as", PEER]
    return subprocess.Popen(argv, cwd=world.repo, env=world.env, stdout=subprocess.PIPE)


def outcome(asking: subprocess.Popen[bytes]) -> Json:
    answer: Json = json.loads(asking.communicate()[0])
    return answer


def reply(turn: Turn, text: str) -> None:
    turn.reply.put(f"{text}\n\n{re.findall(r'tk[0-9a-f]{8}', turn.text)[-1]}")


def hindrance(world: World, text: str) -> str:
    waiting = world.telepathy("send", "--as", PEER, "--to", "bot", text)["notTyped"]
    return str(waiting[0]["hindrance"]) if waiting else "none"


def pane(host: Host) -> None:
    """Asks, gets short and long replies whole, keeps off a dialog and half-written input, and closes."""
    world = host.world
    world.run("telepathy", "setup", host.name, "--remove")
    program = Terminal(world, "work", host.name, *(("--permission-mode", "default") if host.name == "claude" else ()))
    program.sees("❯")
    world.env["TMUX"] = program.tmux("display-message", "-p", "#{socket_path},#{pid},0").strip()
    check(world.telepathy("pane", "attach", "bot", "%0")["pane"]["kind"] == host.name, "the profile to be guessed")

    asking = ask(world, "キャッシュは消せる?\nC-c Enter @src")
    reply(world.model.turn().hears("【ren→bot】キャッシュは消せる? ⏎ C-c Enter @src"), PARAGRAPH)
    answer = outcome(asking)
    program.screen()
    check(answer["reply"] and answer["reply"]["text"] == PARAGRAPH.strip(), f"the reply whole, not {answer}")

    rows = "\n\n".join(f"Point {number}." for number in range(120))
    asking = ask(world, "All of it. " + "Really. " * 150)
    reply(world.model.turn(), rows)
    answer = outcome(asking)
    program.screen()
    check(answer["reply"] and answer["reply"]["text"] == rows, f"the long reply whole, not {answer}")
    check(program.tmux("display-message", "-p", "#{window_height}").strip() == "50", "the window's size to be back")

    check(hindrance(world, "make a file") == "none", "mail to be typed")
    turn = world.model.turn().hears("make a file")
    check(hindrance(world, "yes") == "busy", "mail to wait for the turn")
    turn.start(host.shell("touch made.txt"))
    program.sees("1. Yes")
    check(hindrance(world, "1") == "no_prompt" and not world.has("made.txt"), "the dialog to be left alone")
    program.press("Enter")
    world.model.turn().reply.put(f"【bot→{PEER}】Made it.")
    program.sees("Made it.")
    # The reply shows before the turn has ended.
    program.stops_seeing("interrupt")
    program.press("-l", "half a thought")
    program.reads("half a thought")
    check(hindrance(world, "later") == "half_written", "the input to be left alone")
    mail = [message["text"] for message in world.telepathy("read", "--as", PEER)["messages"]]
    check(mail == ["Made it."], f"one reply, not {mail}")

    program.press("C-u")
    program.stops_seeing("half a thought")
    try:
        world.telepathy("pane", "close", "bot")
    finally:
        program.screen()
    until(lambda: program.tmux("display-message", "-p", "#{pane_dead}").strip() == "1", "the program to end")
