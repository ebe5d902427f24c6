"""Crontab lines. cronsim reads them as Debian's cron does."""

import re
from datetime import UTC, datetime, tzinfo

from cronsim import CronSim, CronSimError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_RANGES = {"minute": (0, 59), "hour": (0, 23), "day-of-month": (1, 31), "month": (1, 12), "day-of-week": (0, 7)}
_UP_TO_SUNDAY = re.compile(r"(?<!sun)(?<!0)-sun")


def next_fire(line: str, zone: tzinfo, moment: datetime) -> datetime:
    """The first fire after `moment`, in UTC. Raises a ValueError that says which field is wrong."""
    fields = _NICKNAMES.get(line, line).split()
    if len(fields) != len(_RANGES):
        raise ValueError("give five crontab fields, an ISO time, or an interval like `every 90m`")
    for (name, (low, high)), text in zip(_RANGES.items(), fields, strict=True):
        # cron would take `*/90` for "at minute 0", which nobody means.
        if any(int(step) > high - low + 1 for step in re.findall(r"/(\d+)", text)):
            raise ValueError(f"its {name} cannot step that far; for an interval, write it like `every 90m`")
    start = moment.astimezone(zone)
    if not (fields[0].startswith("*") or fields[1].startswith("*")):
        # A fixed time is looked for on the wall clock, so it fires once on a day when the clocks change.
        start = start.replace(tzinfo=None, fold=0)
    try:
        fires = CronSim(_UP_TO_SUNDAY.sub("-7", " ".join(fields)), start)
    except CronSimError as error:
        low, high = _RANGES[name := str(error).removeprefix("Bad ")]
        raise ValueError(f"its {name} should be *, or values that occur from {low} to {high}, lowest first") from None
    # In an hour that the clocks repeat, a later reading can be an earlier moment.
    if fire := next((it for local in fires if (it := local.replace(tzinfo=zone).astimezone(UTC)) > moment), None):
        return fire
    raise ValueError("that day never comes")
