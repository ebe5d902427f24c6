"""The project's own SBOMs and VEX documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from protoagent.sdk import BadInput, counted, listed

from ....estate.layout import EXCLUDED_DIRS, is_sbom
from ....findings import Finding
from ...project import Project
from ..ids import finding
from ..nodes import Unreadable
from .reading import MAX_SBOM_BYTES, NotAnSbom, NotChecked, check_size, read_sbom
from .sbom import Sbom, Statement
from .vex import read_vex

_ALSO_SBOM = re.compile(r"(^bom\.xml|\.cdx\.xml|\.spdx3\.json)$", re.IGNORECASE)
_VEX = re.compile(r"(^|[/._-])(open)?vex([/._-].*)?\.(json|xml)$", re.IGNORECASE)
_SAMPLES = re.compile(r"(^|/)(tests?|__tests__|spec|e2e|test[-_]?data|_*(fixtures?|mocks?)_*)/", re.IGNORECASE)


@dataclass
class Documents:
    paths: list[str] = field(default_factory=list)
    sboms: list[Sbom] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    invalid: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def is_test_data(path: str) -> bool:
    return _SAMPLES.search(path) is not None


def read_documents(project: Project, named: list[str]) -> Documents:
    found = Documents(paths=_named(project, named) if named else _sbom_paths(project))
    vex_paths = [
        it for it in _candidates(project) if _VEX.search(name := project.relative(it)) and not is_test_data(name)
    ]
    failures: dict[str, Unreadable] = {}
    for path in found.paths:
        try:
            sbom = read_sbom(path, _content(project, path))
        except Unreadable as failure:
            failures[path] = failure
            continue
        found.statements += sbom.statements
        if sbom.dependencies or not sbom.statements:
            found.sboms.append(sbom)
        found.invalid += [_invalid(sbom)] if sbom.problems else []
    for path, error in failures.items():
        if isinstance(error, NotAnSbom) and found.sboms and not named:
            continue  # Such as sbom-config.json beside the real one.
        found.unread.append(path)
        found.unchecked.append(f"{path} {error.cause}, so its components were not checked.")
        if not isinstance(error, NotChecked):
            title = f"Regenerate {path}: it {error.cause}"
            found.invalid.append(finding("sbom", path, error.line, "invalid", "high", title))
    for path in (it for it in vex_paths if it not in found.paths or it in failures):
        try:
            found.statements += read_vex(path, _content(project, path))
        except Unreadable as failure:
            found.unchecked.append(f"{path} {failure.cause}, so no VEX statement in it was honoured.")
    if not found.sboms and not found.unread:
        found.unchecked.append("There is no SBOM available, so no component was checked.")
    return found


def _candidates(project: Project) -> Iterator[str]:
    return (it for it in project.held_files if EXCLUDED_DIRS.isdisjoint(project.relative(it).split("/")[:-1]))


def _sbom_paths(project: Project) -> list[str]:
    """An SBOM among test data is the project's only when there is no other."""
    paths = [it for it in _candidates(project) if is_sbom(name := it.rpartition("/")[2]) or _ALSO_SBOM.search(name)]
    paths.sort(key=lambda it: (it.count("/"), it))
    return [it for it in paths if not is_test_data(project.relative(it))] or paths


def _named(project: Project, named: list[str]) -> list[str]:
    files = set(project.files)
    paths = [project.join(it) if project.join(it) in files else it for it in named]
    if missing := [it for it in paths if it not in files]:
        raise BadInput(f"sbom_paths names {listed(missing)}; an SBOM must be a committed file inside {project.path}.")
    return list(dict.fromkeys(paths))


def _content(project: Project, path: str) -> bytes:
    if (size := project.sizes([path]).get(path)) is None:
        raise NotChecked("is not in this clone")
    check_size(size)
    return project.read_bytes([path], MAX_SBOM_BYTES)[path]


def _invalid(sbom: Sbom) -> Finding:
    first = min(sbom.problems, key=lambda it: it.line)
    title = f"Regenerate {sbom.path}: it is not valid {sbom.format}, as {first.text}"
    detail = (
        f"{counted(len(sbom.problems), 'fault')}: {listed((f'line {it.line}, {it.text}' for it in sbom.problems), 5)}."
    )
    return finding("sbom", sbom.path, first.line, "invalid", "high", title, detail=detail)
