"""What model calls cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from protoagent.basics.models import Model

N = TypeVar("N", int, float)


class Usage(Model):
    """None means that the gateway or the config did not say, which is not the same as zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None

    @property
    def tokens(self) -> int | None:
        return _sum([self.input_tokens, self.output_tokens])

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        every = list(parts)
        return cls(
            input_tokens=_sum([it.input_tokens for it in every]),
            output_tokens=_sum([it.output_tokens for it in every]),
            cost_usd=_sum([it.cost_usd for it in every]),
        )


@dataclass
class Meter:
    """Counts the calls of any number of turns, those that end in an error too. At the ceiling, none makes another."""

    ceiling_usd: float | None = None
    calls: list[Usage] = field(default_factory=list)

    @property
    def usage(self) -> Usage:
        return Usage.total(self.calls)

    @property
    def exhausted(self) -> bool:
        return self.ceiling_usd is not None and sum(it.cost_usd or 0 for it in self.calls) >= self.ceiling_usd


def _sum(values: list[N | None]) -> N | None:
    known = [value for value in values if value is not None]
    return sum(known) if len(known) == len(values) else None
