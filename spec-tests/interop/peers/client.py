# Drives the official Python client. Usage: client.py STEPS COMMAND ARGS..., where STEPS is a JSON array of
# [method of the session, arguments...]. Prints the outcome of each as a JSON array.
import asyncio
import json
import sys

from mcp import ClientSession, McpError, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(steps, command, *args):
    outcomes = []
    async with stdio_client(StdioServerParameters(command=command, args=list(args))) as streams:
        async with ClientSession(*streams) as session:
            for method, *arguments in json.loads(steps):
                try:
                    result = await getattr(session, method)(*arguments)
                    outcomes.append(result.model_dump(mode="json", by_alias=True, exclude_none=True))
                except McpError as failure:
                    outcomes.append({"code": failure.error.code})
    print(json.dumps(outcomes))


asyncio.run(main(*sys.argv[1:]))
