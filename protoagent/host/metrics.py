"""What plugins add to /metrics."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

MAX_SERIES = 2000


@dataclass(frozen=True)
class Metric:
    """A gauge or a counter, served as `protoagent_NAME`. Labels take few values: never an id or a title."""

    name: str
    help: str
    values: float | Mapping[Any, float]
    """One number, or one for each value of the label; with several labels, the keys are tuples."""
    labels: Sequence[str] = ()
    counter: bool = False

    def series(self) -> list[tuple[tuple[str, ...], float]]:
        if not isinstance(self.values, Mapping):
            return [((), self.values)]
        if len(self.values) > MAX_SERIES:
            raise ValueError(f"{self.name} has more than the limit of {MAX_SERIES:,} series")
        return [((key,) if isinstance(key, str) else key, value) for key, value in self.values.items()]


MetricSource = Callable[[], Awaitable[Iterable[Metric]]]
