"""Writing a review's files."""

import shutil
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from protoagent.sdk import replace_file

from ..result import WHOLE_RESULT, Artifacts, FollowUp, Result
from .fitting import encoded, fit
from .html_report import html_report
from .report import portfolio_report, projects_register
from .review import ProjectFinding, Review


def files_in_the_way(folder: Path) -> list[Path]:
    """The files that a review would replace there, and that no earlier review wrote."""
    names = Artifacts()
    # The report is written first, so it vouches for the evidence of a review that was cut short.
    others = [] if (folder / names.report).exists() else [folder / it for it in names.model_dump().values()]
    result = folder / "result.json"
    is_foreign = result.is_file() and Result.model_fields["schema_id"].default.encode() not in result.read_bytes()
    return [result] * is_foreign + [it for it in others if it.exists()]


def write_evidence(folder: Path, review: Review) -> None:
    names = Artifacts()
    rows = {(project.path, row.lens): row for project in review.found.projects for row in project.lenses}
    audit = [{"project": it.project, "label": it.label, **dict(rows[it.project, it.lens])} for it in review.calls]
    files: dict[str, bytes] = {
        names.report: portfolio_report(review).encode(),
        names.html_report: html_report(review).encode(),
        names.register_: projects_register(review).encode(),
        names.inventory: _json({"version": 1, **dict(review.survey.inventory)}),
        names.questions: _json({"version": 1, "questions": [review.choice.question, review.follow_up_question]}),
        names.children: _json({"version": 1, "children": audit}),
    }
    for call in review.calls:
        if call.child and (path := rows[call.project, call.lens].result_artifact):
            files[path] = _json(call.child.result)
    for stale in (folder / "evidence" / "projects").glob("*/*/result.json"):  # An earlier review's, in this folder.
        shutil.rmtree(stale.parent)
    for name, data in files.items():
        replace_file(folder / name, data, mode=0o644)
    write_findings(folder, review.findings(), review.follow_ups)


def write_findings(folder: Path, findings: list[ProjectFinding], follow_ups: list[FollowUp]) -> None:
    data = _json({"version": 1, "findings": findings, "follow_ups": follow_ups})
    replace_file(folder / Artifacts().findings, data, mode=0o644)


def write_result(folder: Path, result: Result) -> dict[str, Any]:
    whole = result.model_dump(mode="json")
    fitted = fit(whole)
    if fitted != whole:
        replace_file(folder / WHOLE_RESULT, encoded(whole), mode=0o644)
    else:
        (folder / WHOLE_RESULT).unlink(missing_ok=True)
    replace_file(folder / "result.json", encoded(fitted), mode=0o644)
    return fitted


def _json(value: Any) -> bytes:
    return to_json(value, indent=1) + b"\n"
