"""The gap register: the practices around a release that a repository can show."""

import re
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from typing import Literal

from protoagent.sdk import Model, counted

from ....findings import Finding
from ...project import Project
from ..ids import finding, prefix
from .secrets import find_secrets
from .workflows import audit_workflows, find_zizmor, workflows_in

Status = Literal["met", "gap", "partial", "declared", "not_checkable"]

NEEDS_EXTRA = "it needs the security extra (pip install '.[security]' in a clone)"
_OUT_OF_SCOPE = "the repository's own, outside this project"
_NEED_A_PERSON = ("article14_runbooks", "update_and_signed_ota", "default_credentials_provisioning", "debug_leakage")
_PRACTICES = {
    "cvd_policy": "a disclosure policy",
    "security_contact": "a security contact",
    "support_window": "the supported versions",
    "ci_secret_scanning": "secret scanning in CI",
    "ci_sbom_job": "an SBOM job in CI",
}
_IN_POLICY = {
    "cvd_policy": r"report|disclos",
    "security_contact": r"\w@[\w-]+\.\w|https?://",
    "support_window": r"supported versions?|end[- ]of[- ](life|support)|support (period|window)",
}
_IN_CI = {
    "ci_secret_scanning": r"gitleaks|trufflehog|detect-secrets|ggshield|secretlint",
    "ci_sbom_job": r"cyclonedx|\bsyft\b|sbom|cdxgen|spdx(?!-(lic|file))|\bbom\.(json|xml)|(make|generate)[\w:-]*bom\b",
}
# Where else a release is made: another forge's CI, an action of the repository's own, or a release tool's settings.
_OTHER_CI = re.compile(
    r"Jenkinsfile|(\.(git(hub/actions|lab|ea)|forgejo|circleci|buildkite|woodpecker|azure-pipelines)/.*"
    r"|\.gitlab-ci|azure-pipelines[\w.-]*|bitbucket-pipelines|\.drone|\.travis|\.woodpecker|\.?goreleaser)\.ya?ml$"
)


class Item(Model):
    id: str
    status: Status
    note: str = ""
    evidence: str | None = None


@dataclass
class Gaps:
    items: list[Item] = field(default_factory=list)
    secrets: list[Finding] = field(default_factory=list)
    workflows: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    not_rechecked: list[str] = field(default_factory=list)

    def cannot_check(self, row: str, kind: str, why: str) -> None:
        self.items.append(Item(id=row, status="not_checkable", note=why))
        self.unchecked.append(f"{row.replace('_', ' ').capitalize()} is not checkable: {why}.")
        self.not_rechecked.append(prefix(kind))

    def record(self, row: str, findings: list[Finding], unchecked: list[str]) -> None:
        status: Status = "partial" if findings or unchecked else "met"
        status = "gap" if any(it.severity == "high" for it in findings) else status
        evidence = findings[0].evidence if findings else None
        self.items.append(Item(id=row, status=status, note=counted(len(findings), "finding"), evidence=evidence))
        self.unchecked += unchecked


def tool_version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:
        return f"unavailable: {NEEDS_EXTRA}"


def find_gaps(project: Project, root_workflows: bool, hygiene: bool) -> Gaps:
    """Without `hygiene`, secrets and workflows are left to the check of the whole repository."""
    gaps = Gaps()
    paths = sorted({*workflows_in(project, project.folder), *(workflows_in(project, "") if root_workflows else ())})
    if hygiene:
        secrets = find_secrets(project)
        gaps.secrets = secrets.findings
        gaps.record("secrets_hygiene", secrets.findings, secrets.unchecked)
        gaps.record("key_management", [it for it in secrets.findings if it.id.endswith((":private-key", "-store"))], [])
        _harden(project, paths, gaps)
    else:
        rows = ("secrets_hygiene", "key_management", "workflow_hardening")
        gaps.items += [Item(id=it, status="not_checkable", note="hygiene is off") for it in rows]
        gaps.not_rechecked += [prefix("secret"), prefix("workflow")]
    policies = [project.join(f"{it}security.md").lower() for it in ("", ".github/", "docs/")]
    policy = [it for it in project.files if it.lower() in policies]
    gaps.items += [_mention(project, row, words, policy, "SECURITY.md") for row, words in _IN_POLICY.items()]
    ci = sorted({*paths, *(it for it in project.files if _OTHER_CI.match(project.relative(it)))})
    gaps.items += [_mention(project, row, words, ci, "workflow") for row, words in _IN_CI.items()]
    gaps.items += [Item(id=it, status="not_checkable", note="it takes a person to judge") for it in _NEED_A_PERSON]
    return gaps


def practice_findings(project: Project, gaps: Gaps, sbom_paths: list[str]) -> list[Finding]:
    """What is absent has no line, so the finding points at the top of the README, or else of the SBOM."""
    anchor = [it for it in project.files if project.relative(it).lower() in ("readme", "readme.md")] + sbom_paths
    absent = [_PRACTICES[it.id] for it in gaps.items if it.id in _PRACTICES and it.status == "gap"]
    if not (absent and anchor):
        return []
    title = f"Add the release practices that are not in evidence: {', '.join(absent)}"
    found = finding("practice", anchor[0], 1, "", "low", title, mend="SECURITY.md and the CI files were read.")
    return [found.model_copy(update={"id": f"{prefix('practice')}{project.path}:absent"})]


def _harden(project: Project, paths: list[str], gaps: Gaps) -> None:
    if not paths:
        note = f"any workflow is {_OUT_OF_SCOPE}" if project.folder else "there is no GitHub Actions workflow"
        gaps.items.append(Item(id="workflow_hardening", status="not_checkable", note=note))
        if workflows_in(project, ""):
            gaps.unchecked.append("The repository's workflows are outside this project; root_workflows audits them.")
            gaps.not_rechecked.append(prefix("workflow"))
    elif zizmor := find_zizmor():
        audited = audit_workflows(project, paths, zizmor)
        gaps.workflows = audited.findings
        gaps.record("workflow_hardening", audited.findings, audited.unchecked)
        gaps.not_rechecked += [f"{prefix('workflow')}{it}:" for it in audited.unread]
    else:
        gaps.cannot_check("workflow_hardening", "workflow", NEEDS_EXTRA)


def _mention(project: Project, row: str, words: str, paths: list[str], noun: str) -> Item:
    """A file can declare a practice; it cannot show that the practice is followed."""
    for path, text in project.read_many(paths).items():
        if found := re.search(words, text, re.IGNORECASE):
            line = text.count("\n", 0, found.start()) + 1
            return Item(id=row, status="declared", evidence=f"{path}:{line}")
    if project.folder and not paths:
        return Item(id=row, status="not_checkable", note=f"any {noun} is {_OUT_OF_SCOPE}")
    return Item(id=row, status="gap", note=f"no {noun} mentions it")
