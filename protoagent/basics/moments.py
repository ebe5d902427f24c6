"""A time in the past, as people type it."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from protoagent.basics.clock import utc_now

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SPAN = re.compile(
    r"(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?"
)


def _read(given: Any) -> datetime:
    text = " ".join(str(given).lower().removesuffix("ago").split())
    try:
        if text and len(text) < 100 and not _SPAN.sub("", text):
            return utc_now() - timedelta(seconds=sum(float(n) * _SECONDS[unit[0]] for n, unit in _SPAN.findall(text)))
        return datetime.fromisoformat(text.upper().replace("/", "-")).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError("should be a span such as 12h, 90m or 2d, or a time such as 2030-01-31T18:00") from None


Since = Annotated[datetime, BeforeValidator(_read), WithJsonSchema({"type": "string"})]
"""A field for how far back to look: a span such as `12h`, or an ISO time, in the daemon's zone unless it names one."""
