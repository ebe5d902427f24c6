"""What a job's `when` means. Pure."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from protoagent.basics.errors import BadInput
from protoagent.basics.text import shorten
from protoagent.scheduler.crontab import next_fire

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_INTERVAL = re.compile(r"every (\d{1,9})? ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{8}t")
LONGEST_INTERVAL = timedelta(days=3660)


def zone_name(typed: str) -> str:
    """A time zone's proper name, whatever its letter case."""
    if typed.upper() in ("", "UTC"):
        return "UTC"
    for name in available_timezones():
        if name.lower() == typed.lower():
            return name
    raise BadInput(f"There is no time zone named {shorten(typed, 60)}; give one like Europe/Berlin.")


def fire_after(when: str, timezone: str, created: datetime, moment: datetime) -> datetime | None:
    """The first fire later than `moment`, in UTC. None when the job's one time has passed."""
    text = " ".join(when.lower().split())
    zone: tzinfo = UTC if timezone == "UTC" else ZoneInfo(timezone)
    try:
        if text.startswith("every"):
            interval = _interval(text)
            return created + (max(moment - created, timedelta()) // interval + 1) * interval
        if _DATE.match(text):
            time = _time(text, zone)
            return time if time > moment else None
        return next_fire(text, zone, moment)
    except (ValueError, OverflowError) as error:
        raise BadInput(f'"{shorten(when, 80)}" is not a schedule: {error}.', code="bad_schedule") from None


def _interval(text: str) -> timedelta:
    if not (found := _INTERVAL.fullmatch(text)):
        raise ValueError("write an interval as a whole number of s, m, h or d, like `every 90m`")
    interval = timedelta(seconds=int(found[1] or 1) * _UNITS[found[2][0]])
    if not timedelta() < interval <= LONGEST_INTERVAL:
        raise ValueError("an interval is from one second to ten years")
    return interval


def _time(text: str, zone: tzinfo) -> datetime:
    try:
        time = datetime.fromisoformat(text.upper())
    except ValueError:
        raise ValueError("write a real date and time, like 2030-01-31T09:00") from None
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC)
