"""memlite's servers as real processes, and the MCP SDK's own client for them."""

import json
import os
import subprocess
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


@contextmanager
def serving(machine, *arguments, **env):
    """Yields the address that the command prints."""
    command = [machine.command, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | env
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


class Tools:
    def __init__(self, client):
        self.client = client

    async def text(self, tool, /, fails=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        [content] = result.content
        assert bool(result.is_error) == fails, content.text
        return content.text

    async def json(self, tool, /, **arguments):
        return json.loads(await self.text(tool, response_format="json", **arguments))

    async def ids(self, tool, /, **arguments):
        return [result["id"] for result in (await self.json(tool, **arguments))["results"]]


@asynccontextmanager
async def connect(machine, *flags, transport="stdio", cwd=None, **env):
    if transport == "stdio":
        arguments = ["mcp", *map(str, flags)]
        server = StdioServerParameters(
            command=machine.command, args=arguments, env=os.environ | env, cwd=cwd
        )
        async with Client(server) as client:
            yield Tools(client)
        return
    with serving(machine, "mcp", "--http", *flags, **env) as address:
        token = (machine.folder / "mcp-token").read_text().strip()
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
            Client(streamable_http_client(address, http_client=http)) as client,
        ):
            yield Tools(client)
