"""protoagent.plugin.yaml. Reading a manifest runs none of the plugin's code, and is quick enough for `--help`."""

import importlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from protoagent.errors import BadInput
from protoagent.parsing import parse_yaml

MANIFEST = "protoagent.plugin.yaml"
PACKAGE = "protoagent_plugins"


@dataclass(frozen=True)
class Command:
    """A CLI command. `run` is `module:function`, and is imported only when the command is used."""

    run: str
    help: str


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

    @property
    def package(self) -> str:
        return f"{PACKAGE}.{self.id}"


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
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", plugin_id):
        raise BadInput(f"{path}: id must be lower-case letters, digits and _.", code="bad_manifest")
    commands = get(values, "commands", dict, {})
    return Manifest(
        id=plugin_id,
        folder=folder,
        version=str(get(values, "version", str | int | float, "")),
        description=get(values, "description", str, ""),
        entrypoint=get(values, "entrypoint", str, "plugin").removesuffix(".py"),
        config_section=get(values, "config_section", str, plugin_id),
        requires=tuple(map(str, get(values, "requires", list, []))),
        checks=get(values, "checks", str, ""),
        commands={str(name): Command(get(it, "run", str), get(it, "help", str, "")) for name, it in commands.items()},
    )


def bundled_manifests() -> dict[str, Manifest]:
    folder = Path(importlib.import_module(PACKAGE).__path__[0])
    manifests = [read_manifest(path.parent) for path in sorted(folder.glob(f"*/{MANIFEST}"))]
    return {manifest.id: manifest for manifest in manifests}
