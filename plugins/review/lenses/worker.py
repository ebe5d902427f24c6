"""The process in which one lens runs. It reads a LensJob from standard input and writes an Outcome to a file."""

import importlib
import sys
from datetime import UTC, datetime, time
from typing import Any

from protoagent.sdk import BadInput, utc_now, validate

from ..estate.snapshot import Snapshot
from ..findings import REFERRALS, SECURITY
from .artifacts import write_artifacts
from .catalog import LENSES
from .envelope import drift_of, envelope
from .job import LensJob, Outcome
from .model.notes import with_notes
from .project import Project


def review(job: LensJob) -> dict[str, Any]:
    lens = LENSES[SECURITY if job.lens == REFERRALS else job.lens]
    options = validate(lens.options, job.payload, "The payload")
    now = datetime.combine(options.as_of, time(), UTC) if options.as_of else utc_now().replace(microsecond=0)
    project = Project(Snapshot(job.snapshot, job.pinned), options, now)
    if job.lens == REFERRALS:
        find = importlib.import_module(".security.referrals", __package__).find_referrals
        return dict(find(project, options).model_dump())
    analysis = importlib.import_module(f".{lens.module}", __package__).analyse(project, options)
    analysis = with_notes(analysis, job.notes, lens.slug, project)
    drift = drift_of(lens, project, analysis)
    return envelope(lens, project, analysis, drift, write_artifacts(job.folder, lens, project, analysis, drift))


def main() -> None:
    job = LensJob.model_validate_json(sys.stdin.buffer.read())
    try:
        outcome = Outcome(envelope=review(job))
    except BadInput as error:
        outcome = Outcome(refusal=error.detail, code=error.code)
    job.outcome.write_text(outcome.model_dump_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
