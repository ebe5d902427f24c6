"""Reads a project's docs, judges each claim once, and sums up."""

from collections import Counter
from importlib.metadata import version
from typing import Any, get_args

from protoagent.sdk import BadInput, listed

from ...findings import SEVERITIES, Check
from ...markdown import code, table, text
from ..lens import Analysis
from ..project import Project
from .claims import Claim, ClaimType, Status
from .codebase import Codebase
from .dependencies import check_dependencies
from .documents import Document, is_document, is_prose, parse
from .entry_points import check_entry_points
from .links import check_links
from .options import DocsOptions
from .scripts import check_scripts
from .services import check_services
from .shell import commands
from .variables import check_variables

_TYPES: tuple[ClaimType, ...] = get_args(ClaimType)
_STATUSES: tuple[Status, ...] = get_args(Status)


def analyse(project: Project, options: DocsOptions) -> Analysis:
    paths, codebase = _documents(project, options), Codebase(project)
    texts = project.open(paths)
    judged = [_claims(parse(path, content), codebase) for path, content in texts.items()]
    claims = [claim for found, _ in judged for claim in found]
    drifted = [it for it in claims if it.status == "drifted"]
    drifted.sort(key=lambda it: (SEVERITIES.index(it.severity or "low"), _TYPES.index(it.type)))
    documents = [{"path": it, "lines": len(texts.get(it, "").splitlines()), "read": it in texts} for it in paths]
    counts = _counts(claims)
    coverage = {
        "documents_total": len(paths),
        "documents_read": len(texts),
        "plan_completed": not project.not_reviewed,
        "claims_extracted": len(claims),
        "unsupported_statements_skipped": sum(skipped for _, skipped in judged),
        "not_reviewed": project.not_reviewed,
    }
    earlier = options.previous_result.findings if options.previous_result else []
    unread = [
        it.id for it in earlier if (path := it.evidence.rpartition(":")[0]) in project.files and path not in texts
    ]
    return Analysis(
        findings=[it.as_finding() for it in drifted],
        fails=any(it.severity == "high" for it in drifted),
        unchecked=_unchecked(project, claims),
        checked_nothing=_why_nothing(paths, claims),
        keys={
            "project": {"path": project.path, "documents": documents},
            "claims": claims,
            "counts": counts,
            "coverage": coverage,
        },
        checks=[_check(kind, [it for it in claims if it.type == kind]) for kind in _TYPES],
        tool_versions={"markdown-it-py": version("markdown-it-py")},
        summary=f"Documents read: {len(texts)} of {len(paths)}. Claims that hold: {counts['holds']}; "
        f"drifted: {counts['drifted']}; not checkable: {counts['not_checkable']}.",
        artifacts={"claims-register.md": _register(project, claims), "inventory.json": {"documents": documents}},
        not_rechecked=(*unread, *(it.id for it in claims if it.status == "not_checkable")),
    )


def _documents(project: Project, options: DocsOptions) -> list[str]:
    """The shallowest first, so that a small budget goes to the README."""
    if not options.docs_paths:
        found = [it for it in project.own_files if is_document(project.relative(it))]
        return sorted(found, key=lambda it: (it.count("/"), "readme" not in it.lower(), it))
    if missing := [it for it in options.docs_paths if not any(project.is_among(path, [it]) for path in project.files)]:
        raise BadInput(f"docs_paths names {listed(missing)}, which the project {project.path} does not have.")
    named = {*options.docs_paths, *map(project.join, options.docs_paths)}
    return [
        it for it in project.own_files if it in named or (is_prose(it) and project.is_among(it, options.docs_paths))
    ]


def _claims(document: Document, codebase: Codebase) -> tuple[list[Claim], int]:
    """The document's claims, each at its first line, and how many of its commands gave none."""
    claims, skipped = [], 0
    found = list(commands(document, codebase))
    for command in found:
        made = [it for check in (check_scripts, check_entry_points, check_services) for it in check(command, codebase)]
        claims += made
        skipped += not made and len(command.words) > 1
    claims += check_variables(document, found, codebase)
    claims += [*check_dependencies(document, codebase), *check_links(document, codebase)]
    first: dict[str, Claim] = {}
    for claim in sorted(claims, key=lambda it: int(it.doc.rpartition(":")[2])):
        if claim.id not in first or (claim.status == "drifted" and first[claim.id].status != "drifted"):
            first[claim.id] = claim
    return list(first.values()), skipped


def _counts(claims: list[Claim]) -> dict[str, Any]:
    statuses, severities = Counter(it.status for it in claims), Counter(it.severity for it in claims)
    return {
        **{status: statuses[status] for status in _STATUSES},
        "by_severity": {level: severities[level] for level in SEVERITIES},
        "by_type": {kind: sum(it.type == kind for it in claims) for kind in _TYPES},
    }


def _check(kind: ClaimType, claims: list[Claim]) -> Check:
    holding = sum(it.status == "holds" for it in claims)
    passed = bool(claims) and holding == len(claims)
    return Check(name=f"{kind}_claims", passed=passed, skipped=not claims, details=f"{holding} of {len(claims)} hold.")


def _unchecked(project: Project, claims: list[Claim]) -> list[str]:
    reasons = dict.fromkeys(it.reason for it in project.not_reviewed)
    return [
        *(f"Docs {why}: {listed((it.path for it in project.not_reviewed if it.reason == why), 5)}." for why in reasons),
        *(f'"{it.claim}" at {it.doc}: {it.reason}' for it in claims if it.status == "not_checkable"),
    ]


def _why_nothing(paths: list[str], claims: list[Claim]) -> str:
    if any(it.status != "not_checkable" for it in claims):
        return ""
    return "the docs make no claim that the code can bear out" if paths else "there are no docs"


def _register(project: Project, claims: list[Claim]) -> str:
    rows = [
        (code(it.doc), it.type, code(it.claim), it.status, text(it.code_shows), code(it.evidence or ""))
        for it in claims
    ]
    body = table(["Doc", "Type", "Claim", "Status", "The code shows", "Evidence"], rows) if rows else "No claims."
    return f"# Claims register: {code(project.path)}\n\n{body}"
