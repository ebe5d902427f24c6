"""Hardening of GitHub Actions workflows, by zizmor: offline, on copies, and deaf to the project's own settings."""

import re
import shutil
import subprocess
import sysconfig
from collections import defaultdict
from dataclasses import dataclass, field

from protoagent.sdk import counted, listed

from ....findings import SEVERITIES, Finding, Severity
from ...project import Project
from ..ids import finding
from ..nodes import Node, Unreadable, read_json

TIMEOUT_S = 120

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_OPTIONS = ("--offline", "--no-config", "--no-ignores", "--no-exit-codes", "--strict-collection", "--format=json-v1")
_CHECKS_OUT_A_FORK = re.compile(
    r"^\s*ref:.*(\.pull_request\.head\.(sha|ref)|\.head_ref|\.workflow_run\.head_(sha|branch)|refs/pull/)", re.MULTILINE
)
_TITLES = {
    "adhoc-packages": "Install packages from a lock file",
    "archived-uses": "Replace the archived actions",
    "artipacked": "Set persist-credentials: false on checkouts",
    "cache-poisoning": "Stop restoring caches in release jobs",
    "dangerous-triggers": "Review the pull_request_target or workflow_run trigger",
    "excessive-permissions": "Narrow the token's permissions",
    "secrets-inherit": "Pass named secrets in place of secrets: inherit",
    "template-injection": "Move template expressions out of scripts",
    "unpinned-images": "Pin container images",
    "unpinned-uses": "Pin actions to commit hashes",
    "use-trusted-publishing": "Use trusted publishing in place of a stored token",
}
# These weaken a workflow without opening it to attack, so they must not outrank a known vulnerability.
_AT_MOST: dict[str, Severity] = {
    "artipacked": "low",
    "excessive-permissions": "medium",
    "unpinned-images": "low",
    "unpinned-uses": "medium",
}


@dataclass
class Workflows:
    findings: list[Finding] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @property
    def unchecked(self) -> list[str]:
        """zizmor's own complaint quotes the file, which may hold a secret."""
        return [f"zizmor could not read {it} as a workflow." for it in self.unread]


def workflows_in(project: Project, folder: str) -> list[str]:
    start = f"{folder}/" if folder else ""
    return [
        it
        for it, entry in project.entries.items()
        if entry.is_file and it.startswith(start) and _WORKFLOW.fullmatch(it, len(start))
    ]


def find_zizmor() -> str | None:
    """Only the one installed beside this package: PATH could lead into the reviewed checkout."""
    folders = (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    return next(filter(None, (shutil.which("zizmor", path=it) for it in folders)), None)


def audit_workflows(project: Project, paths: list[str], zizmor: str) -> Workflows:
    result, root = Workflows(), project.on_disk(paths)
    hits: dict[tuple[str, str], list[tuple[int, Node]]] = defaultdict(list)
    for path in paths:
        try:
            argv = [zizmor, *_OPTIONS, f"--cache-dir={root / '.cache'}", "--", f"./{path}"]
            done = subprocess.run(
                argv, cwd=root, env={"HOME": str(root)}, capture_output=True, timeout=TIMEOUT_S, check=True
            )
            reported = Node(all=read_json(done.stdout.decode(errors="replace"))).nodes("all")
        except (OSError, subprocess.SubprocessError, Unreadable):
            result.unread.append(path)
            continue
        for hit in reported:
            if hit.node("determinations").text("severity").lower() in SEVERITIES:
                hits[path, hit.text("ident")].append((_line(hit), hit))
    for (path, audit), found in sorted(hits.items()):
        one = _finding(path, audit, found)
        if audit == "dangerous-triggers" and _CHECKS_OUT_A_FORK.search(project.read(path) or ""):
            title = f"Stop checking out a fork's code where it can reach secrets in {path}"
            one = one.model_copy(update={"severity": "high", "title": title})
        result.findings.append(one)
    return result


def _line(hit: Node) -> int:
    place = max(hit.nodes("locations"), key=lambda it: it.node("symbolic").text("kind") == "Primary", default=Node())
    return int(place.node("concrete").node("location").node("start_point").text("row") or 0) + 1


def _severity(hit: Node) -> Severity:
    """No higher than zizmor's confidence in it."""
    judged = hit.node("determinations")
    limits = {judged.text("severity").lower(), judged.text("confidence").lower(), _AT_MOST.get(hit.text("ident"))}
    return next(it for it in reversed(SEVERITIES) if it in limits)


def _finding(path: str, audit: str, found: list[tuple[int, Node]]) -> Finding:
    line, worst = min(found, key=lambda it: (SEVERITIES.index(_severity(it[1])), it[0]))
    lines = sorted({line for line, _ in found})
    title = f"{_TITLES.get(audit) or 'Mend ' + repr(worst.text('desc'))} in {path}"
    detail = f"{counted(len(lines), 'line')}: {listed(map(str, lines), 15)}."
    return finding(
        "workflow", path, line, audit, _severity(worst), title, detail=detail, mend=f"See {worst.text('url')}"
    )
