# A notes server on FastMCP, from the official Python SDK, for our client to use.
from mcp.server.fastmcp import Context, FastMCP

server = FastMCP("python-notes")
notes: list[str] = []


@server.tool()
async def add_note(text: str, ctx: Context) -> str:
    notes.append(text)
    await ctx.report_progress(1, 1)
    return f"saved {len(notes)}"


@server.tool()
def search_notes(query: str) -> list[str]:
    return [note for note in notes if query.casefold() in note.casefold()]


@server.tool()
def delete_note(index: int) -> str:
    return notes.pop(index - 1)


@server.resource("notes://all")
def everything() -> str:
    return "\n".join(notes)


@server.resource("notes://one/{index}")
def one(index: int) -> str:
    return notes[index - 1]


@server.prompt()
def weekly_review(tone: str) -> str:
    return f"Review, {tone}: {everything()}"


server.run()
