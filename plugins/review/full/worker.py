"""A process that runs lenses until none is left. It reads a Batch from standard input, and is named by its argument."""

import importlib
import signal
import sys
import traceback
from datetime import UTC, datetime, time
from typing import Any

from protoagent.sdk import BadInput, one_line, utc_now, validate

from ..estate.snapshot import Snapshot
from ..findings import SECURITY
from ..lenses.catalog import LENSES
from ..lenses.envelope import drift_of, envelope
from ..lenses.job import Outcome
from ..lenses.model.notes import with_notes
from .cache import is_lasting, keep
from .payload import FullSecurityOptions
from .shared import SharedReads, SharingProject
from .tasks import PROGRESS, Batch, Task


def review(task: Task, shared: SharedReads) -> dict[str, Any]:
    lens = LENSES[task.lens]
    shape, module = (
        (FullSecurityOptions, ".checks.analyser")
        if task.lens == SECURITY
        else (lens.options, f"..lenses.{lens.module}")
    )
    options = validate(shape, task.payload, "The payload")
    assert options.as_of
    project = SharingProject(shared, options, datetime.combine(options.as_of, time(), UTC))
    analysis = importlib.import_module(module, __package__).analyse(project, options)
    analysis = with_notes(analysis, task.notes, lens.slug, project)
    result = envelope(lens, project, analysis, drift_of(lens, project, analysis), {})
    for repeated in ("eol_runtimes", "is_outermost", "referrals", "not_looked_for"):
        result["inputs_declared"].pop(repeated, None)
    return result


def _outcome(task: Task, shared: SharedReads) -> Outcome:
    try:
        return Outcome(envelope=review(task, shared))
    except BadInput as error:
        return Outcome(refusal=error.detail, code=error.code)
    except Exception as error:  # noqa: BLE001 - one project's odd file must not cost the others their review.
        traceback.print_exc()
        return Outcome(refusal=f"{task.lens} raised {type(error).__name__}.", code="lens_failed")


def main() -> None:
    batch = Batch.model_validate_json(sys.stdin.buffer.read())
    shared = SharedReads(Snapshot(batch.snapshot, batch.pinned), utc_now())
    for place, (number, task) in enumerate(batch.tasks.items(), start=1):
        try:
            with batch.claim(number).open("x") as claim:
                claim.write(sys.argv[1])
        except FileExistsError:
            continue
        # With no handler the alarm ends the process, even in the middle of a regular expression.
        signal.setitimer(signal.ITIMER_REAL, batch.timeout_s)
        outcome = _outcome(task, shared)
        signal.setitimer(signal.ITIMER_REAL, 0)
        batch.outcome(number).write_text(outcome.model_dump_json(), encoding="utf-8")
        if not outcome.refusal and is_lasting(outcome.envelope["unchecked"]):
            keep(task.kept_at, outcome)
        what = f"{LENSES[task.lens].title} of {one_line(task.payload['project_path'])}"
        print(f"{PROGRESS}{place}/{len(batch.tasks)} {what}: {'failed' if outcome.refusal else 'done'}", flush=True)


if __name__ == "__main__":
    main()
