"""OSV records from JSON, YAML and zip files, one at a time."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import yaml

from ..nodes import MAX_NESTING
from .records import Record

MAX_RECORD_BYTES = 32 * 1024 * 1024
MAX_EXPANSION = 200
MAX_YAML_ALIASES = 20

_SUFFIXES = (".json", ".yaml", ".yml")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_FAULTS = (OSError, EOFError, ValueError, RuntimeError, yaml.YAMLError, zipfile.BadZipFile, zlib.error)


class _Refused(ValueError):
    pass


def record_files(source: Path) -> Iterator[str]:
    if source.is_file():
        yield str(source)
    for folder, folders, names in os.walk(source):
        folders[:] = [it for it in folders if not it.startswith(".")]
        yield from (f"{folder}/{it}" for it in names if _is_wanted(it, (*_SUFFIXES, ".zip")))


def read_records(path: Path) -> Iterator[Record | str]:
    """Each record, or else what could not be read and why."""
    try:
        if path.suffix.lower() in _SUFFIXES:
            with path.open("rb") as file:
                yield from _records(path.name, file)
        else:
            yield from _unzipped(path)
    except _FAULTS as error:
        yield _fault(path.name, error)


def _is_wanted(name: str, suffixes: tuple[str, ...]) -> bool:
    return name.lower().endswith(suffixes) and not name.startswith(".")


def _fault(name: str, error: Exception) -> str:
    cause = error if isinstance(error, _Refused | zipfile.BadZipFile) else getattr(error, "strerror", None)
    return f"{name} ({cause or 'not a well-formed OSV record'})"


def _unzipped(path: Path) -> Iterator[Record | str]:
    """Nothing is extracted, and zipfile never inflates a member past the size that it declares."""
    with zipfile.ZipFile(path) as archive:
        members = [it for it in archive.infolist() if _is_wanted(it.filename.rpartition("/")[2], _SUFFIXES)]
        if sum(it.file_size for it in members) > max(MAX_EXPANSION * path.stat().st_size, 1024 * 1024):
            raise _Refused(f"it unpacks to more than the limit of {MAX_EXPANSION} times its size")
        if any(it.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for it in members):
            raise _Refused("only deflate compression is read")
        for member in members:
            try:
                with archive.open(member) as file:
                    yield from _records(member.filename, file)
            except _FAULTS as error:
                yield _fault(f"{member.filename} in {path.name}", error)


def _records(name: str, file: IO[bytes]) -> Iterator[Record]:
    data = file.read(MAX_RECORD_BYTES + 1)
    if len(data) > MAX_RECORD_BYTES:
        raise _Refused("larger than the limit of 32 MiB")
    value = json.loads(data) if name.lower().endswith(".json") else load_yaml(data)
    value = value.get("vulns", [value]) if isinstance(value, dict) else value
    for item in value if isinstance(value, list) else ():
        if isinstance(item, dict) and ("affected" in item or "modified" in item):
            yield Record.model_validate(item)


def load_yaml(data: bytes) -> Any:
    """With libyaml, for speed. It has no limits of its own, so the events are counted first."""
    depth = aliases = 0
    for event in yaml.parse(data, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_NESTING or aliases > MAX_YAML_ALIASES:
            raise _Refused(f"past the limit of {MAX_NESTING} levels or {MAX_YAML_ALIASES} aliases")
    return yaml.load(data, _LOADER)
