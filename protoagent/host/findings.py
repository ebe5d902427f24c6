"""What a check of the set-up gives."""

from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from typing import Literal, Self

from protoagent.basics.errors import ProtoagentError
from protoagent.basics.text import listed

Status = Literal["ok", "note", "failed"]
MOST_ROWS = 200
"""Past this many findings, those that passed are only counted."""


@dataclass(frozen=True)
class Finding:
    """One line of `protoagent doctor`: what was checked, and how it stands."""

    check: str
    status: Status
    detail: str
    """For a failure, the cause and the mend."""

    @classmethod
    async def of(cls, check: str, attempt: Awaitable[str]) -> Self:
        """`attempt` says what it found, or raises a `ProtoagentError`."""
        try:
            return cls(check, "ok", await attempt)
        except ProtoagentError as error:
            return cls(check, "failed", error.detail)


def troubles_among(findings: Iterable[Finding]) -> list[Finding]:
    """The failures and notes. Checks that found the same thing share a row."""
    alike: dict[tuple[Status, str], list[str]] = {}
    for it in findings:
        if it.status != "ok":
            alike.setdefault((it.status, it.detail), []).append(it.check)
    return [Finding(listed(checks, 3), status, detail) for (status, detail), checks in alike.items()]
