# The official Python client uses a desk server. Usage: desk_client.py http|sse URL TEXT
# Prints as JSON what support/visit.js reports of our own client.
import asyncio
import json
import sys

from mcp import ClientSession, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client


async def main(transport, url, text):
    changed, waiting, steps = asyncio.Event(), asyncio.Event(), []

    async def elicit(_, params):
        return types.ElicitResult(action="accept", content={"text": f"{params.message} {text}"})

    async def hear(message):
        if isinstance(getattr(message, "root", None), types.ToolListChangedNotification):
            changed.set()

    async def on_step(progress, total, _):
        steps.append(f"{progress:g}/{total:g}")

    async def on_waiting(*_):
        waiting.set()

    async with (sse_client if transport == "sse" else streamable_http_client)(url) as (read, write, *_):
        async with ClientSession(read, write, elicitation_callback=elicit, message_handler=hear) as session:

            async def call(name, arguments=None, **options):
                return (await session.call_tool(name, arguments, **options)).content[0].text

            report = {"revision": (await session.initialize()).protocolVersion, "steps": steps}
            report["tools"] = [tool.name for tool in (await session.list_tools()).tools]
            report["echo"] = await call("echo", {"text": text})
            report["count"] = await call("count", progress_callback=on_step)
            report["ask"] = await call("ask")
            await call("announce")
            await changed.wait()
            report["change"] = {"list": "tools"}

            # This SDK does not tell the server of a call that it gives up, nor show the id of a request.
            params = types.CancelledNotificationParams(requestId=session._request_id)
            pending = asyncio.create_task(call("wait", progress_callback=on_waiting))
            await waiting.wait()
            await session.send_notification(types.ClientNotification(types.CancelledNotification(params=params)))
            pending.cancel()
            while (cancelled := await call("cancelled")) == "0":
                await asyncio.sleep(0.02)
            report["cancelled"] = int(cancelled)
    print(json.dumps(report))


asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 30))
