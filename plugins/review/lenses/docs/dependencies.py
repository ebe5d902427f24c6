"""Runtime versions and packages that the prose says the project needs."""

import posixpath
import re
from collections.abc import Iterator

from ...estate.layout import is_under
from .claims import Claim, Statement
from .codebase import Codebase, pointer, upwards
from .documents import Document, is_guide
from .shell import NOT_MEANT

_VERSION = r"(\d+(?:\.\d+){0,2})"
_MINIMUMS = {
    "node": ("package.json", rf'"node"\s*:\s*"(?:>=?|\^|~)?\s*v?{_VERSION}'),
    "python": (
        "pyproject.toml setup.py setup.cfg",
        rf"""(?:requires-python|python_requires|^python) *= *["']?(?:>=|\^|~=) *{_VERSION}""",
    ),
    "go": ("go.mod", rf"^go {_VERSION}"),
    "rust": ("Cargo.toml", rf'^rust-version *= *"{_VERSION}'),
    "php": ("composer.json", rf'"php"\s*:\s*"(?:>=|\^|~)\s*{_VERSION}'),
    "java": ("pom.xml", rf"<(?:java\.version|maven\.compiler\.(?:source|release))>(?:1\.)?{_VERSION}<"),
}
_STATED = re.compile(
    rf"\b(node|python|go|rust|php|java|jdk)(?:\.?js|lang)?(?: +version)?[ :(]+(?:>=? *|≥ *|v)?{_VERSION}(?!\w)",
    re.IGNORECASE,
)
_REQUIRES = re.compile(
    r"\b(require|prerequisite|need|install|at least|minimum|or (later|newer|higher|above|greater))|\d\+|>=|≥",
    re.IGNORECASE,
)
_USES = re.compile(r"\b(uses|depends on|relies on|built (with|on)|powered by|requires)\b", re.IGNORECASE)


def check_dependencies(document: Document, codebase: Codebase) -> Iterator[Claim]:
    if is_guide(document.path):
        yield from _runtimes(document, codebase)
    for code in document.code:
        named = code.inline and re.fullmatch(r"(@[\w-]+/)?[a-z][a-z0-9_-]{2,}", code.text)
        lead = code.lead.partition(f"`{code.text}`")[0][-80:]
        if named and _USES.search(lead) and (claim := _package(document, code.line, code.text, codebase)):
            yield from [] if claim.status == "drifted" and NOT_MEANT.search(code.lead) else [claim]


def _runtimes(document: Document, codebase: Codebase) -> Iterator[Claim]:
    for line, source in document.prose:
        words = re.sub(r"\]\([^()]*\)|[\[*`]", "", source)
        stated = list(_STATED.finditer(words)) if _REQUIRES.search(words) and not NOT_MEANT.search(words) else []
        for found in stated:
            name = found[1].lower().replace("jdk", "java")
            version = found[2].removeprefix("1.") if name == "java" else found[2]
            if not (declared := _minimum(name, document, codebase)):
                continue
            minimum, place = declared
            said = f"{found[1]} {found[2]}"
            statement = Statement("dependency", said, document.path, line, _MINIMUMS[name][1], codebase.project.path)
            shows = f"{codebase.project.relative(place.rpartition(':')[0])} needs {minimum} or later"
            yield statement.drifted(shows, place) if _is_below(version, minimum) else statement.holds(place)


def _minimum(runtime: str, document: Document, codebase: Codebase) -> tuple[str, str] | None:
    names, pattern = _MINIMUMS[runtime]
    folders = [it for it in upwards(document.folder) if is_under(it, codebase.project.folder)]
    for path in (posixpath.join(folder, name) for folder in folders for name in names.split()):
        if found := re.search(pattern, text := codebase.manifests.get(path, ""), re.MULTILINE):
            return found[1], pointer(path, text, pattern)
    return None


def _is_below(stated: str, minimum: str) -> bool:
    """Only as exactly as both are written: `Python 3` is not below 3.9."""
    pairs = list(zip(map(int, stated.split(".")), map(int, minimum.split(".")), strict=False))
    return [said for said, _ in pairs] < [needed for _, needed in pairs]


def _package(document: Document, line: int, name: str, codebase: Codebase) -> Claim | None:
    """A word in backticks is taken for a package only if a manifest lists it, or once did."""
    project = codebase.project
    statement = Statement("dependency", f"uses {name}", document.path, line, name, project.path)
    listing = rf"""(?:^|["']){name}(?:["']: *"[\^~\d]|[=<>~]=|$)"""
    for path, text in codebase.manifests.items():
        if re.search(listing, text, re.MULTILINE):
            return statement.holds(pointer(path, text, listing))
    is_program = any(re.search(rf"^(\$ )?{name} ", it.text, re.MULTILINE) for it in document.code)
    if is_program or codebase.mentioned(re.sub("[_-]", "[_-]", name), project.folder, any_case=True):
        return None
    for path in (it for it in codebase.manifests if is_under(it, project.folder)):
        entries = [f'"{name}": "{it}' for it in "^~"] if path.endswith(".json") else [f"{name}{it}=" for it in "=>"]
        if removed := next(filter(None, (codebase.removed_in([path], it) for it in entries)), ""):
            return statement.drifted(f"{project.relative(path)} no longer lists it", f"{path}:1", removed)
    return None
