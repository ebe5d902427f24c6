"""Secrets and workflows across a whole repository. This needs no SBOM and no project, so it is no lens's child."""

import re

from ...findings import SEVERITIES, Referral, Referrals
from ..project import Project
from .options import SecurityOptions
from .practices.gaps import NEEDS_EXTRA
from .practices.secrets import find_secrets
from .practices.workflows import audit_workflows, find_zizmor
from .waivers import FILE_NAMES, waivers_of

_WORKFLOW = re.compile(r"(^|/)\.(github|gitea|forgejo)/workflows/[^/]+\.ya?ml$")
_OTHER_CI = re.compile(r"(^|/)(Jenkinsfile|\.gitlab-ci\.yml|azure-pipelines\.yml|\.circleci/config\.yml)$")


def find_referrals(repository: Project, options: SecurityOptions) -> Referrals:
    secrets = find_secrets(repository)
    findings, unchecked, audited = list(secrets.findings), list(secrets.unchecked), 0
    workflows = [it for it in repository.own_files if _WORKFLOW.search(it)]
    if workflows and (zizmor := find_zizmor()):
        found = audit_workflows(repository, workflows, zizmor)
        findings += found.findings
        unchecked += found.unchecked
        audited = len(workflows) - len(found.unread)
    elif workflows:
        unchecked.append(f"Workflows were not audited: {NEEDS_EXTRA}.")
    if others := [it for it in repository.own_files if _OTHER_CI.search(it)]:
        unchecked.append(f"Only GitHub Actions workflows are audited, and so not {others[0]}.")
    waived, problems = _waived(repository, options, {it.id: it.evidence for it in findings})
    kept = [Referral(**dict(it)) for it in findings if it.id not in waived]
    kept.sort(key=lambda it: (not it.is_urgent, SEVERITIES.index(it.severity)))
    return Referrals(
        findings=kept,
        counts={level: sum(it.severity == level for it in kept) for level in SEVERITIES},
        urgent=sum(it.is_urgent for it in kept),
        files_searched=secrets.searched,
        workflows_audited=audited,
        waived=len(waived),
        unchecked=[*unchecked, *(f"{it} It was not applied." for it in problems)],
    )


def _waived(repository: Project, options: SecurityOptions, places: dict[str, str]) -> tuple[set[str], list[str]]:
    """A waivers file counts for what lies in its own folder, so that one project cannot waive another's secret."""
    holders = {it.rpartition("/")[0] for it in repository.own_files if it.rpartition("/")[2].lower() in FILE_NAMES}
    waived, problems = set[str](), list[str]()
    for folder in sorted({"", *holders}):
        if inside := [name for name, place in places.items() if not folder or place.startswith(f"{folder}/")]:
            waivers = waivers_of(repository, [] if folder else options.waivers, folder)
            waived |= {it for it in inside if waivers.waive([it])}
            problems += waivers.invalid
    return waived, problems
