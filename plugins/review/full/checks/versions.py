"""Known-vulnerable versions, among those that a project's lock files and manifests pin."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import yaml

from protoagent.sdk import counted, listed, shorten

from ...estate.layout import is_under
from ...findings import Finding
from ...lenses.project import Project
from ...lenses.security.ids import prefix
from ...lenses.security.nodes import Unreadable, decode
from ...lenses.security.sboms.documents import Documents
from ...lenses.security.sboms.sbom import Sbom, Statement
from ...lenses.security.vuln_scan import Scan, scan
from ...lenses.security.waivers import Waivers
from ..shared import SharingProject
from .lock_files import LOCK_FILES, NOT_READ
from .manifests import folders_up, is_manifest, read_manifest
from .pins import Pin
from .shared_locks import locks_shared_by

MAX_LOCK_BYTES = 32 * 1024 * 1024

# A file of another shape than its format's fails wherever a reader first relies on the shape.
_MALFORMED = (Unreadable, yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass
class Pinned:
    files: dict[str, list[Pin]] = field(default_factory=dict)
    """Each file's exact versions. Lock files come first."""
    unread: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def read_pins(project: Project, paths: Iterable[str]) -> Pinned:
    names = {path: posixpath.basename(path) for path in paths}
    locks = [path for path, name in names.items() if name in LOCK_FILES]
    wanted = [*locks, *filter(is_manifest, names)]
    contents, found, loose = project.read_bytes(wanted, MAX_LOCK_BYTES), Pinned(), dict[str, set[str]]()
    shared = locks_shared_by(project)
    for path in wanted:
        try:
            text = decode(contents[path])
            pins = list(LOCK_FILES[names[path]][1](text) if path in locks else read_manifest(path, text, project.read))
            exact = [it for it in pins if it.is_exact and it.component.package]
        except _MALFORMED:
            found.unread.append(path)
            continue
        found.files[path] = exact
        locked = {kind for kind in {it.type for it in pins} if _is_locked(project, path, kind, shared)}
        if unpinned := {it.name for it in pins if not it.is_exact and it.type not in locked}:
            loose[path] = unpinned
    if found.unread:
        why = "Malformed, over 32 MiB or not in this clone, so their versions were not checked"
        found.unchecked.append(f"{why}: {listed(found.unread, 5)}.")
    if unknown := [path for path, name in names.items() if name in NOT_READ]:
        found.unchecked.append(f"Lock files of a format that is not read: {listed(unknown, 5)}.")
    if loose:
        number = counted(len(set().union(*loose.values())), "dependency")
        found.unchecked.append(f"With no pinned version and no lock file, {number} went unchecked: {listed(loose, 3)}.")
    return found


def _is_locked(project: Project, manifest: str, kind: str, shared_locks: list[str]) -> bool:
    """A lock file above the project counts only if it is among the `shared_locks` of the project's workspaces."""
    names = [name for name, (locked, _) in LOCK_FILES.items() if locked == kind]
    near = [folder + name for folder in folders_up(manifest) if is_under(folder, project.folder) for name in names]
    return any(it in project.entries and posixpath.basename(it) in names for it in [*near, *shared_locks])


def doubts_of_shared_locks(project: SharingProject, paths: Iterable[str], source: str) -> Iterator[str]:
    """A lock file's findings go to the project that holds it. A member that shares it passes only if it is clean."""
    doubts = project.shared.doubts
    for path in paths:
        key = (project.entries[path].blob, source)
        if key not in doubts:
            pinned = read_pins(project, [path])
            scanned = scan_pins(pinned, [], source, Waivers(project.now.date()))
            unsure = "could not all be checked" * bool(pinned.unchecked or scanned.unchecked)
            doubts[key] = "include known-vulnerable ones" if scanned.findings else unsure
        if doubts[key]:
            yield f"It shares the versions in {path}, which {doubts[key]}. They are reported once, for that file."


def scan_pins(pinned: Pinned, statements: list[Statement], source: str, waivers: Waivers) -> Scan:
    lists = [Sbom(path, "", "", [it.component for it in pins]) for path, pins in pinned.files.items() if pins]
    found = scan(Documents(sboms=lists, statements=statements), source, waivers) if lists else Scan(source)
    shipped = {(it.name, it.version) for pins in pinned.files.values() for it in pins if it.shipped}
    for_development = {
        f"{path}:{it.line}"
        for path, pins in pinned.files.items()
        for it in pins
        if (it.name, it.version) not in shipped
    }
    found.findings = [_labelled(it, it.evidence in for_development) for it in found.findings]
    found.not_rechecked += [f"{prefix('advisory')}{path}:" for path in pinned.unread]
    return found


def _labelled(finding: Finding, for_development: bool) -> Finding:
    """Malware runs when it is installed, so it is no less severe in development."""
    name = posixpath.basename(finding.evidence.rpartition(":")[0])
    origin = "a lock file" if name in LOCK_FILES else "a pinned manifest"
    lesser = for_development and not finding.title.startswith("Remove ")
    return finding.model_copy(
        update={
            "title": f"{shorten(finding.title, 200)}, from {origin}" + ", for development only" * for_development,
            "severity": ("medium" if finding.severity == "high" else "low") if lesser else finding.severity,
        }
    )
