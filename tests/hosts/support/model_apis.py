"""One reply of a model, as the event stream of each vendor's API."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A tool call. Text for arguments, and a namespace, exist only in OpenAI's Responses API."""

    tool: str
    arguments: Json | str
    namespace: str | None = None


@dataclass(frozen=True)
class ApiError:
    """An HTTP error in place of a reply."""

    status: int
    error: Json
    headers: tuple[tuple[str, str], ...] = ()


Reply = Call | str


def fresh_id() -> str:
    return uuid.uuid4().hex[:16]


def named_events(*events: Json) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def anthropic(reply: Reply) -> str:
    block: Json
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{fresh_id()}", "name": reply.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta, stop = {"type": "text_delta", "text": reply}, "end_turn"
    usage = {"input_tokens": 5, "output_tokens": 5}
    message = {"id": f"msg_{fresh_id()}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    return named_events(
        {"type": "message_start", "message": message | {"model": "scripted"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    )


def openai_responses(reply: Reply) -> str:
    item: Json
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "id": fresh_id(), "role": "assistant", "content": content}
    elif isinstance(reply.arguments, str):
        item = {"type": "custom_tool_call", "call_id": fresh_id(), "name": reply.tool, "input": reply.arguments}
    else:
        item = {"type": "function_call", "call_id": fresh_id(), "name": reply.tool, "namespace": reply.namespace}
        item["arguments"] = json.dumps(reply.arguments)
    response = {"id": fresh_id(), "usage": {"input_tokens": 5, "output_tokens": 5, "total_tokens": 10}}
    return named_events(
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    )


def gemini(reply: Reply) -> str:
    part: Json
    if isinstance(reply, Call):
        part = {"functionCall": {"name": reply.tool, "args": reply.arguments}}
    else:
        part = {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 5, "candidatesTokenCount": 5, "totalTokenCount": 10}
    return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


def openai_chat(reply: Reply) -> str:
    delta: Json
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": fresh_id(), "type": "function", "function": function}]}
    else:
        delta = {"content": reply}
    finish = "tool_calls" if isinstance(reply, Call) else "stop"
    chunk = {
        "id": fresh_id(),
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "delta": delta | {"role": "assistant"}, "finish_reason": finish}],
        "usage": {"prompt_tokens": 5, "completion_tokens": 5, "total_tokens": 10},
    }
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


STREAM_BY_PATH_SUFFIX: dict[str, Callable[[Reply], str]] = {
    "/messages": anthropic,
    "/responses": openai_responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": openai_chat,
}
