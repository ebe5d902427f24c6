"""The versions that lock files install. What comes from a path, a workspace or a repository is left out."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from ...lenses.security.osv.files import load_yaml
from .pins import Lines, Pin, Reader, reached

_YARN_ENTRY = re.compile(r'^"?(@?[^@\s"]+)@([^\n]*):\n(?: [^\n]*\n)*?  version:? "?([^"\s]+)', re.MULTILINE)
_NOT_FROM_A_REGISTRY = re.compile(r"(workspace|file|link|portal|patch|exec|github|git(\+\w+)?|https?):|[\w.-]+/")
_PNPM_KEY = re.compile(r"/?((?:@[^/@]+/)?[^/@]+)[@/](\d[^_(/]*)")


def _npm(text: str) -> Iterator[Pin]:
    data, lines = json.loads(text), Lines(text)
    if "packages" not in data:
        yield from _npm_tree(data, lines)
    for path, it in data.get("packages", {}).items():
        if "node_modules/" in path and "version" in it and not it.get("resolved", "").startswith(("git", "file:")):
            name = it.get("name") or path.rpartition("node_modules/")[2]
            yield Pin("npm", name, it["version"], lines.of(f'"{path}":'), not it.get("dev"))


def _npm_tree(parent: dict[str, Any], lines: Lines) -> Iterator[Pin]:
    """The first version of the format nests each package inside the one that needs it."""
    for name, it in parent.get("dependencies", {}).items():
        yield Pin("npm", *_unaliased(name, it.get("version", "")), lines.of(f'"{name}": {{'), not it.get("dev"))
        yield from _npm_tree(it, lines)


def _unaliased(name: str, wanted: str) -> tuple[str, str]:
    """`npm:real@1.0` installs the package `real` under another name."""
    alias = re.match(r"npm:(@?[^@,\s]+)@(.*)", wanted)
    return (alias[1], alias[2]) if alias else (name, wanted)


def _yarn(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for entry in _YARN_ENTRY.finditer(text):
        if not _NOT_FROM_A_REGISTRY.match(entry[2]):
            yield Pin("npm", _unaliased(entry[1], entry[2])[0], entry[3], lines.at(entry.start()))


def _pnpm(text: str) -> Iterator[Pin]:
    data, lines = load_yaml(text.rpartition("\n---\n")[2].encode()), Lines(text)
    lines.of("\npackages:")
    # From version 9 no package is marked as for development, so the graph has to show it.
    edges = {key: _pnpm_needs(it) for key, it in data.get("snapshots", {}).items()}
    roots = [key for it in data.get("importers", {}).values() for key in _pnpm_needs(it)] if edges else []
    shipped = {key.partition("(")[0] for key in reached(roots, edges)}
    for key, it in data.get("packages", {}).items():
        if named := _PNPM_KEY.match(key):
            yield Pin("npm", named[1], named[2], lines.of(key), key in shipped if edges else it.get("dev") != "true")


def _pnpm_needs(entry: dict[str, Any]) -> list[str]:
    needs = entry.get("dependencies", {}) | entry.get("optionalDependencies", {})
    versions = {name: it if isinstance(it, str) else it["version"] for name, it in needs.items()}
    return [f"{name}@{it}" if it[:1].isdigit() else it for name, it in versions.items()]


def _bun(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for entry in re.finditer(r'": \["(@?[^@"]+)@(\d[^"]*)"', text):
        yield Pin("npm", entry[1], entry[2], lines.at(entry.start()))


def _cargo(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for it in tomllib.loads(text).get("package", []):
        line = lines.of(f'name = "{it["name"]}"')
        if "crates.io" in it.get("source", ""):
            yield Pin("cargo", it["name"], it["version"], line)


def _python(text: str) -> Iterator[Pin]:
    """Poetry's and PDM's formats, and the standard pylock.toml."""
    data, lines = tomllib.loads(text), Lines(text)
    for it in data.get("package") or data.get("packages", []):
        line = lines.of(f'\nname = "{it["name"]}"') + 1
        if it.get("source", {}).get("type", "legacy") == "legacy" and not {"git", "path", "vcs", "directory"} & set(it):
            groups = it.get("groups") or [it.get("category", "main")]
            shipped = not all(re.search("dev|test|lint|doc|typing", group) for group in groups)
            yield Pin("pypi", it["name"], it.get("version", ""), line, shipped)


def _uv(text: str) -> Iterator[Pin]:
    packages, lines = tomllib.loads(text).get("package", []), Lines(text)
    edges: dict[str, list[str]] = {}
    for it in packages:
        lists = [it.get("dependencies", []), *it.get("optional-dependencies", {}).values()]
        edges.setdefault(it["name"], []).extend(need["name"] for needs in lists for need in needs)
    own = [it["name"] for it in packages if {"editable", "virtual"} & set(it.get("source", {}))]
    shipped = reached(own or edges, edges)
    for it in packages:
        line = lines.of(f'\nname = "{it["name"]}"') + 1
        if "registry" in it.get("source", {}):
            yield Pin("pypi", it["name"], it["version"], line, it["name"] in shipped)


def _pipenv(text: str) -> Iterator[Pin]:
    data, lines = json.loads(text), Lines(text)
    for section in (it for it in data if it != "_meta"):
        for name, it in data[section].items():
            version = it.get("version", "").removeprefix("==")
            yield Pin("pypi", name, version, lines.of(f'"{name}":'), section != "develop")


def _composer(text: str) -> Iterator[Pin]:
    data, lines = json.loads(text), Lines(text)
    for section in ("packages", "packages-dev"):
        for it in data.get(section) or []:
            line = lines.of(f'"name": "{it["name"]}"')
            yield Pin("composer", it["name"], it["version"].removeprefix("v"), line, section == "packages")


def _bundler(text: str) -> Iterator[Pin]:
    section = ""
    for number, line in enumerate(text.split("\n"), start=1):
        section = line if line[:1].isupper() else section
        if section == "GEM" and (gem := re.match(r"    (\S+) \((\d[^-)]*)", line)):  # A platform follows the hyphen.
            yield Pin("gem", gem[1], gem[2], number)


def _nuget(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for packages in json.loads(text).get("dependencies", {}).values():
        for name, it in packages.items():
            yield Pin("nuget", name, it.get("resolved", ""), lines.of(f'"{name}": {{'))


def _gradle(text: str) -> Iterator[Pin]:
    for number, line in enumerate(text.split("\n"), start=1):
        if row := re.fullmatch(r"([\w.-]+:[\w.-]+):([^=\s]+)=(\S*)", line.strip()):
            yield Pin("maven", row[1], row[2], number, not all("test" in it.lower() for it in row[3].split(",")))


def _pub(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for name, it in load_yaml(text.encode()).get("packages", {}).items():
        if it.get("source") == "hosted":
            yield Pin("pub", name, it["version"], lines.of(f"  {name}:"), it.get("dependency") != "direct dev")


def _mix(text: str) -> Iterator[Pin]:
    lines = Lines(text)
    for entry in re.finditer(r'\{:hex, :"?(\w+)"?, "([^"]+)"', text):
        yield Pin("hex", entry[1], entry[2], lines.at(entry.start()))


LOCK_FILES: dict[str, tuple[str, Reader]] = {
    "package-lock.json": ("npm", _npm),
    "npm-shrinkwrap.json": ("npm", _npm),
    "yarn.lock": ("npm", _yarn),
    "pnpm-lock.yaml": ("npm", _pnpm),
    "bun.lock": ("npm", _bun),
    "Cargo.lock": ("cargo", _cargo),
    "poetry.lock": ("pypi", _python),
    "pdm.lock": ("pypi", _python),
    "pylock.toml": ("pypi", _python),
    "uv.lock": ("pypi", _uv),
    "Pipfile.lock": ("pypi", _pipenv),
    "composer.lock": ("composer", _composer),
    "Gemfile.lock": ("gem", _bundler),
    "packages.lock.json": ("nuget", _nuget),
    "gradle.lockfile": ("maven", _gradle),
    "pubspec.lock": ("pub", _pub),
    "mix.lock": ("hex", _mix),
}
NOT_READ = ("bun.lockb", "deno.lock", "Package.resolved", "Podfile.lock", "conan.lock", "paket.lock", "conda-lock.yml")
