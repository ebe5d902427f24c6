from dataclasses import dataclass


@dataclass(frozen=True)
class FleetLimits:
    """What a PM's local teams may use, all together. None is no limit, and a day is a UTC day."""

    max_coders: int | None = None
    runs_per_day: int | None = None
    tokens_per_day: int | None = None
    usd_per_day: float | None = None
