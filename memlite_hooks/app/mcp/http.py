"""Streamable HTTP, behind a bearer token and checks of Host and Origin."""

import hmac
import os
import secrets
from collections.abc import Sequence
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from memlite_hooks.base import files, limits
from memlite_hooks.base.errors import ConfigError
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.text.unicode import read_text_file

PATH = "/mcp"
VARIABLE = "MEMLITE_MCP_TOKEN"
SHORTEST_TOKEN = 16
LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def token() -> tuple[str, str]:
    """Return the token and where it is. A new one is kept, as a client is set up with it once."""
    place = VARIABLE
    value = os.environ.get(VARIABLE, "").strip()
    if not value:
        place = HomePaths().mcp_token
        if not os.path.exists(place):
            files.write_atomically(place, f"{secrets.token_urlsafe(32)}\n".encode(), durable=True)
        value = read_text_file(place).strip()
    if len(value) < SHORTEST_TOKEN or not value.isascii() or len(value.split()) > 1:
        raise ConfigError(
            f"The token in {place} must be {SHORTEST_TOKEN} or more ASCII characters, with no "
            "space. Correct it, or remove it to have one made."
        )
    return value, place


def application(server: Server[Any], secret: str, hosts: Sequence[str]) -> ASGIApp:
    """Build the web application. Clients may call it by `hosts`, and by loopback's names."""
    names = [name for host in (*LOOPBACK, *hosts) for name in (host, f"{host}:*")]
    origins = [f"{scheme}://{name}" for scheme in ("http", "https") for name in names]
    # With no sessions to keep, a client can neither pile them up nor lose one to a restart.
    inner = server.streamable_http_app(
        streamable_http_path=PATH,
        json_response=True,
        stateless_http=True,
        max_request_body_size=limits.REQUEST_BYTES,
        transport_security=TransportSecuritySettings(allowed_hosts=names, allowed_origins=origins),
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            matches = hmac.compare_digest(given.strip().encode(), secret.encode())
            if scheme.lower() != "bearer" or not matches:
                advice = "Send the header `Authorization: Bearer TOKEN`."
                refusal = PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
                return await refusal(scope, receive, send)
        return await inner(scope, receive, send)

    return guarded
