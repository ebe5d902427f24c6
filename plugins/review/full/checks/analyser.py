"""The security lens of a full review, which needs no SBOM."""

import re
from dataclasses import replace

from protoagent.sdk import counted, listed

from ...findings import SEVERITIES, Check, Finding
from ...lenses import foreign
from ...lenses.lens import Analysis
from ...lenses.project import Project
from ...lenses.security import analyser as audit
from ...lenses.security.ids import prefix
from ...lenses.security.osv.sources import chosen_source
from ...lenses.security.practices.gaps import find_gaps, practice_findings
from ...lenses.security.sboms.documents import is_test_data, read_documents
from ...lenses.security.vuln_scan import WAIVED, Scan
from ...lenses.security.waivers import waivers_of
from ..payload import FullSecurityOptions
from ..shared import SharingProject
from .committed import committed_dependencies
from .end_of_life import past_their_end
from .runtimes import frameworks_in, names_runtime, runtimes_in
from .shared_locks import locks_shared_by, locks_shared_within
from .versions import Pinned, doubts_of_shared_locks, read_pins, scan_pins

_TEMPLATES = re.compile(r"\{\{|(^|/)(archetype-resources|__snapshots__)/")


def analyse(project: SharingProject, options: FullSecurityOptions) -> Analysis:
    documents, waivers = read_documents(project, options.sbom_paths), waivers_of(project, options.waivers)
    base = audit.analyse(project, options) if documents.paths else _without_sbom(project)
    own = [it for it in project.held_files if _describes_the_project(project.relative(it))]
    # With a root_path, no project holds the lock files above it, so the outermost one answers for them.
    adopted = locks_shared_within(project) if options.is_outermost else []
    pinned, source = read_pins(project, [*adopted, *own]), chosen_source(options.osv)
    scanned = scan_pins(pinned, documents.statements, source, waivers)
    in_use = [
        it for path, text in project.read_many(filter(names_runtime, own)).items() for it in runtimes_in(path, text)
    ]
    added = [
        *options.referrals,
        *_not_in(base.findings, scanned.findings),
        *past_their_end([*in_use, *frameworks_in(pinned.files)], options.eol_runtimes, project.now.date()),
        *committed_dependencies(project.held_files, project.folder),
    ]
    waived = {it.id: WAIVED for it in added if waivers.waive([it.id])}
    added = [it for it in added if it.id not in waived]
    critical = {it.evidence for it in scanned.rows if it.would_fail and it.is_open}
    unseen = [it for it in base.not_rechecked if it not in (prefix("secret"), prefix("workflow"))]
    unchecked = [*base.unchecked, *pinned.unchecked, *scanned.unchecked, *waivers.invalid, *_copied_scripts(project)]
    unchecked += doubts_of_shared_locks(project, [it for it in locks_shared_by(project) if it not in adopted], source)
    unchecked += ["Secrets were not searched for, since that check failed."] * ("secret" in options.not_looked_for)
    return replace(
        base,
        findings=sorted(
            {it.id: it for it in base.findings + added}.values(), key=lambda it: SEVERITIES.index(it.severity)
        ),
        fails=base.fails or any(_fails(it, critical) for it in base.findings + added),
        unchecked=list(dict.fromkeys(unchecked)),
        keys=base.keys | {"pinned_versions": _pinned_versions(pinned, scanned)},
        checks=[*base.checks, _check(pinned, scanned)],
        not_rechecked=(*unseen, *scanned.not_rechecked, *map(prefix, options.not_looked_for)),
        set_aside=base.set_aside | scanned.set_aside | waived,
    )


def _without_sbom(project: Project) -> Analysis:
    """Release practices are the repository's, so only its root is asked for them."""
    if project.folder:
        return Analysis([], fails=False)
    return Analysis(
        practice_findings(project, find_gaps(project, root_workflows=False, hygiene=False), []), fails=False
    )


def _describes_the_project(name: str) -> bool:
    """Not a copied library's file, a test's sample or a template."""
    return foreign.by_name(name) != "vendored" and not is_test_data(name) and not _TEMPLATES.search(name)


def _copied_scripts(project: Project) -> list[str]:
    """No manifest gives the version of a library that was copied in."""
    scripts = [it for it in project.held_files if it.endswith(".js")]
    copied = [it for it in scripts if foreign.by_name(project.relative(it)) in ("vendored", "minified")]
    return [f"Copied or bundled JavaScript was matched with no advisory: {listed(copied, 3)}."] if copied else []


def _not_in(from_sboms: list[Finding], from_pins: list[Finding]) -> list[Finding]:
    """An id ends in the package and its version."""
    known = {it.id.rpartition(":")[2] for it in from_sboms if it.id.startswith(prefix("advisory"))}
    return [it for it in from_pins if it.id.rpartition(":")[2] not in known]


def _fails(finding: Finding, critical: set[str]) -> bool:
    """A leaked credential, or an advisory over the gate's score in something that ships."""
    is_critical = finding.id.startswith(prefix("advisory")) and finding.evidence in critical
    return finding.severity == "high" and (is_critical or finding.id.startswith(prefix("secret")))


def _pinned_versions(pinned: Pinned, scanned: Scan) -> dict[str, object]:
    return {
        "read_from": list(pinned.files),
        "versions": scanned.components,
        "checked": scanned.checked,
        "source": scanned.source,
        "newest_record": scanned.source_version,
        "advisories": scanned.rows,
    }


def _check(pinned: Pinned, scanned: Scan) -> Check:
    whole = bool(scanned.checked) and not (pinned.unchecked or scanned.unchecked)
    details = f"{scanned.checked} of {counted(scanned.components, 'version')} from lock files and pinned manifests."
    return Check(
        name="pinned_versions", passed=whole and not scanned.findings, skipped=not scanned.checked, details=details
    )
