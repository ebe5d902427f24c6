"""What a person asks of reviews in a daemon. Both tools may publish and file, so no model is given them."""

import asyncio
from pathlib import Path
from typing import Any

from pydantic import Field

from protoagent.sdk import Arguments, BadInput, Conflict, Model, NotFound, Text, Word, merge

from ..flows.api import Execution, Flow, Flows, History, JsonObject
from .delivery.channels import DeliveryChannels
from .delivery.config import clone_config
from .delivery.wording import filing_failure, publication_failure
from .estate.snapshot import is_url
from .full.payload import read_table
from .lenses.options import naming
from .lenses.security.osv.sources import check_readable
from .presentation import PRESETS
from .receipts import Receipts


class StartReview(Arguments):
    flow: Word = Field("portfolio-review", description="portfolio-review, full-review, or a variant of either.")
    repository: Word = Field("", description="An absolute path, or a URL. Default: the flow's own.")
    payload: JsonObject = {}
    more_payload: JsonObject = Field({}, description="It is merged over the payload.")
    previous: Word = Field("", description="The execution id of an earlier review, to report drift.")
    eol_table: Text = Field("", description="For a full review, the file of a table in place of the built-in one.")
    git_clone_config: JsonObject = Field({}, description="For this review only, merged over the flow's.")
    label: Word = ""
    key: Word = Field("", description="The same key gives the same execution.")


class DeliverReview(Arguments):
    execution_id: Word
    git_clone_config: JsonObject = Field({}, description="Merged over the one that the review started with.")


class StartedReview(Model):
    execution_id: str


class ReviewTools:
    def __init__(self, flows: Flows, history: History, channels: DeliveryChannels) -> None:
        self._flows = flows
        self._history = history
        self._channels = channels
        self._delivering = asyncio.Lock()

    async def start_review(self, args: StartReview) -> StartedReview:
        """Start a review, with publication and filing of its own if they are given."""
        flow = await self._flows.get(args.flow)
        if flow.preset not in PRESETS:
            raise BadInput(f"{flow.slug} is not a review.")
        payload = await asyncio.to_thread(_payload, args, flow)
        if args.previous:
            if payload.get("previous_result"):
                raise BadInput("A review is compared with one earlier review; give that review or a folder, not both.")
            payload["previous_result"] = str(await self._history.folder((await self._finished(args.previous)).id))
        flow = flow.model_copy(update={"config": _config(flow, args.git_clone_config)})
        return StartedReview(execution_id=(await self._history.start(flow, payload, label=args.label, key=args.key)).id)

    async def deliver_review(self, args: DeliverReview) -> Receipts:
        """Publish a finished review's report, and file its approved follow-ups that have no issue yet."""
        from .delivery.again import deliver_again  # A daemon that sends nothing does not load the forges.

        run, said = await self._finished(args.execution_id), list[str]()
        assert run.definition
        config = _config(run.definition, args.git_clone_config)
        wanted = clone_config(config)
        publishing, filing = wanted.report_publication.enabled, wanted.follow_up_filing.enabled
        if not (publishing or filing):
            raise BadInput("There is nothing to do; choose to publish the report, to file the follow-ups, or both.")
        async with self._delivering:
            result = await deliver_again(run, await self._history.folder(run.id), config, self._channels, said.append)
            await self._history.revise(run.id, result, said)
        done = Receipts.model_validate(result)
        unpublished = publication_failure(done.report_publication) if publishing else ""
        unfiled = filing_failure(done.follow_up_filing) if filing else ""
        if unpublished or unfiled:
            raise Conflict(" ".join(filter(None, [unpublished, unfiled, *said[-1:]])), code="not_delivered")
        return done

    async def _finished(self, execution_id: str) -> Execution:
        run = await review_run(self._history, execution_id)
        if run.result is None:
            raise Conflict(f"Review {run.id} has not finished, so it has no report.", code="review_unfinished")
        return run


async def review_run(history: History, execution_id: str) -> Execution:
    run = await history.get(execution_id)
    if not (run.definition and run.definition.preset in PRESETS):
        raise NotFound(f"Execution {run.id} is not a review.", code="not_a_review")
    return run


def _config(flow: Flow, git_clone_config: dict[str, Any]) -> dict[str, Any]:
    return merge(flow.config, {"git_clone_config": git_clone_config})


def _payload(args: StartReview, flow: Flow) -> dict[str, Any]:
    """What is mistyped is refused now, while the form is still open."""
    payload = merge(args.payload, args.more_payload)
    if args.repository:
        folder = Path(args.repository).expanduser()
        if not (is_url(args.repository) or (folder.is_absolute() and folder.is_dir())):
            raise BadInput(
                f"{args.repository} is not a URL, nor the absolute path of a folder on the daemon's machine."
            )
        payload |= naming(args.repository)
    if args.eol_table:
        if flow.preset != "full-review":
            raise BadInput("Only a full review takes an end-of-life table from a file.")
        payload |= read_table(Path(args.eol_table).expanduser()).as_knobs()
    if osv := str(payload.get("osv") or ""):
        check_readable(osv, "The source of advisories")
    return payload
