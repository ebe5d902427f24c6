"""What a person asks of reviews in a daemon. Both tools may publish and file, so no model is given them."""

import asyncio
from pathlib import Path
from typing import Any

from pydantic import Field

from protoagent.sdk import Arguments, BadInput, Conflict, Model, NotFound, Text, Word, merge, omitted_if_empty

from ..flows.api import Execution, Flow, Flows, History, JsonObject
from .delivery.boards import board_mismatch
from .delivery.channels import DeliveryChannels
from .delivery.config import clone_config, config_or_fault
from .delivery.wording import filing_failure, filing_summary, publication_failure, publication_line
from .estate.repository import identity
from .estate.snapshot import is_url
from .full.payload import read_table
from .lenses.options import naming
from .lenses.security.osv.sources import check_readable
from .presentation import PRESETS, source_of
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
    git_clone_config: JsonObject = Field(
        {}, description="Merged over the review's own. The tracker is the one tried last."
    )
    allow_other_repo: bool = Field(False, description="File on a board even if it builds another repository.")


class StartedReview(Model):
    execution_id: str
    warnings: list[str] = omitted_if_empty(default_factory=list)


class Delivered(Receipts):
    sent: str
    """What this call published and filed. Empty if that is nothing."""
    warnings: list[str] = omitted_if_empty(default_factory=list)
    """Each step that had nothing to send."""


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
        flow = flow.model_copy(update={"config": _config(flow.config, args.git_clone_config)})
        run = await self._history.start(flow, payload, label=args.label, key=args.key)
        mismatch = await board_mismatch(self._channels, clone_config(flow.config).follow_up_filing, source_of(run))
        warning = f"{mismatch} Nothing is filed until you approve it."
        return StartedReview(execution_id=run.id, warnings=[warning] if mismatch else [])

    async def deliver_review(self, args: DeliverReview) -> Delivered:
        """Publish a finished review's report, and file its approved follow-ups, each once in each tracker."""
        from .delivery.again import deliver_again  # A daemon that sends nothing does not load the forges.

        run, said = await self._finished(args.execution_id), list[str]()
        config = _config(last_config_of(run), args.git_clone_config)
        wanted = clone_config(config)
        publishing, filing = wanted.report_publication.enabled, wanted.follow_up_filing.enabled
        if not (publishing or filing):
            raise BadInput("There is nothing to do; choose to publish the report, to file the follow-ups, or both.")
        if not args.allow_other_repo and (
            mismatch := await board_mismatch(self._channels, wanted.follow_up_filing, source_of(run))
        ):
            raise Conflict(f"{mismatch} Choose another board, or allow another repository.", code="other_repo")
        async with self._delivering:
            result = await deliver_again(run, await self._history.folder(run.id), config, self._channels, said.append)
            await self._history.revise(run.id, result, said)
        done = Receipts.model_validate(result)
        unpublished = publication_failure(done.report_publication) if publishing else ""
        unfiled = filing_failure(done.follow_up_filing) if filing else ""
        steps: list[tuple[str, bool]] = []
        if publishing and (report := done.report_publication):
            steps.append((publication_line(report), report.outcome == "published"))
        if filing and (receipt := done.follow_up_filing):
            steps.append((filing_summary(receipt), bool(receipt.filed)))
        sent = " ".join(line for line, has_sent in reversed(steps) if has_sent)  # A pull request's URL comes last.
        if unpublished or unfiled:
            raise Conflict(" ".join(filter(None, [unpublished, unfiled, *said[-1:], sent])), code="not_delivered")
        return Delivered(**dict(done), sent=sent, warnings=[line for line, has_sent in steps if not has_sent])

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


def last_config_of(run: Execution) -> dict[str, Any]:
    """The config that it started with, and the tracker that was tried last, so that a retry files nowhere new."""
    assert run.definition
    config, filed = run.definition.config, Receipts.model_validate(run.result or {}).follow_up_filing
    if not (run.result and filed and filed.project):
        return config
    if filed.tracker == "board":
        return _config(config, {"follow_up_filing": {"tracker": f"board:{filed.project}", "project_id": ""}})
    first = config_or_fault(config)[0].follow_up_filing.project_id or run.result["git"]["remote"] or ""
    moved = {} if f"/{identity(first)}".lower().endswith(f"/{filed.project}") else {"project_id": filed.project}
    return _config(config, {"follow_up_filing": {"tracker": "forge", **moved}})


def _config(config: dict[str, Any], git_clone_config: dict[str, Any]) -> dict[str, Any]:
    return merge(config, {"git_clone_config": git_clone_config})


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
