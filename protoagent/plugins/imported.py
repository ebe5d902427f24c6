"""Python imports a plugin once for its process, so instances that share a process must agree on its code."""

import hashlib
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from protoagent.basics.errors import Conflict
from protoagent.plugins.manifest import PACKAGE, Manifest


@dataclass
class _InUse:
    code: str
    """A digest of its Python files when the first user loaded it."""
    folders: list[Path]
    """Where each of its users has it."""


_in_use: dict[str, _InUse] = {}


@contextmanager
def using_code(manifest: Manifest) -> Iterator[None]:
    """For a plugin that is not bundled. Its first user imports it afresh, and later ones must have the same files."""
    code, use = _digest(manifest.folder, "*.py"), _in_use.get(manifest.package)
    if use is None:
        _forget(manifest.package)
        use = _in_use[manifest.package] = _InUse(code, [])
    elif use.code != code or (
        manifest.folder not in use.folders and _digest(manifest.folder, "*") != _digest(use.folders[0], "*")
    ):
        raise Conflict(
            f"Another team in this process runs other code under the id {manifest.id}, loaded from {use.folders[0]}; "
            "give the two plugins different ids, or give the teams the same version and restart the fleet."
        )
    use.folders.append(manifest.folder)
    try:
        yield
    finally:
        use.folders.remove(manifest.folder)
        if not use.folders:
            del _in_use[manifest.package]
        elif package := sys.modules.get(manifest.package):
            package.__path__ = [str(use.folders[0])]  # The folder that it was imported from may be archived next.


def _forget(package: str) -> None:
    for name in [it for it in sys.modules if f"{it}.".startswith(f"{package}.")]:
        del sys.modules[name]
    vars(importlib.import_module(PACKAGE)).pop(package.rpartition(".")[2], None)
    importlib.invalidate_caches()


def _digest(folder: Path, pattern: str) -> str:
    found = hashlib.sha256()
    for path in sorted(folder.rglob(pattern)):
        relative = path.relative_to(folder)
        if path.is_file() and not any(part.startswith(".") or part == "__pycache__" for part in relative.parts):
            found.update(bytes(relative) + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return found.hexdigest()
