"""The places where a follow-up can be filed. Each knows a ticket that it has had before, whatever the ledger says."""

import re
from dataclasses import dataclass
from typing import Protocol

from protoagent.sdk import BadInput, Model, PeerError, ProtoagentError, digest, validate

from ...forges.api import Tracker
from ..estate.repository import Reviewed, identity
from ..estate.snapshot import is_url, without_credentials
from ..findings import SEVERITIES
from ..receipts import FiledIssue, FilingReason
from .channels import DeliveryChannels
from .config import FollowUpFiling
from .ticket import Ticket

MAX_KEY_BYTES = 500

_REASONS: dict[str | int | None, FilingReason] = {
    "project_missing": "project_missing",
    "project_ambiguous": "project_ambiguous",
    "no_token": "credentials_unavailable",
    "bad_token": "credentials_unavailable",
    "unknown_tool": "tracker_unavailable",
    "no_forge": "tracker_unavailable",
    "unreachable": "tracker_unavailable",
    "peer_unreachable": "tracker_unavailable",
    "timeout": "tracker_unavailable",
    "rate_limited": "tracker_unavailable",
    401: "credentials_unavailable",
    403: "credentials_unavailable",
    404: "project_missing",
}


class Destination(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def project(self) -> str: ...

    @property
    def key(self) -> str:
        """Its name in the ledger."""

    async def file(self, ticket: Ticket) -> tuple[FiledIssue, bool]:
        """The issue, and whether this call created it."""


@dataclass(frozen=True)
class _Issues:
    tracker: Tracker
    key: str
    labels: list[str]
    guest: str
    """The reviewed repository, if the issues are another's. Two that share a tracker can have the same ids."""

    @property
    def kind(self) -> str:
        return self.tracker.kind

    @property
    def project(self) -> str:
        return "/".join(self.key.split("/")[-2:])

    async def file(self, ticket: Ticket) -> tuple[FiledIssue, bool]:
        marker = f"follow-up:{digest(self.guest, ticket.follow_up.id)}"
        labels = [*self.labels, f"priority:{ticket.follow_up.severity}"]
        filed = await self.tracker.file(marker, ticket.title, ticket.body, labels)
        return FiledIssue(key=f"{self.project}#{filed.issue.number}", url=filed.issue.url), filed.created


class _Feature(Model):
    id: str


class _Written(Model):
    spec: str | None = None


class _Read(Model):
    feature: _Written


class _Dispatched(Model):
    feature: _Feature
    created: bool


@dataclass(frozen=True)
class _Board:
    channels: DeliveryChannels
    project: str
    kind: str = "board"

    @property
    def key(self) -> str:
        return f"board:{self.project.lower()}"

    async def file(self, ticket: Ticket) -> tuple[FiledIssue, bool]:
        """The first repository to file an id has it as its key. Any other gets a key with its own name in it."""
        name = ticket.follow_up.id
        key = name if len(name.encode()) <= MAX_KEY_BYTES else f"portfolio:{digest(name)}"
        answer = await self._dispatch(ticket, key)
        if not answer.created and not ticket.is_for_the_repository_in(await self._spec_of(answer.feature.id)):
            answer = await self._dispatch(ticket, f"portfolio:{digest(ticket.repository_identity, name)}")
        return FiledIssue(key=answer.feature.id, url=None), answer.created

    async def _dispatch(self, ticket: Ticket, key: str) -> _Dispatched:
        arguments = {
            "board": self.project,
            "key": key,
            "force": True,  # Two follow-ups may have one title. The key is what stops a second.
            "title": ticket.title,
            "spec": ticket.spec,
            "acceptance_criteria": ticket.done_when,
            "priority": 1 + SEVERITIES.index(ticket.follow_up.severity),
        }
        return validate(_Dispatched, await self.channels.call_pm("portfolio_dispatch", arguments), "The PM's answer")

    async def _spec_of(self, feature_id: str) -> str:
        """Empty for a feature that has been deleted, whose key lives on."""
        try:
            answer = await self.channels.call_pm("portfolio_feature", {"board": self.project, "feature_id": feature_id})
        except ProtoagentError as error:
            if _status(error) != 404:
                raise
            return ""
        return validate(_Read, answer, "The PM's answer").feature.spec or ""


async def destination_of(channels: DeliveryChannels, wanted: FollowUpFiling, reviewed: Reviewed) -> Destination:
    if wanted.board:
        return _Board(channels, wanted.board)
    url = _project_url(wanted.project_id, reviewed)
    guest = "" if identity(url) == reviewed.identity else reviewed.identity
    return _Issues(await channels.forges.tracker(url), identity(url), wanted.labels, guest)


def reason_for(error: ProtoagentError) -> FilingReason:
    return _REASONS.get(error.code) or _REASONS.get(_status(error), "tracker_error")


def _status(error: ProtoagentError) -> int | None:
    return error.peer_status if isinstance(error, PeerError) else error.status


def _project_url(project_id: str, reviewed: Reviewed) -> str:
    if is_url(project_id):
        return without_credentials(project_id)
    if reviewed.ambiguous and not project_id:
        raise BadInput("The flow lists several repositories; name one (project_id).", code="project_ambiguous")
    if not reviewed.url:
        detail = "The reviewed folder has no origin with a URL; name a repository for the issues (project_id)."
        raise BadInput(detail, code="project_missing")
    return re.sub(r"[^/:]+/[^/]+/*$", project_id, reviewed.url) if project_id else reviewed.url
