"""The official SDK as a host: finds a bug by its description, and fixes it.

Arguments: how to negotiate, the version that should come of it, and the server's command.
"""

import asyncio
import os
import re
import sys

from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters


async def main(mode, version, command, *arguments):
    server = StdioServerParameters(command=command, args=list(arguments), env=dict(os.environ))
    async with Client(server, mode=mode, read_timeout_seconds=120) as client:
        assert client.protocol_version == version, client.protocol_version
        assert "find_context" in client.instructions
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        for tool in tools.values():
            Draft202012Validator.check_schema(tool.input_schema)

        async def call(tool, is_error=False, **arguments):
            Draft202012Validator(tools[tool].input_schema).validate(arguments)
            result = await client.call_tool(tool, arguments)
            assert result.is_error == is_error, result
            return result.content[0].text

        found = await call("find_context", task="Late fees are charged twice", budget=200)
        name = re.search(r"def (\w+)", found)[1]
        symbol = await call("find_symbol", name=name)
        path = re.search(r"defined in (\S+),", symbol)[1]
        old = re.search(r"\d+\|(.* \* 2)\n", symbol)[1]

        refusal = await call("edit_file", True, path=path, old_string=old, new_string=old + " +(")
        assert refusal.startswith("nothing changed"), refusal
        await call("edit_file", path=path, old_string=old, new_string=old.removesuffix(" * 2"))


asyncio.run(main(*sys.argv[1:]))
