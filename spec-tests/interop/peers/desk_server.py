# The tools of desk.js on the official Python SDK. Usage: desk_server.py [--http PORT]
# Over HTTP it prints its URL, which ends in /mcp; HTTP+SSE is beside it, at /sse.
import argparse
import socket
from functools import partial

import anyio
import uvicorn
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.lowlevel import NotificationOptions
from pydantic import BaseModel

server = FastMCP("desk-python", log_level="ERROR")
# FastMCP has no setting that declares changes to its list of tools.
inner = server._mcp_server
inner.create_initialization_options = partial(
    inner.create_initialization_options, NotificationOptions(tools_changed=True)
)
cancellations = 0


class Text(BaseModel):
    text: str


@server.tool()
def echo(text: str) -> str:
    return text


@server.tool()
async def count(ctx: Context) -> str:
    for step in (1, 2, 3):
        await progress(ctx, step, 3)
    return "counted"


@server.tool()
async def ask(ctx: Context) -> str:
    return f"Hello, {(await ctx.elicit('Who?', Text)).data.text}"


@server.tool()
async def announce(ctx: Context) -> str:
    await ctx.session.send_tool_list_changed()
    return "announced"


@server.tool()
async def wait(ctx: Context):
    global cancellations
    try:
        await progress(ctx, 1)
        await anyio.sleep_forever()
    except anyio.get_cancelled_exc_class():
        cancellations += 1
        raise


@server.tool()
def cancelled() -> str:
    return str(cancellations)


async def progress(ctx, step, total=None):
    """Names the request, so that progress travels on its stream and cannot be overtaken by the result."""
    token = ctx.request_context.meta.progressToken
    await ctx.session.send_progress_notification(token, step, total, related_request_id=ctx.request_id)


parser = argparse.ArgumentParser()
parser.add_argument("--http", type=int)
port = parser.parse_args().http
if port is None:
    server.run()
else:
    app = server.streamable_http_app()
    app.router.routes.extend(server.sse_app().routes)
    listener = socket.create_server(("127.0.0.1", port))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
