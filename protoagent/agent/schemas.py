"""Tool schemas with only what a model needs to make a call. They are paid for in every request."""

from collections.abc import Collection
from functools import cache
from typing import Any

from pydantic import BaseModel

from protoagent.tools.registry import Tool

_KEPT = ("type", "description", "enum", "required")
_LARGEST_USEFUL_BOUND = 100


def function_schema(tool: Tool) -> dict[str, Any]:
    parameters = _parameters(tool.arguments, tool.keyed)
    return {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": parameters},
    }


@cache
def _parameters(arguments: type[BaseModel], keyed: bool) -> dict[str, Any]:
    full = arguments.model_json_schema()
    parameters = _compact(full, full.get("$defs", {}), ())
    parameters.pop("description", None)
    parameters.setdefault("properties", {})
    if keyed:
        del parameters["properties"]["key"]
    return parameters


def _compact(schema: dict[str, Any], definitions: dict[str, Any], inside: Collection[str]) -> dict[str, Any]:
    if reference := schema.get("$ref"):
        if reference in inside:
            return {"type": "object"}
        named = definitions[reference.rpartition("/")[2]] | schema
        del named["$ref"]
        return _compact(named, definitions, [*inside, reference])
    kept = {key: schema[key] for key in _KEPT if key in schema}
    if "const" in schema:
        kept["enum"] = [schema["const"]]
    if schema.get("maximum", _LARGEST_USEFUL_BOUND) < _LARGEST_USEFUL_BOUND:
        kept |= {key: schema[key] for key in ("minimum", "maximum") if key in schema}
    if "properties" in schema:
        kept["properties"] = {name: _compact(it, definitions, inside) for name, it in schema["properties"].items()}
    if schema.get("type") == "array":
        kept["items"] = _compact(schema.get("items", {}), definitions, inside)
    choices = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    options = [_compact(it, definitions, inside) for it in choices if it.get("type") != "null"]
    if len(options) == 1:
        return options[0] | kept
    return kept | {"anyOf": options} if options else kept
