"""Offering the report as a pull request: one file, on one stable branch, and nothing when it is unchanged."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import ProtoagentError

from ...forges.api import Forge
from ..estate.repository import Reviewed
from ..markdown import code
from ..receipts import PublicationReceipt
from .channels import DeliveryChannels
from .clone import USUAL_DEFAULTS, Clone, Unpublished, failing_as
from .config import CloneConfig, ReportPublication
from .finished import FinishedReview
from .ledger import DeliveryLedger, Offered, held_ledger

TEAM_BRANCHES = "feat/"


async def publish(
    channels: DeliveryChannels, config: CloneConfig, reviewed: Reviewed, review: FinishedReview
) -> PublicationReceipt:
    """Raises `Unpublished`."""
    wanted = config.report_publication
    source = (review.folder / wanted.source_path).absolute()
    if not config.create_pull_request:
        raise Unpublished("pull_request_disabled", "create_pull_request is off, and a direct commit is never made.")
    if reviewed.ambiguous:
        raise Unpublished("repository_ambiguous", "The flow lists several repositories; name one in the payload.")
    if not reviewed.url:
        raise Unpublished("repository_missing", "The reviewed folder has no origin with a URL.")
    if not (source.is_file() and source.stat().st_size):
        raise Unpublished("report_missing", f"The review wrote no {wanted.source_path}.")
    with failing_as("checkout_unavailable"), tempfile.TemporaryDirectory(prefix="protoagent-report-") as scratch:
        clone = await Clone.create(Path(scratch), channels.forges, reviewed)
        forge = await clone.forge(await _base_branch(clone, reviewed, wanted.report_branch))
        async with held_ledger(channels.ledgers, reviewed.identity) as ledger:
            return await _Publisher(clone, forge, ledger, wanted, review).publish(await clone.store(source))


async def _base_branch(clone: Clone, reviewed: Reviewed, branch: str) -> str:
    default = await clone.default_branch()
    base = reviewed.configured_branch or default
    if branch in (default, base, *USUAL_DEFAULTS):
        raise Unpublished("invalid_configuration", f"Publishing on {branch} would be a direct commit.")
    if branch.startswith(TEAM_BRANCHES):
        raise Unpublished("write_flow_conflict", f"Teams write to the branches under {TEAM_BRANCHES}; choose another.")
    return base


@dataclass
class _Publisher:
    clone: Clone
    forge: Forge
    ledger: DeliveryLedger
    wanted: ReportPublication
    review: FinishedReview

    @property
    def branch(self) -> str:
        return self.wanted.report_branch

    async def publish(self, blob: str) -> PublicationReceipt:
        clone, path = self.clone, self.wanted.destination_path
        base, tip = await clone.tip(self.forge.base_branch), await clone.tip(self.branch)
        if base is None:
            raise Unpublished("base_branch_unavailable", f"The forge has no branch {self.forge.base_branch}.")
        on_base, on_branch = await clone.holds(base, path, blob), await clone.holds(tip, path, blob)
        known = (await self.ledger.read()).offered.get(self.branch)
        by = known.run if known and known.head == tip else ""  # It is this run if a crash came after its push.
        if on_branch and known and known.head == tip and known.url:
            return self._receipt(known.url, published=by == self.review.id and not self.review.is_repeat)
        if on_base and (on_branch or tip is None):
            return self._receipt(None, published=False)

        with failing_as("pull_request_unavailable"):
            offer = await self.forge.inspect(self.branch, tip or "")
        is_open = offer is not None and offer.state == "open"
        if on_branch and offer:
            await self._remember(offer.head, offer.url, by)
            return self._receipt(offer.url, published=by == self.review.id)
        if on_base and not is_open:
            return self._receipt(None, published=False)

        # After a squash the branch's commits are not in the base, and building on them would conflict with it.
        merged = offer is not None and offer.state == "merged"
        parent = base if tip is None or merged or await clone.git.is_ancestor(tip, base) else tip
        pushed = on_branch and parent == tip
        return await self._offer(
            parent if pushed else await clone.commit(parent, path, blob, self.wanted.commit_message)
        )

    async def _offer(self, head: str) -> PublicationReceipt:
        title = self.wanted.commit_message.strip().splitlines()[0]
        body = (
            f"This changes one file, {code(self.wanted.destination_path)}: the report of a portfolio review.\n\n"
            "Later reviews update this pull request for as long as it is open."
        )
        await self._remember(head, "", self.review.id)
        try:
            offer = await self.forge.offer(self.branch, head, title, body)
        except ProtoagentError as error:
            try:
                landed = await self.clone.tip(self.branch) == head
            except Unpublished:
                landed = False
            raise Unpublished("pull_request_unavailable" if landed else "push_failed", error.detail) from None
        await self._remember(offer.head, offer.url, self.review.id)
        return self._receipt(offer.url, published=True)

    async def _remember(self, head: str, url: str, by: str) -> None:
        entry = Offered(head=head, url=url, run=by)
        await self.ledger.record(lambda stored: stored.offered.update({self.branch: entry}))

    def _receipt(self, url: str | None, *, published: bool) -> PublicationReceipt:
        return PublicationReceipt(
            outcome="published" if published else "unchanged",
            reason="" if published else "identical_document",
            branch=self.branch,
            document=self.wanted.destination_path,
            pull_request_url=url,
        )
