"""Helpers that keep other people's text harmless and short."""

import difflib
import hashlib
import re
from collections.abc import Iterable

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SAFE_NAME = re.compile(r"[A-Za-z0-9_](?:[A-Za-z0-9_-]|\.(?!\.|$|lock$)){0,99}")


def printable(text: str, keep: str = "") -> str:
    """Spell out the control characters, other than those in `keep`, that a terminal would act on."""
    return _CONTROLS.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def shorten(text: str, limit: int) -> str:
    """`text`, cut to `limit` characters with an ellipsis."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def digest(*parts: str) -> str:
    """32 hex digits that depend on every part and on where each one ends."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def safe_name(text: str) -> str:
    """A name that is legal for a file and for a git branch. Different texts give different names."""
    if _SAFE_NAME.fullmatch(text):
        return text
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', text)[:40]}-{digest(text)[:12]}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to put after a complaint about `word`; empty when nothing is close."""
    close = difflib.get_close_matches(word[:100].lower(), list(known), n=1)
    return f" (did you mean {close[0]}?)" if close else ""


def listed(names: Iterable[str], limit: int = 30) -> str:
    """The names joined by commas, cut off after `limit`; "none" if there are none."""
    everything = list(names)
    rest = f" and {len(everything) - limit} more" if len(everything) > limit else ""
    return (", ".join(everything[:limit]) or "none") + rest


def counted(number: int, noun: str) -> str:
    """Such as "1 file" or "1,200 dependencies"."""
    plural = f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def one_line(text: str) -> str:
    """`text` on one line, and safe for a terminal."""
    return printable(" ".join(text.split()))


def last_line(text: str) -> str:
    """The last line that is not blank, which is where a program that fails says why."""
    return text.strip().rpartition("\n")[2]


def fenced(text: str) -> str:
    """A Markdown code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}text\n{text.strip(chr(10))}\n{fence}"
