"""Which packages a repository provides and depends on, by its manifests. Pure."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from packaging.utils import canonicalize_name

from protoagent.sdk import BadInput

_NOT_ITS_OWN = {"node_modules", "vendor", "third_party", "examples", "example", "docs", "tests", "test", "testdata"}
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")


@dataclass
class Packages:
    """Each is named as `ecosystem:name`."""

    provided: set[str] = field(default_factory=set)
    needed: set[str] = field(default_factory=set)
    optional: set[str] = field(default_factory=set)
    """Those for development, tests or extras, which often point back at a package's own users."""


Found = tuple[Iterable[Any], Iterable[Any], Iterable[Any]]


def is_manifest(path: str) -> bool:
    file = PurePosixPath(path)
    return file.name in _READERS and _NOT_ITS_OWN.isdisjoint(file.parts)


def packages_in(manifests: Mapping[str, str]) -> Packages:
    packages = Packages()
    for path, text in manifests.items():
        ecosystem, read = _READERS[PurePosixPath(path).name]
        try:
            found = [list(filter(None, names)) for names in read(text.removeprefix("\ufeff"))]
        except (ValueError, TypeError, AttributeError, SyntaxError, RecursionError, configparser.Error) as error:
            raise BadInput(f"{path} cannot be read ({type(error).__name__})") from None
        for names, into in zip(found, (packages.provided, packages.needed, packages.optional), strict=True):
            into.update(f"{ecosystem}:{_python(it) if ecosystem == 'pypi' else it}" for it in map(str, names))
    return packages


def _python(requirement: str) -> str:
    return canonicalize_name(found[1]) if (found := _REQUIREMENT.match(requirement)) else ""


def _npm(text: str) -> Found:
    it = json.loads(text)
    needed = [*it.get("dependencies", ()), *it.get("peerDependencies", ())]
    return [it.get("name")], needed, [*it.get("devDependencies", ()), *it.get("optionalDependencies", ())]


def _pyproject(text: str) -> Found:
    it = tomllib.loads(text)
    project, poetry = it.get("project", {}), it.get("tool", {}).get("poetry", {})
    groups = [*project.get("optional-dependencies", {}).values(), *it.get("dependency-groups", {}).values()]
    groups += [group.get("dependencies", ()) for group in poetry.get("group", {}).values()]
    optional = [name for group in groups for name in group if isinstance(name, str)]
    needed = [*project.get("dependencies", ()), *poetry.get("dependencies", ())]
    return [project.get("name"), poetry.get("name")], needed, optional


def _setup_cfg(text: str) -> Found:
    (it := configparser.ConfigParser(interpolation=None, strict=False)).read_string(text)
    return [it.get("metadata", "name", fallback="")], it.get("options", "install_requires", fallback="").split("\n"), ()


def _setup_py(text: str) -> Found:
    """It is never run, so only what it writes out counts."""
    given: dict[str | None, list[Any]] = {}
    for call in (it for it in ast.walk(ast.parse(text)) if isinstance(it, ast.Call)):
        if ast.unparse(call.func).endswith("setup"):
            given = {
                it.arg: [c.value for c in ast.walk(it.value) if isinstance(c, ast.Constant)] for it in call.keywords
            }
    return given.get("name", ()), given.get("install_requires", ()), ()


def _requirements(text: str) -> Found:
    return (), text.splitlines(), ()


def _go(text: str) -> Found:
    required = re.findall(r'^\s*(?:require\s+)?"?([^\s"(]+)"?\s+v\d\S*\s*(?://.*)?$', text, re.MULTILINE)
    return re.findall(r'^module\s+"?([^\s"]+)', text, re.MULTILINE), required, ()


def _cargo(text: str) -> Found:
    it = tomllib.loads(text)

    def names(*kinds: str) -> list[str]:
        tables = (
            place.get(kind, {})
            for place in (it, it.get("workspace", {}), *it.get("target", {}).values())
            for kind in kinds
        )
        return [
            spec.get("package", name) if isinstance(spec, dict) else name for it in tables for name, spec in it.items()
        ]

    return [it.get("package", {}).get("name")], names("dependencies", "build-dependencies"), names("dev-dependencies")


_READERS: dict[str, tuple[str, Callable[[str], Found]]] = {
    "package.json": ("npm", _npm),
    "pyproject.toml": ("pypi", _pyproject),
    "setup.cfg": ("pypi", _setup_cfg),
    "setup.py": ("pypi", _setup_py),
    "requirements.txt": ("pypi", _requirements),
    "go.mod": ("go", _go),
    "Cargo.toml": ("cargo", _cargo),
}
