"""A campaign's progress over time, as lines in a square of 100 by 100 whose top is all of its items. Pure."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from ...campaigns.records import Item
from .summary import CampaignSummary

SAMPLES = 200
READINGS = 5


class Reading(NamedTuple):
    time: datetime
    done: int


@dataclass(frozen=True)
class Chart:
    began: datetime
    end: datetime
    """The time at its right edge."""
    line: str
    """The points of what is done."""
    x: float
    y: float
    """Where that line ends, and the forecast's begins."""
    readings: list[Reading]
    """The same line, for a table."""


def chart_of(summary: CampaignSummary, now: datetime) -> Chart:
    """An item that was done before the campaign began again, or at a time that is not stored, counts from the start."""
    campaign = summary.campaign
    began = campaign.began or campaign.started

    def done_at(item: Item) -> datetime:
        return max((item.current if campaign.goal == "revert" else item.run).changed_at or began, began)

    times = sorted(map(done_at, summary.done))
    last = max([began + timedelta(seconds=1), *times[-1:], *[now] * summary.is_open])
    end = last + timedelta(seconds=summary.forecast.seconds if summary.forecast else 0)

    def readings(steps: int) -> list[Reading]:
        moments = (began + (last - began) * step / steps for step in range(steps + 1))
        return [Reading(it, bisect_right(times, it)) for it in moments]

    points: list[tuple[float, float]] = []
    for time, done in readings(SAMPLES):
        x, y = round(100 * (time - began) / (end - began), 2), round(100 - 100 * done / (summary.total or 1), 2)
        if points and (y != points[-1][1] or time == last):
            points.append((x, points[-1][1]))
        if not points or y != points[-1][1]:
            points.append((x, y))
    return Chart(began, end, " ".join(f"{x:g},{y:g}" for x, y in points), *points[-1], readings(READINGS))
