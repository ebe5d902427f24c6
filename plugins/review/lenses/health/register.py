"""The project's modules, and for each of them what was met, what was not, and what nobody checked."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, get_args

from protoagent.sdk import Model

from ...markdown import code as code_span
from ...markdown import table, text
from ..project import Project
from .code import Category, Code, Gap, HealthFinding, Source
from .sampling import module_of

CATEGORIES: tuple[Category, ...] = get_args(Category)
_OF_THE_WHOLE = ("test_shape", "ownership")


class Module(Model):
    name: str
    files: int
    languages: list[str]
    test_to_source_ratio: float | None
    churn_rank: int | None


class Row(Model):
    module: str
    lens: Category
    status: Literal["met", "gap", "partial", "declared"]
    evidence: str | None = None
    note: str = ""


def by_module(sources: Sequence[Source]) -> dict[str, list[Source]]:
    modules = defaultdict(list)
    for source in sources:
        modules[module_of(source.name)].append(source)
    return dict(sorted(modules.items()))


def ratio_of(sources: Sequence[Source]) -> float | None:
    lines = sum(it.size for it in sources if not it.is_test)
    return round(sum(it.size for it in sources if it.is_test) / lines, 2) if lines else None


def modules_of(code: Code, churn_is_known: bool) -> list[Module]:
    ranked = sorted(by_module(code.own).items(), key=lambda item: -sum(it.churn for it in item[1]))
    return [
        Module(
            name=name,
            files=len(sources),
            languages=sorted({it.language for it in sources}),
            test_to_source_ratio=ratio_of(sources),
            churn_rank=rank if churn_is_known else None,
        )
        for rank, (name, sources) in enumerate(ranked, 1)
    ]


def register_of(project: Project, code: Code, findings: Sequence[HealthFinding], gaps: Sequence[Gap]) -> list[Row]:
    """Tests and authorship are judged for the whole project, whose module is `*`."""

    def place(category: Category, path: str) -> tuple[str, Category]:
        return "*" if category in _OF_THE_WHOLE else module_of(project.relative(path)), category

    keys = [place(category, it.path) for it in code.own for category in CATEGORIES]
    found = defaultdict(list)
    notes: dict[tuple[str, Category], str] = {}
    for finding in findings:
        found[place(finding.category, finding.evidence.rpartition(":")[0])].append(finding)
    for skipped in project.not_reviewed:
        notes |= {place(it, skipped.path): f"A file is {skipped.reason}." for it in CATEGORIES if it != "ownership"}
    for gap in gaps:
        notes |= {place(gap.category, path): gap.reason for path in gap.paths or [it.path for it in code.own]}
    return [_row(key[0], key[1], found[key], notes.get(key, "")) for key in sorted({*keys, *found, *notes})]


def _row(module: str, category: Category, findings: Sequence[HealthFinding], note: str) -> Row:
    if not findings:
        return Row(module=module, lens=category, status="declared" if note else "met", note=note)
    counts = ", ".join(f"{n} {severity}" for severity, n in Counter(it.severity for it in findings).items())
    status: Literal["gap", "partial"] = "gap" if findings[0].severity == "high" else "partial"
    return Row(
        module=module, lens=category, status=status, evidence=findings[0].evidence, note=f"{counts}. {note}".strip()
    )


def register_page(project: Project, rows: Sequence[Row]) -> str:
    cells = [
        (code_span(it.module), text(it.lens), it.status, code_span(it.evidence or ""), text(it.note)) for it in rows
    ]
    heads = ["Module", "Category", "Status", "Evidence", "Note"]
    return f"# Health register: {code_span(project.path)}\n\n{table(heads, cells)}"
