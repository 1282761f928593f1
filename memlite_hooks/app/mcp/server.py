"""Serve a set of tools, over stdio or behind `http`."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from memlite_hooks.app.access import Access
from memlite_hooks.app.mcp.tools import USER, Tool
from memlite_hooks.app.mcp.users import Pool
from memlite_hooks.base import log
from memlite_hooks.base.errors import InputError, MemliteError
from memlite_hooks.base.text import speakers

# Calls that run at once. More would only share the interpreter's lock.
THREADS = 4


def build(
    tools: Sequence[Tool],
    access: Access,
    users: Pool | None = None,
    instructions: str | None = None,
) -> Server[Any]:
    by_name = {tool.name: tool for tool in tools}
    listed = [tool.listed(with_user=users is not None) for tool in tools]
    limiter = anyio.CapacityLimiter(THREADS)

    def enter(user_id: object) -> AbstractContextManager[Access]:
        if users:
            return users.enter(user_id)
        if user_id not in (None, "default"):
            message = f"This server has one user, so leave {USER} out, or start it with --users."
            raise InputError(message)
        return nullcontext(access)

    def run(name: str, arguments: Mapping[str, Any], agent: str) -> tuple[str, bool]:
        """Call a tool. Returns its text, and whether it failed."""
        if name not in by_name:
            return f"There is no tool {name[:40]!r}. Use one of: {', '.join(by_name)}.", True
        given = dict(arguments)
        user_id = given.pop(USER, None)
        try:
            with enter(user_id) as own:
                for_caller = copy(own)
                for_caller.agent = agent
                return by_name[name].call(for_caller, given), False
        except MemliteError as error:
            return str(error), True
        except Exception as error:
            log.failure(access.settings.paths.log, f"mcp {name}", error)
            return f"Unexpected {log.describe(error)}. The user can run `memlite doctor`.", True

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        given = (call.name, call.arguments or {}, _agent_of(context))
        text, failed = await anyio.to_thread.run_sync(run, *given, limiter=limiter)
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=failed)

    return Server(
        "memlite",
        version=version("memlite-hooks"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _agent_of(context: ServerRequestContext[Any]) -> str:
    """Name the agent that is calling. Its client's name starts with ours for it."""
    hello = context.session.client_params
    client = hello.client_info.name if hello else ""
    return next((agent for agent in speakers.LABELS if client.startswith(agent)), "")


def serve_stdio(server: Server[Any]) -> None:
    """Serve on stdin and stdout. Meanwhile the SDK sends whatever else is printed to stderr."""

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
