"""Drives `telepathy mcp` with the official Python client. Usage: official_client.py PATH_TO_TELEPATHY"""

import asyncio
import sys
import tempfile
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent


async def call(client: Client, tool: str, arguments: dict[str, Any], *, fails: bool = False) -> str:
    result = await client.call_tool(f"telepathy_{tool}", arguments)
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    assert result.is_error == fails, text
    return text


async def converse(server: StdioServerParameters) -> None:
    async with Client(server) as mika, Client(server) as ren:
        assert "telepathy_send_to" in [tool.name for tool in (await mika.list_tools()).tools]
        await call(mika, "list", {})
        await call(mika, "start", {"name": "mika", "role": "leader"})
        assert "mika is the lead" in await call(ren, "start", {"name": "ren"})

        waiting = asyncio.create_task(call(ren, "wait", {"timeout": 30}))
        await call(ren, "list", {})
        await call(mika, "send_to", {"to": "ren", "content": "認証を直して"})
        assert "認証を直して" in await waiting

        await call(ren, "send", {"content": "done", "myStatus": {"current": "testing"}})
        assert (await call(mika, "list", {})).endswith("📬 1 unread message(s) from: ren")
        assert "Did you mean ren?" in await call(mika, "send_to", {"to": "rem", "content": "hi"}, fails=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        arguments = ["--mailbox", f"{home}/mailbox", "mcp"]
        asyncio.run(converse(StdioServerParameters(command=sys.argv[1], args=arguments, env={"HOME": home}, cwd=home)))
    print("test official_mcp_client ... ok")
