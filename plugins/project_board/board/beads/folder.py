"""A .beads folder: where its file is, which tool made it, and its write lock."""

import fcntl
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from protoagent.sdk import BadInput, StorageError, parse_json, parse_yaml, replace_file

LOCK_TIMEOUT_S = 30

_DOLT_STORES = ("dolt", "embeddeddolt")
IGNORE_ALL = "# To keep the board in git: git add --force issues.jsonl\n*\n"


@dataclass(frozen=True)
class BeadsFolder:
    folder: Path
    file: Path
    dolt: bool = False
    """The real store is a Dolt database, and the file only its export."""
    prefix: str = ""

    @classmethod
    def at(cls, folder: Path) -> "BeadsFolder":
        """The board in exactly this folder, or the one that its `redirect` names. Parents are never searched."""
        if folder.suffix == ".db" or folder.is_file():
            folder = folder.parent
        folder = _redirected(folder).resolve()
        metadata = _mapping(folder / "metadata.json", parse_json)
        config = _mapping(folder / "config.yaml", parse_yaml)
        names = [Path(str(metadata.get("jsonl_export") or "issues.jsonl")).name, "beads.jsonl"]
        name = next((name for name in names if (folder / name).exists()), names[0])
        dolt = str(metadata.get("backend")).lower() == "dolt" or any((folder / it).is_dir() for it in _DOLT_STORES)
        prefix = str(config.get("issue-prefix") or config.get("issue_prefix") or "")
        return cls(folder, (folder / name).resolve(), dolt, clean_prefix(prefix))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock that br takes around its own writes. The lock file is never deleted."""
        try:
            # A board that the daemon makes is out of git's way until the user chooses to track it.
            if not any(it.suffix != ".tmp" for it in self.folder.glob("*")):
                replace_file(self.folder / ".gitignore", IGNORE_ALL.encode(), mode=0o644)
            lock = (self.folder / ".write.lock").open("ab")
        except OSError as error:
            raise StorageError(f"{self.folder} cannot be written: {error.strerror}.") from None
        with lock:
            deadline = time.monotonic() + LOCK_TIMEOUT_S
            while True:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() > deadline:
                        raise StorageError(f"Another program has held {lock.name} for {LOCK_TIMEOUT_S} s.") from None
                    time.sleep(0.01)
            yield


def clean_prefix(prefix: str) -> str:
    return re.sub(r"[^a-z0-9_-]+", "-", prefix.lower())[:64].replace("-wisp", "").strip("-")


def _redirected(folder: Path) -> Path:
    redirect = folder / "redirect"
    if not redirect.is_file():
        return folder
    target = redirect.read_text("utf-8-sig", errors="replace").strip()
    # br reads a relative path from the .beads folder, and bd from the repository.
    for candidate in (folder / target, folder.parent / target):
        if candidate.is_dir():
            return candidate
    raise BadInput(f"{redirect} names a folder that does not exist; mend or delete it.")


def _mapping(path: Path, parse: Any) -> dict[str, Any]:
    data = path.read_bytes() if path.is_file() else b""
    value = parse(data, str(path)) if data.strip() else None
    return value if isinstance(value, dict) else {}
