"""The end of a review: its result is on disk before anything is sent, and is written again with the receipts."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from protoagent.sdk import BadInput

from ...flows.api import Run
from ..receipts import FilingReceipt, PublicationReceipt
from ..reports.evidence import write_evidence, write_result
from ..reports.review import Review
from ..result import Runner
from .config import clone_config
from .finished import FinishedReview
from .log import write_log
from .outcome import with_issues, with_receipts

if TYPE_CHECKING:
    from .channels import DeliveryChannels


async def deliver(run: Run, review: Review, channels: "DeliveryChannels | None") -> dict[str, Any]:
    """Gives the result. With no `channels`, they are those of this instance with no daemon."""
    published, filing = await _receipts(run, review, channels)
    if filing.filed or filing.already_filed:
        review = replace(review, follow_ups=with_issues(review.follow_ups, filing))
        await asyncio.to_thread(write_evidence, run.folder, review)
    result = with_receipts(review.result(_runner(run)), published, filing)
    return await asyncio.to_thread(write_result, run.folder, result)


async def _receipts(
    run: Run, review: Review, channels: "DeliveryChannels | None"
) -> tuple[PublicationReceipt | None, FilingReceipt]:
    try:
        config = clone_config(run.config)
    except BadInput as error:  # It was triggered under other rules.
        await write_log(run.folder, error.detail)
        return PublicationReceipt(outcome="failed", reason="invalid_configuration"), FilingReceipt()
    publishing, filing = config.report_publication.enabled, config.follow_up_filing.enabled
    if not publishing:
        await write_log(run.folder, "")
    if not (publishing or filing):
        return None, FilingReceipt()

    from .steps import Steps  # A review that sends nothing does not load the forges.

    await asyncio.to_thread(write_result, run.folder, review.result(_runner(run)))
    pinned, question = review.survey.pinned, review.follow_up_question
    finished = FinishedReview(run.id, run.folder, review.payload, pinned, review.findings(), question, run.progress)
    steps = Steps(finished, run.config, channels)
    return (
        await run.step("publish the report", steps.publish, PublicationReceipt) if publishing else None,
        await run.step("file the follow-ups", steps.file, FilingReceipt) if filing else FilingReceipt(),
    )


def _runner(run: Run) -> Runner:
    return Runner(kind="protoagent", id=run.id)
