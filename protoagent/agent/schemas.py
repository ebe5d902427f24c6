"""Tool schemas with only what a model needs to make a call, in the part of JSON Schema that every gateway takes.

There each value has one type, an object has properties, and an enum holds only words. A value that cannot be described
so, such as a free mapping or a union, is asked for as JSON in a string, and `decoded` turns it back.
"""

from collections.abc import Collection
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import BaseModel

from protoagent.basics.errors import BadInput
from protoagent.basics.parsing import parse_json
from protoagent.basics.text import shorten
from protoagent.tools.registry import Tool

LONGEST_DESCRIPTION = 1024  # Azure's limit for a function. Its parameters' descriptions have none.
_LARGEST_USEFUL_BOUND = 100


class _JsonText(dict[str, Any]):
    """The schema of a string that holds JSON."""


def function_schema(tool: Tool) -> dict[str, Any]:
    description, parameters = tool.description, _parameters(tool.arguments, tool.keyed)
    if len(description) > LONGEST_DESCRIPTION:
        description, parameters = shorten(description, 80), parameters | {"description": description}
    return {"type": "function", "function": {"name": tool.name, "description": description, "parameters": parameters}}


def decoded(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    """A call's arguments as the tool takes them."""
    return dict(_decoded(arguments, _parameters(tool.arguments, tool.keyed)))


def _decoded(value: Any, schema: dict[str, Any]) -> Any:
    if isinstance(value, str) and isinstance(schema, _JsonText):
        with suppress(BadInput):
            return parse_json(value.encode(), "An argument")
    if isinstance(value, dict):
        return {name: _decoded(it, schema.get("properties", {}).get(name, {})) for name, it in value.items()}
    return [_decoded(it, schema.get("items", {})) for it in value] if isinstance(value, list) else value


@cache
def _parameters(arguments: type[BaseModel], keyed: bool) -> dict[str, Any]:
    full = arguments.model_json_schema()
    compact = _compact(full, full.get("$defs", {}), ())
    properties = {name: it for name, it in compact.get("properties", {}).items() if not (keyed and name == "key")}
    required = [name for name in compact.get("required", ()) if name in properties]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _compact(schema: dict[str, Any], definitions: dict[str, Any], inside: Collection[str]) -> dict[str, Any]:
    described = {key: schema[key] for key in ("description",) if key in schema}
    if reference := schema.get("$ref"):
        named = {"type": "object"} if reference in inside else definitions[reference.rpartition("/")[2]]
        return _compact(named | described, definitions, [*inside, reference])
    options = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    options = [it for it in options if it.get("type") != "null" and it.get("const") != ""]
    if len(options) == 1:
        return _compact(options[0] | described, definitions, inside)
    kind = schema.get("type")
    kept = {"type": kind} | described
    if kind == "array":
        return kept | {"items": _compact(schema.get("items", {}), definitions, inside)}
    if kind == "object" and schema.get("properties"):
        properties = {name: _compact(it, definitions, inside) for name, it in schema["properties"].items()}
        return kept | {"properties": properties} | {key: schema[key] for key in ("required",) if key in schema}
    if kind in ("string", "integer", "number", "boolean"):
        return _with_limits(kept, schema)
    kinds = dict.fromkeys(str(_compact(it, definitions, inside)["type"]) for it in options)
    return _JsonText(_noted(kept, f"A JSON {' or '.join(kinds) or kind or 'value'}, as text."), type="string")


def _with_limits(kept: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    if schema.get("maximum", _LARGEST_USEFUL_BOUND) < _LARGEST_USEFUL_BOUND:
        kept |= {key: schema[key] for key in ("minimum", "maximum") if key in schema}
    # An empty word stands for "not given", which a model says by leaving the value out.
    choices = [it for it in ([schema["const"]] if "const" in schema else schema.get("enum", ())) if it != ""]
    if choices and kept["type"] != "string":
        return _noted(kept, f"One of {', '.join(map(str, choices)).lower()}.")
    return kept | {"enum": choices} if choices else kept


def _noted(schema: dict[str, Any], note: str) -> dict[str, Any]:
    return schema | {"description": f"{schema.get('description', '')} {note}".strip()}
