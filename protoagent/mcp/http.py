"""MCP's streamable HTTP transport, with no sessions, carried from aiohttp to the library's ASGI."""

import asyncio
from collections.abc import MutableMapping
from typing import Any

from aiohttp import web
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic_core import to_json, to_jsonable_python

from protoagent.mcp.server import ToolRow, build_server
from protoagent.server.http import read_json
from protoagent.tools.registry import Tools

# The daemon's guard has checked the token, or Host and Origin, before a request comes here.
_CHECKED_ALREADY = TransportSecuritySettings(enable_dns_rebinding_protection=False)

AsgiMessage = MutableMapping[str, Any]


class LocalTools:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    async def rows(self) -> list[ToolRow]:
        return [
            ToolRow(
                name=tool.name,
                description=tool.description,
                read_only=tool.read_only,
                input_schema=tool.arguments.model_json_schema(),
                output_schema=tool.result.model_json_schema(mode="serialization"),
            )
            for tool in self._tools
        ]

    async def call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return dict(to_jsonable_python(await self._tools.get(name).call(arguments), inf_nan_mode="null"))


async def answer(tools: Tools, request: web.Request) -> web.Response:
    incoming: asyncio.Queue[AsgiMessage] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": to_json(await read_json(request))})
    sent: list[AsgiMessage] = []

    async def send(message: AsgiMessage) -> None:
        sent.append(message)

    manager = StreamableHTTPSessionManager(
        build_server(LocalTools(tools)), stateless=True, json_response=True, security_settings=_CHECKED_ALREADY
    )
    async with manager.run():
        await manager.handle_request(_scope(request), incoming.get, send)
    start, *rest = sent
    headers = [(name.decode(), value.decode()) for name, value in start["headers"]]
    return web.Response(status=start["status"], headers=headers, body=b"".join(it.get("body", b"") for it in rest))


def _scope(request: web.Request) -> AsgiMessage:
    headers = [(name.lower(), value) for name, value in request.raw_headers if name.lower() != b"content-length"]
    return {"type": "http", "method": request.method, "path": request.path, "query_string": b"", "headers": headers}
