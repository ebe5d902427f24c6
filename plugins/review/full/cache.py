"""Results that a later review may reuse. A key holds all that a result depends on, so none can be stale."""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from protoagent import sdk
from protoagent.sdk import StorageError, instance_root, make_private, replace_file

from ..estate.snapshot import Snapshot
from ..lenses.security.osv.sources import OFF

M = TypeVar("M", bound=BaseModel)

KEPT_S = 2 * 86400  # The day is in every key, so an older entry is seldom asked for again.


class ResultCache:
    def __init__(self, folder: Path, basis: str) -> None:
        self._folder, self._basis = folder, basis

    @classmethod
    async def open(cls, snapshot: Snapshot) -> "ResultCache | None":
        """None where the instance's folder cannot be written, which costs only time."""
        folder = instance_root() / "cache" / "review"
        try:
            make_private(folder)
            _sweep(folder)
        except (OSError, StorageError):
            return None
        # A shallow or partial clone shows less of the same commit, and can be completed at any time.
        blobs = "".join(f"{it.blob}\n" for it in (await snapshot.entries()).values())
        held = await snapshot.git.run("cat-file", "--batch-check", stdin=blobs)
        return cls(folder, _key(snapshot.pinned, sorted(snapshot.shallow_commits()), held, list(_tools())))

    def place(self, *inputs: object) -> Path:
        return self._folder / f"{_key(self._basis, *inputs)}.json"


def recall(place: Path | None, shape: type[M]) -> M | None:
    with suppress(OSError, ValidationError):
        return shape.model_validate_json(place.read_bytes()) if place else None
    return None


def keep(place: Path | None, result: BaseModel) -> None:
    with suppress(OSError, StorageError):
        if place:
            replace_file(place, result.model_dump_json(by_alias=True, round_trip=True).encode())


def is_lasting(unchecked: Iterable[str]) -> bool:
    """False for a result that says a tool failed, since the next try may not."""
    return not any(words in it for it in unchecked for words in (" failed", " ran out of time", " could not be read"))


def advisories_stamp(source: str) -> str | None:
    """It changes whenever the advisories do. None for a source on the network, which only it can speak for."""
    if source == OFF:
        return OFF
    return _key(source, list(_stamps(os.path.realpath(source), by_inode=True))) if Path(source).is_absolute() else None


def _key(*inputs: object) -> str:
    return hashlib.sha256(to_json(inputs)).hexdigest()


def _tools() -> Iterator[object]:
    """Python, every installed package's version, the programs that are run, and our own code, which may be edited."""
    yield sys.version
    for folder in filter(os.path.isdir, sys.path):
        yield sorted(it.name for it in os.scandir(folder) if it.name.endswith((".dist-info", ".egg-info")))
    programs = filter(None, map(shutil.which, ("git", "zizmor")))
    for path in (*programs, str(Path(sdk.__file__).parent), str(Path(__file__).parents[1])):
        yield from _stamps(path)


def _stamps(top: str, *, by_inode: bool = False) -> Iterator[str]:
    """An inode's time shows an edit that kept the size and the date. It also moves when an installer links a tool."""
    paths = [top]
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(it for it in folders if not it.startswith((".", "__pycache__")))
        paths += [f"{folder}/{it}" for it in sorted(names)]
    for path in paths[1:] or paths:
        with suppress(OSError):
            facts = os.stat(path)  # noqa: PTH116 - a Path for each of 300,000 advisories costs seconds.
            yield f"{path!a} {facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns * by_inode}"


def _sweep(folder: Path) -> None:
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):  # Another review swept it first.
            if entry.stat().st_mtime < time.time() - KEPT_S:
                Path(entry.path).unlink()
