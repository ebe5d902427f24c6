"""Printing for people and for scripts. Whatever a board holds is shown as text and never acted on."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from protoagent.basics.text import printable

_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(line: str = "") -> None:
    """Print one line, with the characters that a terminal would act on spelt out."""
    print(printable(line), flush=True)


def print_json(value: Any) -> None:
    """Print `value` as indented JSON that is safe for a terminal."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    print(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text), flush=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """On a terminal, cells wrap to fit. In a pipe, each row is one line."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name.upper(), overflow="fold") for name in columns), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable("" if cell is None else str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 100_000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().rstrip("\n").split("\n")), flush=True)
