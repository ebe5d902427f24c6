"""What a review is called among the executions, and when one that has finished still needs a person."""

from typing import Any, get_args

from protoagent.sdk import BadInput, counted

from ..flows.api import Execution, Presentation, Trouble
from .delivery.wording import filing_failure, publication_failure
from .estate.snapshot import repository_name
from .lenses.options import named_in, repository_of
from .payload import PresetName
from .receipts import Receipts

PRESETS: tuple[PresetName, ...] = get_args(PresetName)


def source_of(run: Execution) -> str:
    """The folder or URL that it reviews."""
    try:
        return repository_of(named_in(run.payload), run.definition.config if run.definition else {})[0]
    except BadInput:
        return ""


def subject_of(run: Execution) -> str:
    return run.label or repository_name(source_of(run)) or run.flow


def trouble_in(result: dict[str, Any]) -> Trouble | None:
    found = [it for it in (undelivered(Receipts.model_validate(result)), _broken_lenses(result["rollup"])) if it]
    return Trouble(state=found[0].state, detail=" ".join(it.detail for it in found)) if found else None


def _broken_lenses(rollup: dict[str, Any]) -> Trouble | None:
    broken, started = rollup["children_failed"] + rollup["children_expired"], rollup["children_started"]
    detail = f"{broken} of {counted(started, 'lens run')} failed or ran out of time."
    return Trouble(state="Incomplete", detail=detail) if broken else None


def undelivered(receipts: Receipts) -> Trouble | None:
    filing = receipts.follow_up_filing
    unpublished, unfiled = publication_failure(receipts.report_publication), filing_failure(filing)
    if unpublished and unfiled:
        return Trouble(state="Not delivered", detail=f"{unpublished} {unfiled}")
    if unfiled:
        partly = filing and any(row.issue for row in filing.rows)
        return Trouble(state="Partly filed" if partly else "Not filed", detail=unfiled)
    return Trouble(state="Not published", detail=unpublished) if unpublished else None


PRESENTATION = Presentation("review", "start-review", lambda run: f"Review of {subject_of(run)}", trouble_in)
