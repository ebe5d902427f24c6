"""The runtime versions that a project declares, read from named keys and never guessed."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

from protoagent.sdk import Model

_NAMES = {"nodejs": "node", "node.js": "node", "golang": "go", "jvm": "java", "dotnet-core": "dotnet", ".net": "dotnet"}
_KNOWN = ("node", "python", "go", "rust", "java", "php", "ruby", "dotnet", "elixir", "deno", "dart", "swift", "scala")


class Runtime(Model):
    name: str
    version: str | None
    """As written. None when the file that would declare it does not parse."""
    source: str


def _at(value: Any, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return str(value) if isinstance(value, str | int | float) else None


def _python(text: str) -> str | None:
    data = tomllib.loads(text)
    return _at(data, "project", "requires-python") or _at(data, "tool", "poetry", "dependencies", "python")


def _xml(*tags: str) -> Callable[[str], str | None]:
    def read(text: str) -> str | None:
        values = {
            it.tag.rpartition("}")[2]: (it.text or "").strip() for it in ElementTree.fromstring(text.lstrip()).iter()
        }
        found = next((values[tag] for tag in tags if values.get(tag)), "")
        return re.sub(r"\$\{(.+?)\}", lambda name: values.get(name[1], name[0]), found) or None

    return read


def _first(pattern: str) -> Callable[[str], str | None]:
    return lambda text: next((found[1] for found in re.finditer(pattern, text, re.MULTILINE)), None)


_GRADLE = _first(r"""^[^/\n]*?\b(?:sourceCompatibility|jvmToolchain)[ \t=("']+(?:JavaVersion\.VERSION_)?(\d[\d._]*)""")
_BARE = _first(r"^[ \t]*([^\s#]+)")
_READERS: dict[str, tuple[str, Callable[[str], str | None]]] = {
    "package.json": ("node", lambda text: _at(json.loads(text), "engines", "node")),
    "pyproject.toml": ("python", _python),
    "go.mod": ("go", _first(r"^go[ \t]+(\d\S*)")),
    "Cargo.toml": ("rust", lambda text: _at(tomllib.loads(text), "package", "rust-version")),
    "pom.xml": ("java", _xml("maven.compiler.source", "java.version")),
    "build.gradle": ("java", _GRADLE),
    "build.gradle.kts": ("java", _GRADLE),
    "composer.json": ("php", lambda text: _at(json.loads(text), "require", "php")),
    "Gemfile": ("ruby", _first(r"""^[ \t]*ruby[ \t(]+["']([^"'\n]+)""")),
    ".csproj": ("dotnet", _xml("TargetFramework", "TargetFrameworks")),
    ".nvmrc": ("node", _BARE),
    ".python-version": ("python", _BARE),
    ".ruby-version": ("ruby", _BARE),
}


def declares_runtime(name: str) -> bool:
    return name in _READERS or name.endswith(".csproj") or name == ".tool-versions"


def read_runtimes(path: str, text: str | None) -> list[Runtime]:
    """What the file at `path` declares. `text` is None for a file that could not be read."""
    name = path.rpartition("/")[2]
    if name == ".tool-versions":
        pairs = (
            (_NAMES.get(tool, tool), it) for tool, it in re.findall(r"(?m)^[ \t]*([\w.-]+)[ \t]+([^\s#]+)", text or "")
        )
        return [Runtime(name=tool, version=version[:100], source=path) for tool, version in pairs if tool in _KNOWN]
    runtime, read = _READERS.get(name) or _READERS[".csproj"]
    unreadable = [Runtime(name=runtime, version=None, source=path)]
    if text is None:
        return unreadable
    try:
        version = read(text)
    except (ValueError, ElementTree.ParseError, RecursionError):
        return unreadable
    return (
        [Runtime(name=runtime, version=version.encode(errors="replace").decode()[:100], source=path)] if version else []
    )


def runtime_name(written: str) -> str:
    return _NAMES.get(written, written)


def versions_in(name: str, declared: str) -> list[tuple[int, ...]]:
    """The versions that a declaration allows by name. Java's 1.8 is 8, and a .NET target's platform is not one."""
    if name == "dotnet":
        declared = re.sub(r"netstandard[\d.]*|-[a-z]+[\d.]*", "", declared)
    bounds = re.findall(r"(<=?|!=)?\s*v?(\d{1,9}(?:[._]\d{1,9})*)", declared)
    versions = [tuple(map(int, re.split("[._]", number))) for upper, number in bounds if not upper]
    return [it[1:] if name == "java" and it[0] == 1 and it[1:] else it for it in versions]


def lowest_version(name: str, declared: str) -> tuple[int, ...]:
    return min(versions_in(name, declared), default=())
