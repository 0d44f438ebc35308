"""Makes a host meet its vendor's usage limit."""

import time

from support.hosts import KEY
from support.model_apis import ApiError
from support.scratch import Scratch


def usage_limit(host: str) -> ApiError:
    """An error that says, in the way of the host's API, that the limit resets in two hours."""
    reset = str(int(time.time()) + 7200)
    claude, codex = "anthropic-ratelimit-unified", "x-codex-primary"
    headers = {
        "claude": {
            f"{claude}-status": "rejected",
            f"{claude}-reset": reset,
            f"{claude}-representative-claim": "five_hour",
        },
        "codex": {f"{codex}-used-percent": "100", f"{codex}-window-minutes": "300", f"{codex}-reset-at": reset},
        "opencode": {"retry-after": "7200"},
    }
    kind = "usage_limit_reached" if host == "codex" else "rate_limit_error"
    return ApiError(429, {"type": kind, "message": "No more today."}, tuple(headers[host].items()))


def subscribe(scratch: Scratch) -> None:
    """Claude Code has usage limits only with a subscription."""
    scratch.env["CLAUDE_CODE_OAUTH_TOKEN"] = KEY
    scratch.env.pop("ANTHROPIC_API_KEY", None)
