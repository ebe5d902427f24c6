"""Publishing and filing for a review that has ended: after a failure, or because it was started without them."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...flows.api import Execution
from ..lenses.options import named_in, repository_of
from ..receipts import FilingReceipt
from ..reports.evidence import write_findings, write_result
from ..reports.stored import StoredReview
from .channels import DeliveryChannels
from .config import clone_config
from .finished import FinishedReview
from .outcome import with_issues, with_receipts
from .steps import Steps


async def deliver_again(
    run: Execution, folder: Path, config: dict[str, Any], channels: DeliveryChannels, progress: Callable[[str], None]
) -> dict[str, Any]:
    """Gives the new result. A step that `config` leaves off keeps its receipt."""
    stored, wanted = StoredReview(folder), clone_config(config)
    review = await asyncio.to_thread(_from_files, run, stored, config, progress)
    steps, result = Steps(review, config, channels), stored.result
    published = await steps.publish() if wanted.report_publication.enabled else result.report_publication
    filing = result.follow_up_filing or FilingReceipt()
    if wanted.follow_up_filing.enabled:
        now = await steps.file()
        # A step that broke has no rows, and what was filed before is still filed.
        filing = now if now.rows else filing.model_copy(update={"outcome": now.outcome, "reason": now.reason})
    result = result.model_copy(update={"follow_ups": with_issues(result.follow_ups, filing)})
    await asyncio.to_thread(write_findings, folder, stored.findings, result.follow_ups)
    return await asyncio.to_thread(write_result, folder, with_receipts(result, published, filing))


def _from_files(
    run: Execution, stored: StoredReview, config: dict[str, Any], progress: Callable[[str], None]
) -> FinishedReview:
    named = named_in(run.payload)
    pinned, question = stored.pinned(repository_of(named, config)[0]), stored.follow_up_question
    return FinishedReview(run.id, stored.folder, named, pinned, stored.findings, question, progress, is_repeat=True)
