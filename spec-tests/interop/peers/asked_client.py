# The official Python client, answering questions. Usage: asked_client.py ANSWERS COMMAND ARGS...
# Calls the tool "plan", and prints its content and what was asked as JSON.
import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters, types
from mcp.client.stdio import stdio_client


async def main(answers, command, *args):
    answers, asked = json.loads(answers), []

    def answer(question, model):
        asked.append(question)
        return model.model_validate(answers[question])

    async def elicit(_, params):
        return answer(params.message, types.ElicitResult)

    async def sample(_, params):
        return answer(params.messages[0].content.text, types.CreateMessageResult)

    async def roots(_):
        return answer("roots", types.ListRootsResult)

    async with stdio_client(StdioServerParameters(command=command, args=list(args))) as streams:
        async with ClientSession(
            *streams, elicitation_callback=elicit, sampling_callback=sample, list_roots_callback=roots
        ) as session:
            await session.initialize()
            result = await session.call_tool("plan", {})
    print(json.dumps({"content": result.model_dump(mode="json", exclude_none=True)["content"], "asked": asked}))


asyncio.run(main(*sys.argv[1:]))
