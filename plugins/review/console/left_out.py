"""What a cap kept out of a review."""

from collections import Counter
from collections.abc import Iterator

from protoagent.sdk import counted

from ..full.ranking import MAX_FOLLOW_UPS
from ..lenses.project import OVER_BUDGET
from ..reports.cover import LENS_NAMES, Line
from ..reports.stored import StoredReview
from ..result import LensRow, Result
from ..stages.fan_out import CHILD_CAP, COST_CEILING, PROJECT_CAP
from ..stages.follow_ups import PER_PROJECT


def left_out(stored: StoredReview) -> list[Line]:
    return [*_lens_runs(stored.result), *_folders(stored.result), *_files(stored), *_follow_ups(stored)]


def _lens_runs(result: Result) -> Iterator[Line]:
    by_cause: dict[str, list[str]] = {}
    for project in result.projects:
        for row in project.lenses:
            if cause := _cause(result, row):
                whole = row.reason == PROJECT_CAP
                by_cause.setdefault(cause, []).append(project.path + f" ({LENS_NAMES[row.lens]})" * (not whole))
    yield from (Line(cause, list(dict.fromkeys(names))) for cause, names in by_cause.items())
    if refused := [it.lens for it in result.fan_out.lenses_refused]:
        yield Line("These lenses did not run, as the flow may not start them:", refused)
    if result.flow == "full-review" and result.budget.ceiling_hit:
        yield Line(f"The model read no more once {result.budget.max_cost_usd:g} USD was spent.")


def _cause(result: Result, row: LensRow) -> str:
    if row.lens_status == "expired":
        return "These lens runs were stopped at their time limit:"
    if row.lens_status == "refused":
        return f"These lens runs were refused ({(row.reason or '').replace('_', ' ')}):"
    if row.reason == PROJECT_CAP:
        return f"The cap of {counted(result.selection.project_cap or 0, 'project')} left these unreviewed:"
    if row.reason == CHILD_CAP:
        return f"The cap of {counted(result.fan_out.child_cap or 0, 'lens run')} left these out:"
    if row.reason == COST_CEILING:
        return f"The ceiling of {result.budget.max_cost_usd:g} USD left these lens runs out:"
    return ""


def _folders(result: Result) -> Iterator[Line]:
    walk = result.discovery
    if walk.dirs_truncated_at_cap:
        words = f"The search for projects stopped {counted(walk.depth_cap, 'level')} down, at:"
        yield Line(words, walk.dirs_truncated_at_cap)
    if walk.include_paths_missing:
        yield Line("These folders were named as projects, and are not there:", walk.include_paths_missing)


def _files(stored: StoredReview) -> Iterator[Line]:
    result = stored.result
    if result.flow == "full-review" and not {"depth", "lens_options"} & result.inputs_declared.keys():
        return  # It opened every file, and has too many lens results to read for nothing.
    if cut := [
        f"{project.path} ({LENS_NAMES[row.lens]})"
        for project in result.projects
        for row in project.lenses
        if row.unchecked and any(OVER_BUDGET in it for it in stored.of_lens(row).unchecked)
    ]:
        yield Line(f"At {result.selection.depth} depth, not every file was opened in:", cut)


def _follow_ups(stored: StoredReview) -> Iterator[Line]:
    result = stored.result
    if result.flow == "full-review":
        if len(result.follow_ups) == MAX_FOLLOW_UPS:
            yield Line(f"Only the first {MAX_FOLLOW_UPS} follow-ups were proposed. Every finding is still listed.")
        return
    found = Counter(it.project for it in stored.findings if not it.referral)
    proposed = Counter(it.project for it in result.follow_ups if it.finding_id)
    if over := [f"{path} ({number:,})" for path, number in (found - proposed).items()]:
        yield Line(f"A project gets at most {PER_PROJECT} follow-ups, so some findings have none, in:", over)
