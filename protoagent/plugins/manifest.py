"""protoagent.plugin.yaml. Reading a manifest runs none of the plugin's code, and is quick enough for `--help`."""

import importlib
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from protoagent.basics.errors import BadInput
from protoagent.basics.parsing import parse_yaml

MANIFEST = "protoagent.plugin.yaml"
PACKAGE = "protoagent_plugins"


@dataclass(frozen=True)
class Command:
    """A CLI command. `run` is `module:function`, and is imported only when the command is used."""

    run: str
    help: str
    load: Callable[[str], ModuleType] = importlib.import_module


@dataclass(frozen=True)
class Manifest:
    id: str
    folder: Path
    version: str
    description: str
    entrypoint: str
    config_section: str
    requires: tuple[str, ...]
    commands: Mapping[str, Command]
    checks: str = ""
    """`module:function`: an async generator from an `Examination` to the findings that `protoagent doctor` prints."""
    own_process: bool = False
    """It keeps state for its whole process, so a team that shares one cannot load it."""

    @property
    def package(self) -> str:
        return f"{PACKAGE}.{self.id.replace('-', '_')}"

    def load(self, module: str) -> ModuleType:
        """Import one of the plugin's modules. Wherever its folder is, it joins the bundled plugins' package."""
        if self.package not in sys.modules:
            importlib.import_module(PACKAGE)
            init = self.folder / "__init__.py"
            loader = SourceFileLoader(self.package, str(init)) if init.exists() else None
            spec = ModuleSpec(self.package, loader, origin=str(init), is_package=True)
            spec.submodule_search_locations, spec.has_location = [str(self.folder)], bool(loader)
            package = sys.modules[self.package] = module_from_spec(spec)
            if loader:
                loader.exec_module(package)
        return importlib.import_module(self.package if module == "__init__" else f"{self.package}.{module}")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        values = parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.", code="bad_manifest") from None

    def get(source: Any, key: str, kind: Any, default: Any = None) -> Any:
        value = source.get(key) if isinstance(source, dict) else None
        value = default if value is None else value
        if not isinstance(value, kind):
            raise BadInput(f"{path}: {key} is missing or of the wrong type.", code="bad_manifest")
        return value

    plugin_id = get(values, "id", str)
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", plugin_id):
        raise BadInput(f"{path}: id must be lower-case letters, digits, _ and -.", code="bad_manifest")
    commands = get(values, "commands", dict, {})
    return Manifest(
        id=plugin_id,
        folder=folder,
        version=str(get(values, "version", str | int | float, "")),
        description=get(values, "description", str, ""),
        entrypoint=get(
            values, "entrypoint", str, "plugin" if (folder / "plugin.py").exists() else "__init__"
        ).removesuffix(".py"),
        config_section=get(values, "config_section", str, plugin_id),
        requires=tuple(map(str, get(values, "requires", list, []))),
        own_process=get(values, "own_process", bool, False),
        checks=get(values, "checks", str, ""),
        commands={str(name): Command(get(it, "run", str), get(it, "help", str, "")) for name, it in commands.items()},
    )


def bundled_manifests() -> dict[str, Manifest]:
    return {manifest.id: manifest for manifest in _read_bundled()}


@cache
def _read_bundled() -> list[Manifest]:
    folder = Path(importlib.import_module(PACKAGE).__path__[0])
    return [read_manifest(path.parent) for path in sorted(folder.glob(f"*/{MANIFEST}"))]
