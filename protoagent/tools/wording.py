"""A tool and its arguments in a screen's words, for a person who calls or schedules it. Pure."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from protoagent.tools.registry import Tool

Kind = Literal["text", "number", "lines", "choice", "json"]
_KINDS: dict[str, Kind] = {"string": "text", "integer": "number", "number": "number"}


@dataclass(frozen=True)
class ArgumentField:
    name: str
    label: str
    help: str
    required: bool
    kind: Kind
    choices: list[tuple[Any, str]]


def description_of(tool: Tool) -> str:
    return _plain(tool.description, tool)


def title_of(tool: Tool) -> str:
    return _plain(tool.description.partition(". ")[0].rstrip("."), tool)


def label_of(argument: str) -> str:
    name = re.sub(r"_(s|min)$", lambda unit: ", in seconds" if unit[1] == "s" else ", in minutes", argument)
    return name.replace("_", " ").capitalize()


def fields_of(tool: Tool) -> list[ArgumentField]:
    schema = tool.arguments.model_json_schema()
    fields = []
    for name, given in schema.get("properties", {}).items():
        shape = _shape(given, schema)
        choices = [(it, label_of(str(it))) for it in shape.get("enum", []) if it != ""]
        choices = [(True, "Yes"), (False, "No")] if shape.get("type") == "boolean" else choices
        is_lines = _shape(shape.get("items", {}), schema).get("type") == "string"
        kind: Kind = "choice" if choices else "lines" if is_lines else _KINDS.get(shape.get("type", ""), "json")
        described = _plain(given.get("description", ""), tool)
        fields.append(ArgumentField(name, label_of(name), described, name in schema.get("required", ()), kind, choices))
    return fields


def _shape(given: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """Of several shapes the first that is not null, with a reference followed."""
    shape: dict[str, Any] = next((it for it in given.get("anyOf", ()) if it.get("type") != "null"), given)
    return schema["$defs"][shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape


def _plain(text: str, tool: Tool) -> str:
    """Where `text` names an argument, it names that argument's field."""

    def reword(found: re.Match[str]) -> str:
        name = found[0].strip("`")
        return f"“{label_of(name)}”" if name in tool.arguments.model_fields else name

    return re.sub(r"`[^`]+`|\b[a-z]+(?:_[a-z]+)+\b", reword, text)
