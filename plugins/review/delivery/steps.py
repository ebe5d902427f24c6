"""Publication and filing as steps of a review. Whatever goes wrong in one ends in its receipt."""

import asyncio
import logging
from contextlib import nullcontext
from typing import Any

from ..estate.repository import Reviewed, identity
from ..lenses.options import repository_of
from ..receipts import FilingReceipt, PublicationReceipt
from .channels import DeliveryChannels, without_daemon
from .clone import Unpublished
from .config import clone_config
from .filing import file_follow_ups
from .finished import FinishedReview
from .log import write_log
from .publication import publish

log = logging.getLogger(__name__)

LONGEST_S = 1800


class Steps:
    def __init__(self, review: FinishedReview, config: dict[str, Any], channels: DeliveryChannels | None) -> None:
        self._review, self._config = review, clone_config(config)
        self._channels = (lambda: nullcontext(channels)) if channels else without_daemon
        named = review.named.target_repo_path or review.named.repository_url
        ambiguous = not named and len({identity(it.url) for it in self._config.repositories}) > 1
        self._reviewed = Reviewed(review.pinned, ambiguous, repository_of(review.named, config)[1])

    async def publish(self) -> PublicationReceipt:
        review, wanted = self._review, self._config.report_publication
        receipt = PublicationReceipt(outcome="failed", branch=wanted.report_branch, document=wanted.destination_path)
        try:
            async with asyncio.timeout(LONGEST_S), self._channels() as channels:
                receipt = await publish(channels, self._config, self._reviewed, review)
            said = receipt.pull_request_url or "The base branch has this report."
        except Unpublished as error:
            receipt.reason, said = error.reason, str(error)
        except Exception as error:
            log.exception("Publishing the report of %s broke.", review.id)
            receipt.reason, said = "checkout_unavailable", repr(error)
        if receipt.outcome == "failed":
            review.progress(f"The report was not published: {said}")
        await write_log(
            review.folder, f"{receipt.document} on {receipt.branch}: {receipt.reason or receipt.outcome}\n{said}"
        )
        return receipt

    async def file(self) -> FilingReceipt:
        wanted = self._config.follow_up_filing
        try:
            async with asyncio.timeout(LONGEST_S), self._channels() as channels:
                return await file_follow_ups(self._review, channels, wanted, self._reviewed)
        except Exception as error:
            log.exception("Filing the follow-ups of %s broke.", self._review.id)
            self._review.progress(f"Filing stopped: {error!r}")
            return FilingReceipt(outcome="failed", reason="tracker_unavailable")
