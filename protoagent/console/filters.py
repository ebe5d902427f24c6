"""How templates word times, amounts and addresses."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from protoagent.basics.clock import utc_now
from protoagent.basics.text import counted, printable, shorten
from protoagent.console.markdown import markdown

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
FOR_CALLERS = (
    r" \((`protoagent |--[a-z]|tool=|portfolio_|schedule_task)[^()]*\)|^Bad (arguments for \w+|request body): "
)
"""What a screen leaves out of a message. Each page hands it to static/api.js, so JavaScript must read it too."""


def span(seconds: float) -> str:
    """The two largest units."""
    seconds = max(seconds, 0)
    minutes, hours, days = int(seconds // 60), int(seconds // 3600), int(seconds // 86400)
    if days:
        return f"{days} d {hours % 24} h".removesuffix(" 0 h")
    if hours:
        return f"{hours} h {minutes % 60} min".removesuffix(" 0 min")
    return f"{minutes} min" if minutes else f"{int(seconds)} s"


def ago(time: datetime | str) -> str:
    if (moment := _moment(time)) is None:
        return str(time)
    seconds = (utc_now() - moment).total_seconds()
    return "just now" if seconds < 60 else " ".join([*span(seconds).split()[:2], "ago"])


def until(time: datetime) -> str:
    return span(((_moment(time) or time) - utc_now()).total_seconds())


def utc(time: datetime | str, form: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    return moment.strftime(form) if (moment := _moment(time)) else str(time)


def usd(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def web_address(text: str) -> str:
    """`text` if it is safe to link to, else nothing."""
    return text if re.match(r"https?://[^\s/]", text, re.IGNORECASE) else ""


def output(text: str) -> str:
    """What a program printed, less its colour codes."""
    return printable(_COLOUR_CODES.sub("", text).replace("\r\n", "\n").replace("\r", "\n"), keep="\n\t")


def on_screen(message: str) -> str:
    """A message less what is only for a caller of commands and tools."""
    return re.sub(FOR_CALLERS, "", message)


def words(name: object) -> str:
    return str(name).replace("_", " ").capitalize()


def segment(text: str) -> str:
    return quote(text, safe="", errors="replace")


def _moment(time: datetime | str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(time) if isinstance(time, str) else time
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


FILTERS: dict[str, Callable[..., Any]] = {
    **{
        it.__name__: it
        for it in (span, ago, until, utc, usd, counted, web_address, output, on_screen, words, segment, shorten)
    },
    "markdown": markdown,
    "number": "{:,}".format,
}
