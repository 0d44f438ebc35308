"""A model on loopback that holds each request until the scenario answers it."""

import contextlib
import itertools
import json
import queue
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support.assertions import check, until
from support.model_apis import STREAM_BY_PATH_SUFFIX, ApiError, Call, Json, Reply


class Turn:
    """A request that waits for its reply."""

    def __init__(self, model: "Model", request: Json) -> None:
        self.model = model
        # Without the tool list, whose descriptions would satisfy checks that are about the conversation.
        self.text = json.dumps({key: part for key, part in request.items() if key != "tools"}, ensure_ascii=False)
        self.reply: queue.Queue[Reply | ApiError] = queue.Queue()
        self.marker = ""

    def hears(self, *texts: str) -> "Turn":
        for text in texts:
            check(text in self.text, f"the model to hear {text!r}")
        return self

    def never_heard(self, *texts: str) -> "Turn":
        for text in texts:
            check(text not in self.text, f"the model not to hear {text!r}")
        return self

    def find(self, pattern: str, expected: str) -> str:
        """The first match of `pattern` in the conversation."""
        matches = [match[0] for match in re.finditer(pattern, self.text)]
        check(matches, expected)
        return matches[0]

    def start(self, call: Call) -> None:
        """Calls a tool without waiting for its result."""
        self.reply.put(call)

    def call(self, call: Call) -> "Turn":
        """Calls a tool, and returns the same session's next turn, which has the result."""
        self.start(call)
        return self.model.turn(self.marker)

    def end(self, words: str = "That is all.") -> None:
        self.reply.put(words)

    def fail(self, error: ApiError) -> None:
        self.reply.put(error)


class Model:
    def __init__(self, logs: Path) -> None:
        self.waiting: list[Turn] = []
        self.logs = logs
        self.numbers = itertools.count(1)
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                path = self.path.partition("?")[0]
                stream = next((stream for end, stream in STREAM_BY_PATH_SUFFIX.items() if path.endswith(end)), None)
                if stream is None:
                    self.send_error(404)
                    return
                reply = model.answer(json.loads(body))
                if isinstance(reply, ApiError):
                    status, kind = reply.status, "application/json"
                    events = json.dumps({"type": "error", "error": reply.error}).encode()
                else:
                    status, kind, events = 200, "text/event-stream", stream(reply).encode()
                # A host may have been stopped while its request was held.
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Type", kind)
                    self.send_header("X-Should-Retry", "false")
                    for name, value in reply.headers if isinstance(reply, ApiError) else ():
                        self.send_header(name, value)
                    self.send_header("Content-Length", str(len(events)))
                    self.end_headers()
                    self.wfile.write(events)

            def log_message(self, format: str, *args: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}"

    def answer(self, request: Json) -> Reply | ApiError:
        # Hosts also ask for titles and summaries, with no tools or with a format for the answer.
        if not request.get("tools") or request.get("text", {}).get("format"):
            return "Scripted"
        # A scenario that has passed removes its logs while its host may still ask.
        with contextlib.suppress(FileNotFoundError):
            (self.logs / f"request-{next(self.numbers):02}.json").write_text(json.dumps(request, indent=1))
        turn = Turn(self, request)
        self.waiting.append(turn)
        return turn.reply.get()

    def turn(self, marker: str = "") -> Turn:
        """Waits for a request. `marker` is text that only one session's conversation has."""
        turn = until(lambda: next((turn for turn in self.waiting if marker in turn.text), None), "a model request")
        self.waiting.remove(turn)
        turn.marker = marker
        return turn
