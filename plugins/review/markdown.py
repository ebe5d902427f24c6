"""Markdown in which other people's text stays text, also on a forge that links mentions and references."""

import re
from collections.abc import Iterable, Sequence

from protoagent.sdk import one_line

# A forge finds these after it has undone backslash escapes, so only a code span stops them.
_LINKED = re.compile(r"[@＠]\w|[#!]\d|://|\bwww\.|\bGH-\d|:[a-z][\w+-]*:|\b[0-9a-f]{7,40}\b", re.IGNORECASE)  # noqa: RUF001
_SPECIAL = re.compile(r"[\\`*\[\]<>|~$&#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")


def text(value: str) -> str:
    """One line that renders as `value`, with no markup, link, mention or reference."""
    words = [code(word) if _LINKED.search(word) else _SPECIAL.sub(r"\\\g<0>", word) for word in one_line(value).split()]
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", " ".join(words))


def code(value: str) -> str:
    """A code span that nothing in `value` can close."""
    if not (line := one_line(value)):
        return ""
    ticks = "`" * (max(map(len, re.findall(r"`+", line)), default=0) + 1)
    padding = " " if "`" in line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are Markdown already: pass other people's words through `text` or `code`."""
    return "\n".join(_row(cells) for cells in (heads, ["---"] * len(heads), *rows))


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(re.sub(r"(\\*)\|", _escaped_pipe, cell) for cell in cells) + " |"


def _escaped_pipe(found: re.Match[str]) -> str:
    """Parsers differ on a pipe after an even run of backslashes, and agree on an odd one."""
    return found[0] if len(found[1]) % 2 else f"{found[1]}\\|"
