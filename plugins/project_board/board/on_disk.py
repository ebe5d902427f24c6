"""Reading a board without its daemon, and without changing it."""

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import ProtoagentError, digest, utc_now

from .beads.folder import BeadsFolder
from .beads.journal import Journal
from .beads.store import Store
from .view import View
from .wire import Brief


@dataclass(frozen=True)
class StoredBoard:
    file: Path
    features: list[Brief]
    problem: str = ""
    """Why the file cannot be read. `features` is then only what the daemon's journal remembers."""


def data_folder(root: Path, beads: BeadsFolder) -> Path:
    """Named after the board, so that an instance which is pointed at another one does not restore this one into it."""
    return root / "boards" / digest(str(beads.folder).removeprefix(str(root)))[:12]


def read_board(root: Path, folder: Path) -> StoredBoard:
    """The board in `folder` as the instance at `root` would see it, with what a rollback took put back. Blocks."""
    try:
        beads = BeadsFolder.at(folder)
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch) / "journal.sqlite3"
            _copy_database(data_folder(root, beads) / copy.name, copy)
            with closing(Journal(copy)) as journal:
                store = Store(beads, journal, utc_now)
                store.reload()
                rows = (
                    store.contents.rows
                    if store.contents
                    else {it.id: it for it in journal.compare({}, lambda: True).lost}
                )
    except (ProtoagentError, OSError, sqlite3.Error) as error:
        return StoredBoard(folder / "issues.jsonl", [], f"The board in {folder} cannot be read: {error}")
    view = View.of(rows, {})
    return StoredBoard(beads.file, [view.brief(row) for row in view.features()], store.problem)


def _copy_database(source: Path, target: Path) -> None:
    if source.exists():
        with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
            original.backup(copy)
