"""`protoagent approvals`: see and answer the questions of a daemon and its fleet."""

from typing import Annotated, Any
from urllib.parse import quote

import typer

from protoagent.basics.errors import BadInput, NotFound
from protoagent.cli.answers import choices, fields_of, from_pairs
from protoagent.cli.output import print_json, print_table, say
from protoagent.instance.client import Client, JsonOption, TokenOption, UrlOption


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
    body = {"answer": from_pairs(asked["input_schema"], _ids(asked), pairs) if pairs else answer, "decline": decline}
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
    fields = {name: it for name, it in fields_of(asked["input_schema"]).items() if "x-autofill" not in it}
    items, ids = asked["items"], _ids(asked)
    if columns := list(dict.fromkeys(key for item in items for key in item)):
        if all(item.get("title") == item.get("id") for item in items) and {"id", "title"} <= set(columns):
            columns.remove("title")
        cells = [[number, *(_cell(item.get(key, "")) for key in columns)] for number, item in enumerate(items, 1)]
        say()
        print_table(["#", *columns], cells)
    if fields:
        rows = [(name, _takes(name, it, ids), it.get("description") or it.get("title")) for name, it in fields.items()]
        say()
        print_table(["name", "value", "meaning"], rows)
    say()
    say(f"Answer with `protoagent approvals {_name(asked)} NAME=VALUE...`, or refuse with --decline.")


def _cell(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _ids(asked: dict[str, Any]) -> list[Any]:
    return [item.get("id") for item in asked["items"]]


def _takes(name: str, field: dict[str, Any], ids: list[Any]) -> str:
    if choices(field, ids):
        return "rows, as 1,3-5 or by id; all; none"
    if field.get("type") == "object":
        return f"{name}.{'ROW' if ids else 'KEY'}=VALUE"
    return _cell(field.get("enum") or field.get("type", ""))
