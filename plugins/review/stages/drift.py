"""What changed since an earlier review. Only a lens that ran again, and said so, resolves a finding."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from protoagent.sdk import BadInput, Model, parse_json, validate

from ..estate.repository import identity
from ..estate.snapshot import is_url
from ..findings import SEVERITIES, Finding, LensReport
from ..lenses.drift import Drift as LensDrift
from ..lenses.options import Previous
from ..result import DRIFT_STATES, WHOLE_RESULT, Drift, DriftRow, DriftState, FollowUp, GitFacts, ProjectRow, Result
from .fan_out import Planned

M = TypeVar("M", bound=BaseModel)

MAX_FILE_BYTES = 100 * 1024 * 1024


class _Earlier(Model):
    """What drift needs of an earlier result.json."""

    schema_id: str = Field(alias="schema")
    run_at: str
    git: GitFacts
    projects: list[ProjectRow]
    follow_ups: list[FollowUp]
    flow: str = ""
    omitted: dict[str, int] = {}


class Baseline(Model):
    run_at: str
    git: GitFacts
    follow_ups: list[FollowUp]
    envelopes: dict[str, dict[str, Previous]]
    """By project, then by lens."""

    def is_of(self, remote: str | None) -> bool:
        """A folder may have moved, so only two URLs can show that the repositories differ."""
        return len({identity(it) for it in (remote, self.git.remote) if it and is_url(it)}) < 2

    def payload_for(self, call: Planned, remote: str | None) -> dict[str, Any]:
        envelope = self.envelopes.get(call.project, {}).get(call.lens) if self.is_of(remote) else None
        return {"previous_result": envelope.model_dump(mode="json", by_alias=True)} if envelope else {}


def read_baseline(given: str) -> Baseline:
    path = Path(given).expanduser()
    path = path / "result.json" if path.is_dir() else path
    earlier = _read(path, _Earlier, "give the folder of an earlier review, or its result.json")
    if earlier.omitted.get("projects") and earlier.flow == "full-review":  # Even reviewed projects may not have fitted.
        earlier = _read(path.parent / WHOLE_RESULT, _Earlier, "keep the earlier review's evidence folder beside it")
    if earlier.schema_id != Result.model_fields["schema_id"].default:
        raise BadInput(f"{path} is not the result of a portfolio review.", code="bad_previous")
    envelopes: dict[str, dict[str, Previous]] = {}
    for project in earlier.projects:
        for row in project.lenses:
            if row.lens_status == "ran" and row.result_artifact:
                file = path.parent / row.result_artifact
                if not file.resolve().is_relative_to(path.parent.resolve()):
                    raise BadInput(f"{path} names evidence outside its folder.", code="bad_previous")
                envelope = _read(file, Previous, "keep the earlier review's evidence folder beside its result.json")
                envelopes.setdefault(project.path, {})[row.lens] = envelope
    return Baseline(run_at=earlier.run_at, git=earlier.git, follow_ups=earlier.follow_ups, envelopes=envelopes)


def _read(path: Path, shape: type[M], mend: str) -> M:
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            cause = "is larger than the limit of 100 MiB" if path.is_file() else "is not a file"
            raise BadInput(f"{path} {cause}; {mend}.", code="bad_previous")
        return validate(shape, parse_json(path.read_bytes(), str(path)), f"{path} is not a review's result")
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror}); {mend}.", code="bad_previous") from None


def compare(
    baseline: Baseline, remote: str | None, calls: Sequence[Planned], reports: Mapping[tuple[str, str], LensReport]
) -> Drift:
    same = baseline.is_of(remote)
    rows: dict[DriftState, list[DriftRow]] = {state: [] for state in DRIFT_STATES}
    follow_ups = {(it.project, it.finding_id): it for it in baseline.follow_ups}
    for state, project, lens, finding, reason in _changes(baseline, calls, reports) if same else ():
        row = DriftRow(
            project=project, lens=lens, reason=reason, **finding.model_dump(include=set(DriftRow.model_fields))
        )
        if earlier := follow_ups.get((project, finding.id)):
            row.follow_up_id, row.filed_issue = earlier.id, earlier.filed_issue
        rows[state].append(row)
    ordered = {state: sorted(found, key=lambda it: SEVERITIES.index(it.severity)) for state, found in rows.items()}
    return Drift.model_validate(
        {
            "baseline": {"run_at": baseline.run_at, "commit": baseline.git.commit},
            "baseline_mismatch": not same,
            "counts": {state: len(found) for state, found in rows.items()},
        }
        | ordered
    )


def _changes(
    baseline: Baseline, calls: Sequence[Planned], reports: Mapping[tuple[str, str], LensReport]
) -> Iterator[tuple[DriftState, str, str, Finding, str | None]]:
    earlier = {(project, lens): it for project, lenses in baseline.envelopes.items() for lens, it in lenses.items()}
    explained = {(call.project, call.lens): _explained(call) for call in calls}
    for pair in dict.fromkeys([*reports, *earlier]):
        before = {it.id: it for it in earlier[pair].findings} if pair in earlier else {}
        now = {it.id: it for it in reports[pair].findings} if pair in reports else {}
        unseen: DriftState = "new" if pair in earlier else "first_checked"
        yield from (("persisting" if it.id in before else unseen, *pair, it, None) for it in now.values())
        for gone in (it for it in before.values() if it.id not in now):
            if pair not in reports:
                yield "not_rechecked", *pair, gone, "the lens did not run on this project"
            elif reason := explained[pair].get(gone.id):
                yield "resolved", *pair, gone, reason
            else:
                yield "not_rechecked", *pair, gone, "the lens did not look there"


def _explained(call: Planned) -> dict[str, str]:
    with suppress(ValidationError):
        told = LensDrift.model_validate(((call.child and call.child.result) or {}).get("drift"))
        return {it.id: it.reason for it in told.resolved}
    return {}
