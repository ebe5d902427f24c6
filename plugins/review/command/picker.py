"""Asking a question at the terminal: numbered rows, and no JSON."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from protoagent.sdk import did_you_mean, print_table, say, shorten

PAGE = 30


def selection_field(schema: dict[str, Any]) -> tuple[str, list[str]]:
    """The name of the form's multi-select, and the ids that it takes."""
    return next(
        (name, field["items"]["enum"]) for name, field in schema["properties"].items() if field["type"] == "array"
    )


def pick(
    title: str, rows: Sequence[dict[str, Any]], schema: dict[str, Any], read: Callable[[str], str]
) -> dict[str, Any]:
    """The form's answer. `read` raises EOFError when the person declines."""
    name, ids = selection_field(schema)
    say()
    say(title)
    shown = _show(rows, 0)
    say(schema["properties"][name]["description"])
    while True:
        more = ", more" if shown < len(rows) else ""
        typed = read(f"Numbers (1,3-5), names, high, all{more} or none: ").strip()
        if more and typed.lower() == "more":
            shown = _show(rows, shown)
            continue
        try:
            chosen = parse_choice(typed, rows, ids)
        except ValueError as error:
            say(str(error))
        else:
            return {name: chosen} | _notes(schema, rows, chosen, read)


def parse_choice(typed: str, rows: Sequence[dict[str, Any]], ids: Sequence[str]) -> list[str]:
    chosen: list[str] = []
    for piece in filter(None, map(str.strip, re.sub(r"(?<=\d)\s*-\s*(?=\d)", "-", typed).split(","))):
        for word in [piece] if piece.rstrip("/") in ids else piece.split():
            chosen += _meaning(word, rows, ids)
    return list(dict.fromkeys(chosen))


def _meaning(word: str, rows: Sequence[dict[str, Any]], ids: Sequence[str]) -> Sequence[str]:
    if numbers := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if not 1 <= first <= last <= len(ids):
            raise ValueError(f"{word} is not within 1-{len(ids)}.")
        return ids[first - 1 : last]
    if word.rstrip("/") in ids:
        return [word.rstrip("/")]
    if word.lower() in ("all", "none"):
        return ids if word.lower() == "all" else []
    if word.lower() in ("high", "medium", "low"):
        return [row["id"] for row in rows if row["severity"] == word.lower()]
    raise ValueError(f"{word} is not a number or a name in the list{did_you_mean(word, ids)}.")


def _show(rows: Sequence[dict[str, Any]], start: int) -> int:
    page = list(enumerate(rows[start : start + PAGE], start=start + 1))
    print_table(
        ["#", "severity", "name", "details"], [(n, it["severity"], it["title"], it["description"]) for n, it in page]
    )
    if (rest := len(rows) - start - len(page)) > 0:
        say(f"… and {rest} more.")
    return start + len(page)


def _notes(
    schema: dict[str, Any], rows: Sequence[dict[str, Any]], chosen: Sequence[str], read: Callable[[str], str]
) -> dict[str, Any]:
    notes = {}
    with suppress(EOFError):  # The choice is made by now, so Ctrl-D only ends the notes.
        if chosen and "notes" in schema["properties"] and read("Add notes? [y/N] ").lower().startswith("y"):
            for row in (it for it in rows if it["id"] in chosen):
                say(row["title"])
                notes[row["id"]] = shorten(read("  Note: ").strip(), 1000)
    return {"notes": notes} if notes else {}
