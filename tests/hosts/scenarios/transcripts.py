"""What the console learns from a host's own record of a conversation."""

from support.assertions import check, until
from support.hosts import HOSTS, Host, Scenarios
from support.model_apis import Json
from support.scratch import PEER
from support.terminal import Console

# The scripted model counts this many tokens for each request, and as many for each reply.
TOKENS = 5


def last_words(host: Host) -> None:
    """A turn's last words reach the console, masked, and no other agent."""
    scratch = host.scratch
    console = Console(scratch)
    host.join("mika").end("The tests fail with password=hunter2222")
    console.sees("mika ended its turn")
    console.sees("The tests fail with password=[secret]")
    check(not scratch.telepathy("history", "--as", PEER, "--search", "tests fail")["messages"], "no peer to see them")


def usage(host: Host) -> None:
    """Tokens add up over the replies, and the context is the size of the last one."""
    scratch = host.scratch
    host.join("mika").call(host.shell("true")).end()
    replies = len(list(scratch.logs.glob("request-*.json")))

    def counted() -> Json | None:
        found: Json = scratch.members()["mika"]["usage"] or {}
        return found if found.get("tokens") == {"input": replies * TOKENS, "output": replies * TOKENS} else None

    context = until(counted, f"the tokens of {replies} replies")["context"]
    check(context["tokens"] == 2 * TOKENS, f"a context of one request and reply, not {context}")
    check((context["window"] is None) == (host.name == "gemini"), f"a window from all but Gemini, not {context}")


# Droid's transcript has no tokens.
SCENARIOS: Scenarios = {host.name: (last_words, usage) for host in HOSTS} | {"droid": (last_words,)}
