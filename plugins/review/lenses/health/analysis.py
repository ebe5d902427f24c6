"""Every analyser over one project, the order of what they find, and the lens's own part of the result."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from ...findings import SEVERITIES, Check
from ..lens import Analysis
from ..options import Options
from ..project import Project
from .code import Code, Gap, HealthFinding, numbered
from .complexity import complexity_and_copies
from .dead_files import dead_files
from .dead_functions import dead_functions
from .dependencies import unused_dependencies
from .gathering import gather
from .imports import broken_imports
from .ownership import Ownership, one_author, ownership_of
from .patterns import pattern_faults
from .python_faults import python_faults
from .register import CATEGORIES, by_module, modules_of, ratio_of, register_of, register_page
from .sampling import BASIS
from .shape_of_tests import shape_of_tests

MAX_LISTED = 100

_ANALYSERS = (
    *(python_faults, pattern_faults, broken_imports, complexity_and_copies),
    *(dead_files, dead_functions, unused_dependencies, shape_of_tests),
)


def analyse(project: Project, _: Options) -> Analysis:
    code = gather(project)
    ownership = ownership_of(project.history, code) if project.has_full_history else None
    outcomes = [*(it for analyser in _ANALYSERS for it in analyser(code)), *one_author(code, ownership)]
    findings = _ranked(numbered(it for it in outcomes if isinstance(it, HealthFinding)))
    gaps = [*_gaps_of_the_whole(project, code), *(it for it in outcomes if isinstance(it, Gap))]
    unchecked = list(dict.fromkeys([*_unopened(project), *(it.reason for it in gaps)]))
    register = register_of(project, code, findings, gaps)
    return Analysis(
        findings=list(findings),
        fails=any(it.severity == "high" and it.category == "correctness" for it in findings),
        unchecked=unchecked,
        checked_nothing="" if code.opened else "no source file was opened",
        keys={
            "modules": modules_of(code, project.has_full_history),
            "register": {"items": register, "not_checkable": unchecked},
            "findings_summary": {
                "counts_by_severity": {level: sum(it.severity == level for it in findings) for level in SEVERITIES},
                "counts_by_lens": {name: sum(it.category == name for it in findings) for name in CATEGORIES},
                "referrals": [],
            },
            "coverage": _coverage(project, code),
            "test_to_source_ratio": ratio_of(code.own),
            "ownership": ownership,
        },
        checks=[_check(name, findings, gaps, bool(project.not_reviewed)) for name in CATEGORIES],
        tool_versions={name: _version(name) for name in ("lizard", "ruff")},
        summary=_summary(code, ownership),
        artifacts={"health-register.md": register_page(project, register)},
        not_rechecked=tuple(prefix for gap in gaps if gap.lapse for prefix in _id_prefixes(gap)),
    )


def _ranked(findings: Iterable[HealthFinding]) -> list[HealthFinding]:
    """Within a severity, faults come first and then hotspots: what is both hard to change and often changed."""

    def order(it: HealthFinding) -> tuple[int, bool, float, str]:
        return SEVERITIES.index(it.severity), it.category != "correctness", -it.weight * max(it.churn, 1), it.id

    return sorted(findings, key=order)


def _gaps_of_the_whole(project: Project, code: Code) -> Iterator[Gap]:
    if not code.own:
        yield Gap("correctness", "The project has no code of its own in a language that this lens reads.")
    elif not project.has_full_history:
        why = "the clone is shallow" if project.snapshot.pinned.has_history else "the folder has no git history"
        yield Gap("ownership", f"Churn and authorship were not measured in full: {why}.", lapse=True)


def _unopened(project: Project) -> list[str]:
    counts = Counter(it.reason for it in project.not_reviewed)
    return [f"{n} source {'file was' if n == 1 else 'files were'} {reason}." for reason, n in counts.items()]


def _id_prefixes(gap: Gap) -> list[str]:
    return [f"health:{gap.category}:{path}:" for path in gap.paths] or [f"health:{gap.category}:"]


def _coverage(project: Project, code: Code) -> dict[str, Any]:
    total = len(code.own) + len(code.unsearched)
    return {
        "files_total": total,
        "files_opened": len(code.opened),
        "pct_opened": round(100 * len(code.opened) / total, 1) if total else None,
        "files_searched": len(code.texts),
        "plan_completed": not project.not_reviewed,
        "sampling": [
            {"module": name, "planned": len(files), "opened": sum(it.path in project.opened for it in files)}
            | {"basis": BASIS if project.not_reviewed else "every file"}
            for name, files in by_module(code.own).items()
        ],
        "not_reviewed": project.not_reviewed[:MAX_LISTED],
        "not_reviewed_total": len(project.not_reviewed),
    }


def _check(category: str, findings: Sequence[HealthFinding], gaps: Sequence[Gap], unopened: bool) -> Check:
    found = sum(it.category == category for it in findings)
    partial = any(it.category == category for it in gaps) or (unopened and category != "ownership")
    details = f"Findings: {found}." + " Not all of it could be checked." * partial
    return Check(name=category, passed=not (found or partial), skipped=partial and not found, details=details)


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "unavailable: it is not installed"


def _summary(code: Code, ownership: Ownership | None) -> str:
    facts = [f"Source files opened: {len(code.opened)} of {len(code.own) + len(code.unsearched)}."]
    if (ratio := ratio_of(code.own)) is not None:
        facts.append(f"Lines of test files for each line of code: {ratio:g}.")
    if ownership:
        share = f"{ownership.top_author_share:.0%} of {ownership.commits}"
        facts.append(f"Authors: {ownership.authors}. The busiest one's share of the commits: {share}.")
    return " ".join(facts)
