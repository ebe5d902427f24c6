"""From a question's JSON Schema and rows to a form that a person clicks through. Pure.

Each control is named by the JSON path of its value in the request, so the page's script needs no schema.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Json = dict[str, Any]
Place = tuple[str | int, ...]
Kind = Literal["one", "many", "text", "number", "integer", "date", "lines", "list", "object"]

MAX_DEPTH = 6
MAX_CONTROLS = 20_000
BLANK_ENTRIES = 3
_ROW_KEYS = ("id", "title", "description", "severity", "badges", "warning")


@dataclass(frozen=True)
class Choice:
    value: Any
    label: str

    @property
    def json(self) -> str:
        return json.dumps(self.value)


@dataclass(frozen=True)
class Control:
    """`list` and `object` are not shown: they stand for a container that must be there even when empty."""

    place: Place
    kind: Kind
    label: str = ""
    help: str = ""
    required: bool = False
    default: Any = None
    choices: Sequence[Choice] = ()

    @property
    def name(self) -> str:
        return json.dumps(["answer", *self.place])

    def entry(self, index: int) -> str:
        return json.dumps(["answer", *self.place, index])


@dataclass
class Row:
    id: Any
    title: str
    description: str
    severity: str
    badges: list[str]
    warning: str
    facts: dict[str, str]
    pick: Control | None = None
    """Its one choice is what ticking the row adds to the answer."""
    extras: list[Control] = field(default_factory=list)
    """A note, say. They count only while the row is ticked."""


@dataclass
class Form:
    rows: list[Row]
    controls: list[Control] = field(default_factory=list)
    picking: Control | None = None
    """The list that the ticked rows make."""


def form_of(schema: Json, items: Sequence[Json]) -> Form:
    form, reader = Form([_row(item) for item in items]), _Reader(schema)
    fields = list(reader.fields(reader.plain(schema)))
    for name, part, required in fields:
        if form.picking is None and _pick_rows(form, reader, name, part):
            form.picking = Control((name,), "list", _label(name, part), str(part.get("description", "")), required)
    for name, part, required in fields:
        if not (form.picking and ((name,) == form.picking.place or _note_rows(form, reader, name, part, required))):
            form.controls += reader.controls((name,), _label(name, part), part, required)
    return form


class _Reader:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._room = MAX_CONTROLS  # A schema that refers to itself would never end.

    def plain(self, schema: Any, depth: int = 0) -> Json:
        """With a local `$ref` followed and, of several shapes, the first that is not null taken."""
        if not isinstance(schema, dict) or depth > MAX_DEPTH:
            return {}
        if str(schema.get("$ref", "")).startswith("#"):
            target: Any = self._root
            for step in schema["$ref"].split("/")[1:]:
                target = target.get(step) if isinstance(target, dict) else None
            return self.plain(target, depth + 1) | {key: it for key, it in schema.items() if key != "$ref"}
        shapes = [it for it in _shapes(schema) if it.get("type") != "null"]
        return self.plain(shapes[0], depth + 1) | schema if shapes and not _choices(schema) else schema

    def fields(self, schema: Json) -> Iterator[tuple[str, Json, bool]]:
        """Those marked `x-autofill` are recorded by the daemon, so nobody is asked for them."""
        properties, required = schema.get("properties"), _list(schema.get("required"))
        for name, given in properties.items() if isinstance(properties, dict) else ():
            if "x-autofill" not in (part := self.plain(given)) or name in required:
                yield name, part, name in required

    def controls(self, place: Place, label: str, schema: Json, required: bool) -> Iterator[Control]:
        self._room -= 1
        if len(place) > MAX_DEPTH or self._room < 0:
            return
        control = Control(place, "text", label, str(schema.get("description", "")), required, schema.get("default"))
        kind, entry = _type(schema), self.plain(schema.get("items"))
        if required and kind in ("array", "object"):
            yield Control(place, "list" if kind == "array" else "object")
        if choices := _choices(schema):
            yield replace(control, kind="one", choices=choices)
        elif kind == "object":
            for name, part, needed in self.fields(schema):
                yield from self.controls((*place, name), f"{label}: {_label(name, part)}", part, required and needed)
        elif kind == "array" and (choices := _choices(entry)):
            yield replace(control, kind="many", choices=choices)
        elif kind == "array" and _type(entry) == "string":
            yield replace(control, kind="lines", required=False)
        elif kind == "array":
            for index in range(BLANK_ENTRIES):
                yield from self.controls((*place, index), f"{label} {index + 1}", entry, False)
        elif kind in ("number", "integer"):
            yield replace(control, kind="number" if kind == "number" else "integer")
        else:
            yield replace(control, kind="date" if schema.get("format") == "date" else "text")


def _pick_rows(form: Form, reader: _Reader, name: str, schema: Json) -> bool:
    """Give the rows tick boxes if `schema` is a list of their ids, or of objects that each hold one."""
    if _type(schema) != "array":
        return False
    entry, ids = reader.plain(schema.get("items")), [row.id for row in form.rows]
    fields = list(reader.fields(entry))
    for key, part, _ in fields or [("", entry, True)]:
        offered = [it.value for it in _choices(part)] or (ids if key == "id" else [])
        if not any(it in ids for it in offered if it is not None):
            continue
        form.rows += [_row({"id": it}) for it in offered if it not in ids]  # A question may describe only the first.
        for index, row in enumerate(form.rows):
            if row.id in offered:
                row.pick = Control((name, index, key) if key else (name, index), "many", choices=[Choice(row.id, "")])
                for other, shape, _ in (it for it in fields if it[0] != key):
                    row.extras += reader.controls((name, index, other), _label(other, shape), shape, False)
        return True
    return False


def _note_rows(form: Form, reader: _Reader, name: str, schema: Json, required: bool) -> bool:
    """Give the rows a field each if `schema` is an object whose keys are their ids."""
    named = {key: part for key, part, _ in reader.fields(schema)}
    general = reader.plain(schema.get("additionalProperties"))
    if _type(schema) != "object" or not (named or general) or named.keys() - {str(row.id) for row in form.rows}:
        return False
    form.controls += [Control((name,), "object")] if required else []
    for row in form.rows:
        if row.pick and (part := named.get(str(row.id), general)):
            row.extras += reader.controls((name, str(row.id)), _label(name, schema), part, False)
    return True


def _row(item: Json) -> Row:
    def text(key: str) -> str:
        return _text(item.get(key))

    badges = [_text(it) for it in _list(item.get("badges")) or filter(None, [item.get("badges")])]
    facts = {key: text(key) for key in item if key not in _ROW_KEYS and text(key)}
    title = text("title") or text("id")
    return Row(item.get("id"), title, text("description"), text("severity").lower(), badges, text("warning"), facts)


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_text(it)}" for key, it in value.items())
    return ", ".join(map(_text, value)) if isinstance(value, list) else "" if value is None else str(value)


def _choices(schema: Json) -> list[Choice]:
    if "const" in schema:
        return [Choice(schema["const"], str(schema.get("title", schema["const"])))]
    if values := _list(schema.get("enum")):
        return [Choice(it, _text(it) or "None") for it in values]
    if (shapes := _shapes(schema)) and all("const" in it for it in shapes):
        return [choice for it in shapes for choice in _choices(it)]
    return [Choice(True, "Yes"), Choice(False, "No")] if _type(schema) == "boolean" else []


def _shapes(schema: Json) -> list[Json]:
    return [it for key in ("oneOf", "anyOf", "allOf") for it in _list(schema.get(key)) if isinstance(it, dict)]


def _type(schema: Json) -> str:
    implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
    named = _list(schema.get("type")) or [schema.get("type")]
    return next((str(it) for it in named if it not in (None, "null")), implied)


def _label(name: str, schema: Json) -> str:
    return str(schema.get("title") or name.replace("_", " ").capitalize())


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
