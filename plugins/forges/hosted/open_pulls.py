"""How an open pull request stands: its checks, the objections to it, and whatever else holds its merge."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from protoagent.sdk import PeerError, backoff

from ..offers import ChecksState, MergeHold, Offer
from ..repos.remote import Remote
from . import verdicts
from .rest import Rest
from .site_api import Check, MergeRules, Pull, SiteApi

MOST_LOGS = 5
LONGEST_REFUSAL_S = 3600


@dataclass
class _Head:
    """What is known of a pull request's head. After a restart every head is fresh again."""

    commit: str
    seen_at: float = field(default_factory=time.monotonic)
    base: str = ""
    """The commit of the base that `workflows` and `has_ci` were worked out for."""
    workflows: Sequence[str] = ()
    has_ci: bool | None = None
    logs: dict[str, str] = field(default_factory=dict)
    refusals: int = 0
    refusal: MergeHold | None = None
    refused_until: float = 0


class OpenPulls:
    def __init__(self, api: SiteApi, rest: Rest, remote: Remote, base_branch: str, grace_s: float) -> None:
        self._api = api
        self._rest = rest
        self._remote = remote
        self._base_branch = base_branch
        self._grace_s = grace_s
        self._heads: dict[int, _Head] = {}
        self._rules: MergeRules | None = None

    async def rules(self) -> MergeRules:
        self._rules = rules = self._rules or await self._api.rules(self._base_branch)
        return rules

    def forget_rules(self) -> None:
        """They seldom change, so polls do not read them each time."""
        self._rules = None
        for head in self._heads.values():
            head.base = ""

    def forget(self, number: int) -> None:
        self._heads.pop(number, None)

    def note_refusal(self, number: int, refusal: MergeHold, first_pause_s: float) -> MergeHold:
        """The site has said no for a reason that nothing showed. It is asked less and less often."""
        head = self._heads[number]
        head.refusals += 1
        if refusal.kind == "refused" and head.refusals == 1:
            refusal = MergeHold(kind="refused", text=f"{refusal.text} It is asked again soon.", may_pass=True)
        head.refusal = refusal
        head.refused_until = time.monotonic() + backoff(head.refusals, first_pause_s, LONGEST_REFUSAL_S)
        if refusal.kind == "behind":
            head.refused_until = float("inf")
        return refusal

    async def read(self, pull: Pull, branch: str, commit: str) -> Offer:
        if pull.number not in self._heads or self._heads[pull.number].commit != commit:
            self._heads[pull.number] = _Head(commit)
        head, rules = self._heads[pull.number], await self.rules()
        try:
            checks = await self._api.checks(pull, commit)
            state, hold = await self._judge(pull, head, checks, rules)
        except PeerError as error:
            if error.peer_status != 403:
                raise
            checks, state, hold = [], "pending", MergeHold(kind="needs_person", text=error.detail)
        objections = await self._api.objections(pull)
        if state in ("passed", "none") and not objections:
            hold = await self._api.hold(pull, commit) or await self._other_hold(head, rules)
        return Offer(
            branch=branch,
            head=commit,
            state="open",
            number=pull.number,
            url=pull.url,
            checks=state,
            failed_checks=verdicts.failures(checks, await self._logs(head, checks)),
            requested_changes=objections,
            hold=hold,
        )

    async def _judge(
        self, pull: Pull, head: _Head, checks: Sequence[Check], rules: MergeRules
    ) -> tuple[ChecksState, MergeHold | None]:
        is_decided = any(it.verdict not in ("passed", "skipped") for it in checks)
        missing = [] if is_decided else await self._missing(pull, head, checks, rules)
        return verdicts.verdict_on(checks, missing, fresh=time.monotonic() - head.seen_at < self._grace_s)

    async def _missing(self, pull: Pull, head: _Head, checks: Sequence[Check], rules: MergeRules) -> list[str]:
        history = self._remote.history
        if not head.base:
            base = await self._remote.base_tip(self._base_branch)
            head.workflows = await self._api.expected_workflows(pull, history, base, head.commit)
            head.base, head.has_ci = base, None
        required = rules.required_checks if self._api.sees_every_check() else ()
        if missing := verdicts.not_reported(checks, required, head.workflows):
            return missing
        if verdicts.any_ran(checks):
            return []
        if head.has_ci is None:
            head.has_ci = await self._api.expects_checks(pull, history, head.base, head.commit)
        return [f"the CI that {self._base_branch} has"] if head.has_ci else []

    async def _other_hold(self, head: _Head, rules: MergeRules) -> MergeHold | None:
        if not (rules.methods or rules.queue):
            return MergeHold(kind="needs_person", text="The repository allows none of squash, merge and rebase.")
        if rules.up_to_date and not rules.queue:
            base = await self._remote.base_tip(self._base_branch)
            if not await self._remote.history.contains(head.commit, base):
                return MergeHold(kind="behind", text=f"Its branch must be up to date with {self._base_branch}.")
        return head.refusal if time.monotonic() < head.refused_until else None

    async def _logs(self, head: _Head, checks: Sequence[Check]) -> dict[str, str]:
        """Each is fetched once. The coder is better off with no log than with no word of the failure."""
        for path in [it.log_path for it in checks if it.verdict == "failed" and it.log_path][:MOST_LOGS]:
            if path not in head.logs:
                try:
                    head.logs[path] = verdicts.telling_end(await self._rest.tail(path))
                except PeerError as error:
                    head.logs[path] = f"(It could not be read: {error.detail})"
        return head.logs
