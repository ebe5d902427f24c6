"""Publication and filing as steps of a review. Whatever goes wrong in one ends in its receipt."""

import asyncio
import logging
from contextlib import nullcontext

from ...flows.api import Run
from ..lenses.options import repository_of
from ..review import Review
from .channels import DeliveryChannels, without_daemon
from .clone import Unpublished
from .config import CloneConfig
from .filing import file_follow_ups
from .log import write_log
from .publication import publish
from .receipts import FilingReceipt, PublicationReceipt
from .repository import Reviewed, identity

log = logging.getLogger(__name__)

LONGEST_S = 1800


class Steps:
    def __init__(self, run: Run, review: Review, config: CloneConfig, channels: DeliveryChannels | None) -> None:
        self._run, self._review, self._config = run, review, config
        self._channels = (lambda: nullcontext(channels)) if channels else without_daemon
        payload = review.payload
        listed = set() if payload.target_repo_path or payload.repository_url else {it.url for it in config.repositories}
        ambiguous = len(set(map(identity, listed))) > 1
        self._reviewed = Reviewed(review.survey.pinned, ambiguous, repository_of(payload, run.config)[1])

    async def publish(self) -> PublicationReceipt:
        run, wanted = self._run, self._config.report_publication
        receipt = PublicationReceipt(outcome="failed", branch=wanted.report_branch, document=wanted.destination_path)
        try:
            async with asyncio.timeout(LONGEST_S), self._channels() as channels:
                receipt = await publish(channels, self._config, self._reviewed, run.folder, run.id)
            said = receipt.pull_request_url or "The base branch has this report."
        except Unpublished as error:
            receipt.reason, said = error.reason, str(error)
        except Exception as error:
            log.exception("Publishing the report of %s broke.", run.id)
            receipt.reason, said = "checkout_unavailable", repr(error)
        if receipt.outcome == "failed":
            run.progress(f"The report was not published: {said}")
        await write_log(
            run.folder, f"{receipt.document} on {receipt.branch}: {receipt.reason or receipt.outcome}\n{said}"
        )
        return receipt

    async def file(self) -> FilingReceipt:
        wanted = self._config.follow_up_filing
        try:
            async with asyncio.timeout(LONGEST_S), self._channels() as channels:
                return await file_follow_ups(self._run, channels, wanted, self._reviewed, self._review)
        except Exception as error:
            log.exception("Filing the follow-ups of %s broke.", self._run.id)
            self._run.progress(f"Filing stopped: {error!r}")
            return FilingReceipt(outcome="failed", reason="tracker_unavailable")
