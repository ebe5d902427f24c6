"""Crontab lines, with the meaning that cron gives them.

apscheduler searches the calendar, but its own reading of a line differs from cron's: it counts weekdays from Monday
and wants both day fields to match. So each field is spelled out here, and it is given only lists of values.
"""

import calendar
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from apscheduler.triggers.cron import CronTrigger

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_PART = re.compile(r"(?:\*|(\w{1,9})(?:-(\w{1,9}))?)(?:/(\d{1,9}))?", re.ASCII)


@dataclass(frozen=True)
class _Field:
    name: str
    low: int
    high: int
    words: tuple[str, ...] = ()

    def values(self, text: str) -> set[int]:
        return {value for part in text.split(",") for value in self._range(part)}

    def _range(self, part: str) -> range:
        if not (found := _PART.fullmatch(part)):
            raise ValueError(f"its {self.name} should be *, a number, a range or a list")
        first, last, step = found.groups()
        low = self._number(first) if first else self.low
        high = self._number(last) if last else low if first and not step else self.high
        if last == "sun" and low:
            high = 7
        if low > high:
            raise ValueError(f"its {self.name} range runs backwards")
        if step and not 0 < int(step) <= self.high - self.low + 1:
            raise ValueError(f"its {self.name} cannot step by {step}; for an interval, write it like `every 90m`")
        return range(low, high + 1, int(step or 1))

    def _number(self, word: str) -> int:
        if word in self.words:
            return self.words.index(word) + self.low
        if not (word.isdecimal() and self.low <= int(word) <= self.high):
            raise ValueError(f"its {self.name} should be from {self.low} to {self.high}, and is {word}")
        return int(word)


_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day of the month", 1, 31),
    _Field("month", 1, 12, _MONTHS),
    _Field("weekday", 0, 7, _WEEKDAYS),
)


class Crontab:
    def __init__(self, line: str, zone: tzinfo) -> None:
        """Raises a ValueError that says which field is wrong."""

        texts = _NICKNAMES.get(line, line).split()
        if len(texts) != len(_FIELDS):
            raise ValueError("give five crontab fields, an ISO time, or an interval like `every 90m`")
        minutes, hours, days, months, weekdays = (it.values(text) for it, text in zip(_FIELDS, texts, strict=True))
        on_day = {"day": _listed(days)}
        on_weekday = {"day_of_week": _listed({(it - 1) % 7 for it in weekdays})}
        either_day = not (texts[2].startswith("*") or texts[4].startswith("*"))
        day_exists = any(min(days) <= calendar.monthrange(2024, month)[1] for month in months)
        if not (day_exists or either_day):
            raise ValueError("that day never comes in that month")
        choices = [on_weekday, *[on_day] * day_exists] if either_day else [on_day | on_weekday]
        shared = {"minute": _listed(minutes), "hour": _listed(hours), "month": _listed(months), "timezone": UTC}
        self._triggers = [CronTrigger(**shared, **choice) for choice in choices]
        self._fixed_time = not (texts[0].startswith("*") or texts[1].startswith("*"))
        self._zone = zone

    def after(self, moment: datetime) -> datetime:
        """As in cron, a fixed time fires once on a day that clocks change, and a * follows the clock as it runs."""
        moment, offset = moment.astimezone(UTC), self._offset(moment)
        wall = self._next_on_the_wall(moment + offset)
        while (fire := wall.replace(tzinfo=self._zone).astimezone(UTC)) <= moment:
            wall = self._next_on_the_wall(wall)
        if self._fixed_time:
            return fire
        tries = {self._next_on_the_wall(moment + it) - it: it for it in (offset, self._offset(fire))}
        return min((time for time, it in tries.items() if self._offset(time) == it), default=fire)

    def _offset(self, moment: datetime) -> timedelta:
        return moment.astimezone(self._zone).utcoffset() or timedelta()

    def _next_on_the_wall(self, wall: datetime) -> datetime:
        """Wall-clock readings are labelled UTC here, where no hour is skipped or repeated."""
        start = wall.replace(second=0, microsecond=0) + timedelta(minutes=1)
        soonest: datetime = min(trigger.get_next_fire_time(None, start) for trigger in self._triggers)
        return soonest


def _listed(values: set[int]) -> str:
    return ",".join(map(str, sorted(values)))
