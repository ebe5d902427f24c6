"""Turning the NAME=VALUE pairs that a person typed into the answer to a question."""

import json
import re
from contextlib import suppress
from typing import Any

from protoagent.basics.errors import BadInput

_BOOLEANS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def fields_of(schema: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {name: it if isinstance(it, dict) else {} for name, it in schema.get("properties", {}).items()}


def choices(field: dict[str, Any], rows: list[Any]) -> list[Any]:
    """What can be chosen, if `field` is a multi-select over the rows with these ids."""
    items = field.get("items")
    allowed = items.get("enum", []) if isinstance(items, dict) else []
    return allowed if any(row in allowed for row in rows) else []


def from_pairs(schema: dict[str, Any], rows: list[Any], pairs: list[str]) -> dict[str, Any]:
    fields = fields_of(schema)
    answer: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        outer, _, key = name.partition(".")
        if equals and key and name not in fields and fields.get(outer, {}).get("type") == "object":
            key = str(_rows(key, rows)[0]) if rows and key.isdecimal() and key not in rows else key
            inner = fields_of(fields[outer]).get(key, fields[outer].get("additionalProperties"))
            if isinstance(answer.setdefault(outer, {}), dict) and key not in answer[outer]:
                answer[outer][key] = _value(inner, text)
                continue
        if not equals or name in answer or (fields and name not in fields):
            raise BadInput(f"Give each field once as NAME=VALUE, not {pair}; the names are: {', '.join(fields)}.")
        allowed = choices(field := fields.get(name, {}), rows)
        answer[name] = _chosen(text, allowed, rows) if allowed else _value(field, text)
    return answer


def _chosen(text: str, allowed: list[Any], rows: list[Any]) -> Any:
    """An id always means itself, even if it reads like a number or like `all`."""
    if text.lstrip().startswith("[") and text.strip() not in allowed:
        return _value({"type": "array"}, text)
    chosen = []
    for word in [text] if text in allowed else filter(None, map(str.strip, text.split(","))):
        if word in allowed:
            chosen.append(word)
        elif word.lower() in ("all", "none"):
            chosen += allowed if word.lower() == "all" else []
        else:
            chosen += _rows(word, rows)
    return list(dict.fromkeys(chosen))


def _rows(word: str, rows: list[Any]) -> list[Any]:
    if span := re.fullmatch(r"(\d{1,9})(?:\s*-\s*(\d{1,9}))?", word):
        first, last = int(span[1]), int(span[2] or span[1])
        if 1 <= first <= last <= len(rows):
            return rows[first - 1 : last]
    raise BadInput(f"{word} is not a row; give its id, or a number or range from 1 to {len(rows)}.")


def _value(field: Any, text: str) -> Any:
    """What does not convert is sent as text, for the daemon to refuse."""
    kind = field.get("type", "string") if isinstance(field, dict) else "string"
    kinds = kind if isinstance(kind, list) else [kind]
    if "string" in kinds:
        return text
    if "boolean" in kinds:
        return _BOOLEANS.get(text.strip().lower(), text)
    if "array" in kinds and not text.lstrip().startswith("["):
        return [_value(field.get("items"), item.strip()) for item in text.split(",") if item.strip()]
    with suppress(ValueError):
        return json.loads(json.dumps(json.loads(text), allow_nan=False))
    return text
