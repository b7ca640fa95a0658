# The official Python client holds the conversation of desk-caller.js, less the cancellation, which it never sends.
# Usage: desk_caller.py COMMAND ARGS…
import asyncio
import sys

from mcp import ClientSession, McpError, StdioServerParameters, types
from mcp.client.stdio import stdio_client

TEXT = "Café 日本語 🎉"


async def answer(*_):
    return types.ElicitResult(action="accept", content={"text": "reader"})


async def on_progress(*_):
    pass


async def main(command, *args):
    async with stdio_client(StdioServerParameters(command=command, args=list(args))) as streams:
        async with ClientSession(*streams, elicitation_callback=answer) as session:

            async def said(name, arguments, **options):
                return (await session.call_tool(name, arguments, **options)).content[0].text

            await session.initialize()
            await session.list_tools()
            assert await said("echo", {"text": TEXT}) == TEXT
            assert await said("count", {}, progress_callback=on_progress) == "counted"
            assert await said("ask", {}) == "Hello, reader"
            assert await said("announce", {}) == "announced"
            assert (await session.call_tool("echo", {})).isError
            try:
                assert (await session.call_tool("no_such_tool", {})).isError
            except McpError as refusal:
                assert refusal.error.code == -32602
            assert await said("echo", {"text": "goodbye"}) == "goodbye"


asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 60))
