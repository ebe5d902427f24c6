"""`protoagent approvals`: see and answer the questions of a daemon and its fleet."""

import json
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import quote

import typer

from protoagent.cli.client import Client, JsonOption, TokenOption, UrlOption
from protoagent.cli.output import print_json, print_table, say
from protoagent.errors import BadInput, NotFound

_BOOLEANS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def approvals(
    question: Annotated[str | None, typer.Argument(metavar="ID", help="A question, as ID or TEAM/ID.")] = None,
    pairs: Annotated[list[str] | None, typer.Argument(metavar="NAME=VALUE...", help="The answer's fields.")] = None,
    answer: Annotated[str | None, typer.Option(metavar="JSON", help="The whole answer, as a JSON object.")] = None,
    decline: Annotated[bool, typer.Option("--decline", help="Refuse the question.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """With no ID, list the open questions. With an ID, show one. A value is yes, no, 3, text, or a,b for a list."""
    ways = bool(pairs) + (answer is not None) + decline
    if ways > 1 or (ways and not question):
        raise BadInput("To answer, give the question's ID and one of NAME=VALUE, --answer and --decline.")
    client = Client(url, token)
    listing = client.request("GET", "/api/approvals?fleet=true")
    if not question:
        (print_json if as_json else _print_list)(listing)
        return
    asked = _find(listing, question)
    if not ways:
        (print_json if as_json else _print_question)(asked)
        return
    body = {"answer": _from_pairs(asked["input_schema"], pairs) if pairs else answer, "decline": decline}
    path = f"/api/approvals/{quote(asked['id'], safe='')}?agent={quote(asked['agent'], safe='')}"
    closed = client.request("POST", path, body)
    if as_json:
        print_json(closed)
    else:
        say(f"{closed['state'].capitalize()}: {closed['title']}")


def _name(asked: dict[str, Any]) -> str:
    return f"{asked['agent']}/{asked['id']}".removeprefix("/")


def _find(listing: dict[str, Any], typed: str) -> Any:
    wanted = typed.strip().lower()
    found = [it for it in listing["approvals"] if _name(it).lower() == wanted]
    found = found or [it for it in listing["approvals"] if it["id"] == wanted]
    if len(found) > 1:
        raise BadInput(f"Several teams ask {typed}; name one of {', '.join(map(_name, found))}.")
    if not found:
        unread = [why for name, why in listing["errors"].items() if wanted.startswith(f"{name.lower()}/")]
        gone = f"{typed} is not an open question; it may have been answered, withdrawn or have expired."
        raise NotFound(next(iter(unread), gone))
    return found[0]


def _print_list(listing: dict[str, Any]) -> None:
    if listing["approvals"]:
        rows = [(_name(it), it["title"], it["expires_at"]) for it in listing["approvals"]]
        print_table(["id", "question", "expires"], rows)
        say()
        say("`protoagent approvals ID` shows one, and how to answer it.")
    else:
        say("No question is waiting.")
    for name, why in listing["errors"].items():
        say(f"The questions of {name} are unknown: {why}")


def _print_question(asked: dict[str, Any]) -> None:
    say(asked["title"])
    say(f"It expires at {asked['expires_at']}.")
    if columns := list(dict.fromkeys(key for item in asked["items"] for key in item)):
        say()
        print_table(columns, [[_cell(item.get(key, "")) for key in columns] for item in asked["items"]])
    if fields := _fields(asked["input_schema"]):
        say()
        rows = [
            (name, _cell(it.get("enum") or it.get("type", "")), it.get("description")) for name, it in fields.items()
        ]
        print_table(["name", "value", "meaning"], rows)
    say()
    say(f"Answer with `protoagent approvals {_name(asked)} NAME=VALUE...`, or refuse with --decline.")


def _cell(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _fields(schema: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {name: it if isinstance(it, dict) else {} for name, it in schema.get("properties", {}).items()}


def _from_pairs(schema: dict[str, Any], pairs: list[str]) -> dict[str, Any]:
    fields, answer = _fields(schema), {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals or name in answer or (fields and name not in fields):
            raise BadInput(f"Give each field once as NAME=VALUE, not {pair}; the names are: {', '.join(fields)}.")
        answer[name] = _value(fields.get(name, {}), text)
    return answer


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
