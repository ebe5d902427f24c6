"""GET /openapi.json, written from the routes and tools that this daemon serves."""

import inspect
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from aiohttp import web
from pydantic import BaseModel, Field
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from protoagent import __version__
from protoagent.basics.models import Model
from protoagent.host.host import Host
from protoagent.host.tool_routes import tool_called_by
from protoagent.server.http import respond, taken_by
from protoagent.tools.registry import Tool

Json = dict[str, Any]

_PLACEHOLDER = re.compile(r"\{(\w+)(?::((?:[^{}]|\{[^{}]*\})*))?\}")
_FIXED_WORDS = re.compile(r"\{\w+:([\w|-]+)\}")
_ANY_METHOD = ("get", "post", "put", "patch", "delete")


class Problem(Model):
    detail: str = Field(description="One sentence, with the cause and the mend.")
    code: str = Field(description="A stable word.")


def openapi_routes(host: Host, public: Sequence[web.RouteDef], guarded: Sequence[web.RouteDef]) -> list[web.RouteDef]:
    async def describe(_: web.Request) -> web.Response:
        """This document."""
        return respond(_Document(list(host.tools), public, [*guarded, *own]).json(host.name))

    own = [web.get("/openapi.json", describe)]
    return own


class _Document:
    def __init__(self, tools: list[Tool], public: Sequence[web.RouteDef], guarded: Sequence[web.RouteDef]) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._public = public
        self._routes = [*public, *guarded]
        taken = [taken_by(route.handler) for route in self._routes]
        read = [tool.arguments for tool in tools] + [shape for it in taken for shape in (it.body, it.query) if shape]
        wanted: list[tuple[type[BaseModel], JsonSchemaMode]] = [(shape, "validation") for shape in read]
        wanted += [(Problem, "serialization")]
        wanted += [(tool.result, "serialization") for tool in tools]
        self._references, top = models_json_schema(wanted, ref_template="#/components/schemas/{model}")
        self._schemas: dict[str, Json] = top["$defs"]

    def json(self, name: str) -> Json:
        paths: defaultdict[str, Json] = defaultdict(dict)
        for route in self._routes:
            for path in _templates(route.path):
                for method in _ANY_METHOD if route.method == "*" else [route.method.lower()]:
                    paths[path].setdefault(method, self._route(route, path))
        for tool in self._tools.values():
            paths[f"/api/tools/{tool.name}"]["post"] = self._tool(tool)
        problem = {"description": "A refusal or a failure.", "content": self._content(Problem, "serialization")}
        return {
            "openapi": "3.1.0",
            "info": {"title": f"protoagent: {name}", "version": __version__},
            "security": [{"token": []}],
            "paths": dict(sorted(paths.items())),
            "components": {
                "schemas": self._schemas,
                "responses": {"Problem": problem},
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        }

    def _route(self, route: web.RouteDef, path: str) -> Json:
        takes, description = taken_by(route.handler), inspect.getdoc(route.handler)
        query, body = (self._schema(it) if it else {} for it in (takes.query, takes.body))
        if call := tool_called_by(route):
            tool = self._tools[call.tool]
            arguments = _without(self._schema(tool.arguments), call.given)
            query, body = (arguments, {}) if route.method == "GET" else ({}, arguments)
            description = f"{tool.description} It calls the tool {tool.name}."
        operation: Json = {"parameters": list(_parameters(path, query)), "responses": _responses({})}
        if description:
            operation["description"] = description
        if body:
            content = self._content(takes.body, "validation") if takes.body else {"application/json": {"schema": body}}
            operation["requestBody"] = {"required": bool(body.get("required")), "content": content}
        if route in self._public:
            operation["security"] = []
        return operation

    def _tool(self, tool: Tool) -> Json:
        return {
            "operationId": tool.name,
            "tags": ["tools"],
            "description": tool.description,
            "requestBody": self._body(tool.arguments),
            "responses": _responses({"content": self._content(tool.result, "serialization")}),
        }

    def _body(self, shape: type[BaseModel]) -> Json:
        return {"required": bool(self._schema(shape).get("required")), "content": self._content(shape, "validation")}

    def _content(self, shape: type[BaseModel], mode: JsonSchemaMode) -> Json:
        return {"application/json": {"schema": self._references[shape, mode]}}

    def _schema(self, shape: type[BaseModel]) -> Json:
        return self._schemas[self._references[shape, "validation"]["$ref"].rpartition("/")[2]]


def _parameters(path: str, query: Json) -> Iterator[Json]:
    for name, _ in _PLACEHOLDER.findall(path):
        yield {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
    for name, schema in query.get("properties", {}).items():
        required = name in query.get("required", ())
        yield {"name": name, "in": "query", "required": required, "explode": False, "schema": schema}


def _without(schema: Json, names: Collection[str]) -> Json:
    properties = {name: it for name, it in schema["properties"].items() if name not in names}
    return schema | {"properties": properties, "required": [it for it in schema.get("required", ()) if it not in names]}


def _responses(success: Json) -> Json:
    return {"200": {"description": "It worked.", **success}, "default": {"$ref": "#/components/responses/Problem"}}


def _templates(path: str) -> list[str]:
    """aiohttp's `{switch:pause|resume}` is two paths, and `{rest:.+}` is plain `{rest}`."""
    if fixed := _FIXED_WORDS.search(path):
        return [it for word in fixed[1].split("|") for it in _templates(path.replace(fixed[0], word))]
    return [_PLACEHOLDER.sub(r"{\1}", path)]
