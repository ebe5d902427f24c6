"""Drift between an SBOM and the manifest beside it or above it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from protoagent.sdk import counted, listed

from ....estate.layout import detector_of, is_under
from ....findings import Finding
from ...project import Project
from ..ids import finding
from ..nodes import Unreadable, decode
from ..osv.packages import name_key
from .manifests import READERS, Declared, locked_by_npm
from .sbom import Sbom

MAX_LOCK_BYTES = 32 * 1024 * 1024


@dataclass
class Staleness:
    compared: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def compare_with_manifests(project: Project, sboms: Sequence[Sbom]) -> Staleness:
    manifests, beside, result = defaultdict(list), defaultdict(list), Staleness()
    for path in project.files:
        if detector_of(posixpath.basename(path)):
            manifests[posixpath.dirname(path)].append(path)
    for sbom in sboms:
        folder = posixpath.dirname(sbom.path)
        while folder not in manifests and folder != project.folder:
            folder = posixpath.dirname(folder)
        beside[folder].append(sbom)
    for folder, group in beside.items():
        readable = [it for it in manifests[folder] if detector_of(posixpath.basename(it)) in READERS]
        if not readable:
            why = f"dependencies are not read from {listed(manifests[folder])}" if manifests[folder] else "it has none"
            result.unchecked.append(f"{group[0].path} was not compared with a manifest: {why}.")
        for path in readable:
            try:
                result.findings += _compare(project, path, group)
                result.compared.append(path)
            except (Unreadable, ValueError, TypeError, AttributeError, KeyError, RecursionError):
                result.unchecked.append(f"{path} could not be read, so it was not compared with the SBOM.")
    return result


def _compare(project: Project, path: str, sboms: Sequence[Sbom]) -> list[Finding]:
    text = decode(project.read_bytes([path])[path])
    ecosystem, reader = READERS[detector_of(posixpath.basename(path)) or ""]
    declared = {name_key(ecosystem, it.name): it for it in reader(text)}
    lock = posixpath.join(posixpath.dirname(path), "package-lock.json")
    for data in project.read_bytes([lock] if ecosystem == "npm" else [], MAX_LOCK_BYTES).values():
        with suppress(Unreadable, ValueError):
            declared |= {name: it for name, it in locked_by_npm(decode(data)).items() if name in declared}
    versions = defaultdict(set)
    for it in (component for sbom in sboms for component in sbom.components):
        if not it.package:
            versions[name_key(ecosystem, it.name.replace("/", ":") if ecosystem == "Maven" else it.name)].add(
                it.version
            )
        elif it.package.ecosystem in (ecosystem, ""):
            versions[name_key(ecosystem, it.package.name)].add(it.package.version)
    absent = [it for key, it in declared.items() if key not in versions]
    if absent and ecosystem == "Go":
        absent = _imported_outside_tests(project, posixpath.dirname(path), absent)
    other = {key: it for key, it in declared.items() if key in versions and not _fits(it, versions[key])}
    if not (absent or other):
        return []
    faults = [f"lacks {counted(len(absent), 'dependency')}"] if absent else []
    faults += [f"has {counted(len(other), 'dependency')} at another version"] if other else []
    title = f"Regenerate {sboms[0].path}: against {posixpath.basename(path)} it {' and '.join(faults)}"
    changed = (f"{it.name} {' and '.join(sorted(versions[key]))} (wanted: {it.wanted})" for key, it in other.items())
    detail = f"Absent: {listed((it.name for it in absent), 15)}. At another version: {listed(changed, 15)}."
    line = _line_of([*absent, *other.values()][0].name, text)
    mend = "Advisories are matched against the SBOM, so they miss what it leaves out."
    return [finding("stale", path, line, "sbom", "medium", title, detail=detail, mend=mend)]


def _imported_outside_tests(project: Project, folder: str, modules: list[Declared]) -> list[Declared]:
    """go.mod does not mark what only tests and tools need, and an SBOM of the program rightly leaves that out."""
    paths = [it for it in project.own_files if is_under(it, folder) and it.endswith(".go")]
    sources = project.read_many(it for it in paths if not it.endswith(("_test.go", "tools.go"))).values()
    return [it for it in modules if any(f'"{it.name}"' in text or f'"{it.name}/' in text for text in sources)]


def _fits(declared: Declared, versions: set[str]) -> bool:
    with suppress(ValueError):
        return any(not re.match(r"v?\d", it) or declared.allows(it) for it in versions)
    return True


def _line_of(name: str, text: str) -> int:
    word = re.escape(name.rpartition(":")[2])
    start = max(text.find('"dependencies"'), 0)
    declaration = re.compile(rf"""(?:^[ \t]*(?:require )?|["'>]){word}(?![\w./-])""", re.MULTILINE)
    found = declaration.search(text, start)
    return text.count("\n", 0, found.start()) + 1 if found else 1
