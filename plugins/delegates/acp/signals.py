"""Telling a provider's trouble from a job's failure, by the typed signals that each agent sends."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from ..trouble import Trouble, TroubleKind, kind_of_status
from .messages import ErrorData, Quota, SessionFailure

AUTH_REQUIRED, QUOTA_EXCEEDED = -32000, -32003

WANTS_TYPED_FAILURES = {"_meta": {"jetbrains": {"air": {"version": 1, "capabilities": ["sessionFailure"]}}}}
"""Without this capability, codex says only that its turn broke, and not why."""

_CLAUDE_KINDS: dict[str, TroubleKind] = {
    "rate_limit": "rate_limit",
    "billing_error": "no_credit",
    "account_on_hold": "no_credit",
    "overloaded": "overloaded",
    "server_error": "overloaded",
    "authentication_failed": "no_login",
    "oauth_org_not_allowed": "no_login",
    "verification_required": "no_login",
    "cloud_credential_error": "no_login",
}


@dataclass(frozen=True)
class Ending:
    failure: str
    """Empty only if the agent finished its turn."""
    cause: str = ""
    trouble: Trouble | None = None

    @classmethod
    def by(cls, trouble: Trouble | None, cause: str = "") -> "Ending":
        """That of an error, which may be the provider's trouble."""
        return cls(trouble.words if trouble else "answered with an error", cause, trouble)


def _at(message: Any, *keys: str) -> Any:
    for key in keys:
        message = message.get(key) if isinstance(message, dict) else None
    return message


class Signals:
    def __init__(self) -> None:
        self._resets_at: datetime | None = None
        self._is_broken = False
        self.retrying = ""
        """What it printed as it began to wait for its provider, until it is seen to go on."""

    def session_info(self, update: Any) -> None:
        if status := _at(update, "_meta", "codex", "threadStatus", "type"):
            self._is_broken = status == "systemError"

    def quota(self, params: Any) -> None:
        with suppress(ValidationError):
            meters = (it for pool in Quota.model_validate(params).pools for it in pool.meters)
            resets = (it.resets_at for it in meters if it.resets_at and it.status in (None, "exceeded"))
            self._resets_at = max(resets, default=None)

    def in_error(self, code: int | None, message: str, data: Any) -> Trouble | None:
        """The trouble that an error in answer to a request stands for."""
        said = ErrorData.model_validate(data if isinstance(data, dict) else {})
        resets_at = said.resets_at or self._resets_at
        if code == AUTH_REQUIRED or (code == 400 and "API_KEY_INVALID" in message):
            return Trouble("no_login")
        is_used_up = code == QUOTA_EXCEEDED or said.codex_error_info == "usageLimitExceeded"
        if is_used_up or (said.error_kind == "rate_limit" and resets_at):
            return Trouble("usage_limit", resets_at)
        if said.error_name == "APIError":  # opencode's one name for whatever its provider answers.
            return Trouble("provider_error")
        # gemini gives its provider's HTTP status as the code.
        kind = _CLAUDE_KINDS.get(said.error_kind or "") or kind_of_status(code)
        return Trouble(kind) if kind else None

    def in_result(self, result: Any) -> Ending | None:
        """codex ends a turn that broke as it ends a finished one. None if this one did not break."""
        try:
            failure = SessionFailure.model_validate(_at(result, "_meta", "jetbrains", "air", "sessionFailure"))
        except ValidationError:
            return Ending.by(Trouble("provider_error")) if self._is_broken else None
        if failure.severity != "error" and not self._is_broken:
            return None
        kind = _codex_kind(failure)
        return Ending.by(kind and Trouble(kind, self._resets_at if kind == "usage_limit" else None), failure.title)


def _codex_kind(failure: SessionFailure) -> TroubleKind | None:
    match failure.category, failure.actions:
        case "access", _:
            return "no_login"
        case "limit", []:
            return "usage_limit"
        case "limit", ["retry", *_]:
            return "rate_limit"
        # A request that the provider refuses has this category too, with the provider's own answer as the title.
        case "service" | "connection", _ if "invalid_request_error" not in failure.title:
            return "provider_error"
    return None
