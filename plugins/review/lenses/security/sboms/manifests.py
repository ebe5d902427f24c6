"""The direct run-time dependencies that a manifest declares."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import semantic_version
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet

from ..nodes import Node, read_json, read_xml
from ..osv.versions import compare


@dataclass(frozen=True)
class Declared:
    name: str
    wanted: str = ""
    """The versions that it allows; empty when that is any, or cannot be told."""
    allows: Callable[[str], bool] = lambda _: True
    """May raise ValueError."""


def _exactly(ecosystem: str, name: str, version: str) -> Declared:
    if not re.fullmatch(r"v?\d[\w.+-]*", version):
        return Declared(name)
    return Declared(name, version, lambda found: compare(ecosystem, found, version) == 0)


def _python(lines: Iterable[str]) -> Iterator[Declared]:
    def allows(specifier: SpecifierSet, found: str) -> bool:
        return specifier.contains(found, prereleases=True)

    for line in lines:
        with suppress(InvalidRequirement):
            needed = Requirement(re.split(r"\s+(?:#|--|\\$)", line.strip())[0])
            if not (needed.marker or needed.name.endswith((".whl", ".gz", ".zip"))):
                yield Declared(needed.name, str(needed.specifier), partial(allows, needed.specifier))


def _pyproject(text: str) -> Iterator[Declared]:
    data = tomllib.loads(text)
    yield from _python(data.get("project", {}).get("dependencies", []))
    poetry: dict[str, Any] = data.get("tool", {}).get("poetry", {}).get("dependencies", {})
    yield from (Declared(name) for name, wanted in poetry.items() if name != "python" and isinstance(wanted, str))


def _json(text: str) -> Node:
    if not isinstance(root := read_json(text), Node):
        raise ValueError("not an object")
    return root


def _npm(text: str) -> Iterator[Declared]:
    def allows(wanted: str, found: str) -> bool:
        return semantic_version.Version(found) in semantic_version.NpmSpec(wanted)

    needed = _json(text).node("dependencies")
    for name in needed:
        if not re.search(r"[:/]", wanted := needed.text(name)):  # Else a workspace, alias, path or repository.
            yield Declared(name, wanted, partial(allows, wanted))


def _composer(text: str) -> Iterator[Declared]:
    return (Declared(name) for name in _json(text).node("require") if "/" in name)


def _go(text: str) -> Iterator[Declared]:
    replaced = set(re.findall(r"^(?:replace)?[ \t]*(\S+)(?: v\S+)? +=>", text, re.MULTILINE))
    for block, single in re.findall(r"^require *(?:\(([^)]*)\)|(.*))", text, re.MULTILINE):
        for name, version, rest in re.findall(r"^[ \t]*([^\s/]\S*) +(v\S+)(.*)", block or single, re.MULTILINE):
            if "indirect" not in rest and name not in replaced:
                yield _exactly("Go", name, version)


def _cargo(text: str) -> Iterator[Declared]:
    for name, given in tomllib.loads(text).get("dependencies", {}).items():
        facts = given if isinstance(given, dict) else {}
        if not {"optional", "path", "workspace"} & set(facts):
            yield Declared(str(facts.get("package", name)))


def _maven(text: str) -> Iterator[Declared]:
    for it in read_xml(text)[1].nodes("dependencies"):
        name = f"{it.text('groupId')}:{it.text('artifactId')}"
        if it.text("scope") in ("", "compile", "runtime") and it.text("optional") != "true" and "$" not in name:
            yield _exactly("Maven", name, it.text("version"))


def _dotnet(text: str) -> Iterator[Declared]:
    for group in read_xml(text)[1].nodes("ItemGroup"):
        for it in group.nodes("PackageReference"):
            if it.text("Include") and not (it.get("PrivateAssets") or it.get("Condition") or group.get("Condition")):
                yield _exactly("NuGet", it.text("Include"), it.text("Version"))


def _gems(text: str) -> Iterator[Declared]:
    gems = re.findall(r"""^gem\s+["']([\w.-]+)["'](.*)""", text, re.MULTILINE)
    return (Declared(name) for name, rest in gems if not re.search("group|platform|path", rest))


READERS: dict[str, tuple[str, Callable[[str], Iterator[Declared]]]] = {
    "requirements.txt": ("PyPI", lambda text: _python(text.split("\n"))),
    "pyproject.toml": ("PyPI", _pyproject),
    "package.json": ("npm", _npm),
    "composer.json": ("Packagist", _composer),
    "go.mod": ("Go", _go),
    "Cargo.toml": ("crates.io", _cargo),
    "pom.xml": ("Maven", _maven),
    "*.csproj": ("NuGet", _dotnet),
    "*.fsproj": ("NuGet", _dotnet),
    "Gemfile": ("RubyGems", _gems),
}


def locked_by_npm(lock: str) -> dict[str, Declared]:
    """The one version that package-lock.json installs for each top-level package."""
    packages = _json(lock).node("packages")
    names = {key.removeprefix("node_modules/"): key for key in packages}
    return {name: _exactly("npm", name, packages.node(key).text("version")) for name, key in names.items()}
