"""A failure that is the model provider's, and would meet any job on the same login."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

TroubleKind = Literal["rate_limit", "usage_limit", "no_credit", "overloaded", "no_login", "provider_error"]
"""`provider_error` is one that the agent does not tell apart, so the job itself may have caused it."""

_WORDS: dict[TroubleKind, str] = {
    "rate_limit": "is rate limited",
    "usage_limit": "has reached its usage limit",
    "no_credit": "has no credit left",
    "overloaded": "found its provider overloaded",
    "no_login": "is not logged in",
    "provider_error": "got an error from its provider",
}
_BY_STATUS: dict[int, TroubleKind] = {
    401: "no_login",
    402: "no_credit",
    408: "provider_error",
    429: "rate_limit",
    503: "overloaded",
}


@dataclass(frozen=True)
class Trouble:
    kind: TroubleKind
    resets_at: datetime | None = None

    @property
    def words(self) -> str:
        """They can follow "The coder"."""
        return _WORDS[self.kind]


def kind_of_status(status: int | None) -> TroubleKind | None:
    """What a provider's HTTP status means; None if the request was at fault."""
    return _BY_STATUS.get(status or 0, "provider_error" if status in range(500, 600) else None)
