"""Full-screen programs, in the scenario's own tmux server."""

import time

from support.assertions import until
from support.scratch import Scratch

# The console takes no answer to a request that has been on screen for less than 300 ms.
SECONDS_TO_SEE = 0.5


class Terminal:
    def __init__(self, scratch: Scratch, name: str, *argv: str) -> None:
        self.scratch = scratch
        self.name = name
        self.target = f"{name}:"
        # The pane outlives its program, so that the log has its last screen.
        keep = ("set-option", "-g", "remain-on-exit", "on", ";")
        self.tmux(*keep, "new-session", "-d", "-s", name, "-x", "160", "-y", "50", "--", "env", *argv)

    def tmux(self, *arguments: str) -> str:
        return self.scratch.run("tmux", "-f", "/dev/null", "-S", str(self.scratch.root / "tmux"), *arguments)

    def screen(self) -> str:
        screen = self.tmux("capture-pane", "-p", "-t", self.target)
        (self.scratch.logs / f"{self.name}.screen").write_text(screen)
        return screen

    def sees(self, text: str) -> None:
        until(lambda: text in self.screen(), f"{text!r} on the screen of {self.name}")

    def stops_seeing(self, text: str) -> None:
        until(lambda: text not in self.screen(), f"{text!r} to leave the screen of {self.name}")

    def reads(self, text: str) -> None:
        """Waits until `text` has stayed on screen for as long as a person would need to react."""
        self.sees(text)
        ready = time.monotonic() + SECONDS_TO_SEE
        until(lambda: text in self.screen() and time.monotonic() > ready, f"{text!r} to stay on screen")

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", "-t", self.target, *keys)

    def enter(self, line: str) -> None:
        self.press("-l", line)
        # Hosts take an Enter that comes right after the text as part of a paste.
        self.reads(line)
        self.press("Enter")


class Window(Terminal):
    """A window that telepathy opened for a member. Outside tmux it uses the default server, not the scenario's."""

    def __init__(self, scratch: Scratch, member: str) -> None:
        self.scratch = scratch
        self.name = member
        self.target = f":{member}"

    def tmux(self, *arguments: str) -> str:
        return self.scratch.run("tmux", *arguments)


class Console(Terminal):
    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch, "console", "telepathy-tui")
        self.sees("Timeline")

    def write(self, message: str) -> None:
        self.press("i")
        self.enter(message)
        self.press("Escape")
        self.sees("i write")

    def command(self, line: str, outcome: str) -> None:
        self.press(":")
        self.enter(line)
        self.sees(outcome)

    def gate_on(self) -> None:
        self.command("gate on", "Gate on")

    def set_check(self, command: str) -> None:
        self.command(f"check {command}", "When should it run?")
        self.reads("Before the review")
        self.press("y")
        self.sees("The check runs before your review")

    def emergency(self, reason: str) -> None:
        self.press("S", "e")
        self.enter(reason)
        self.sees(f"EMERGENCY STOP: {reason}")

    def open_request(self, text: str) -> None:
        """Opens the next request, which must show `text`."""
        self.press("1")
        self.sees("1 need")
        self.press("w")
        self.sees("has waited")
        self.reads(text)

    def approve(self, text: str) -> None:
        self.open_request(text)
        self.press("a")

    def view_and_accept(self) -> None:
        """Accepts the open review, which has one file."""
        self.press("]")
        self.reads("1/1 viewed")
        self.press("a")

    def reject(self, text: str, reason: str) -> None:
        self.open_request(text)
        self.press("x")
        self.enter(reason)
        self.stops_seeing("1 need")
