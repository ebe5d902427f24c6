"""A folder or zip of OSV records, behind an index on disk that is refreshed only where a file has changed."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from protoagent.sdk import Database, StorageError, digest, listed, make_private, one_line

from .files import read_records, record_files
from .packages import Package
from .records import Record
from .sources import Matches

_MIGRATIONS = [
    """
    CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT);
    CREATE TABLE faults (file INTEGER, cause TEXT);
    CREATE TABLE records (number INTEGER PRIMARY KEY, file INTEGER, id TEXT, modified TEXT, body TEXT);
    CREATE TABLE packages (file INTEGER, ecosystem TEXT, name TEXT, id TEXT);
    CREATE INDEX records_by_id ON records (id, modified);
    CREATE INDEX records_by_time ON records (modified);
    CREATE INDEX records_by_file ON records (file);
    CREATE INDEX packages_by_name ON packages (ecosystem, name);
    CREATE INDEX packages_by_file ON packages (file)
    """,
    # Records are kept as `Record` reads them, so when it learns a field they must be read again.
    "DELETE FROM files; DELETE FROM faults; DELETE FROM records; DELETE FROM packages",
]


class OsvLocal:
    """The files are looked at once, at the first `match`, and each package is matched once."""

    def __init__(self, source: Path, cache: Path) -> None:
        self._source = source
        self._index = Database(cache / f"{digest(str(source.resolve()))}.sqlite", _MIGRATIONS, durable=False)
        self._is_refreshed = False
        self._judged: dict[Package, tuple[list[Record], list[str]]] = {}

    def match(self, packages: Sequence[Package]) -> Matches:
        try:
            if not self._is_refreshed:
                self._source.stat()
                make_private(self._index.path.parent)
                with FileLock(f"{self._index.path}.lock"), closing(self._index), self._index.transaction() as index:
                    self._refresh(index)
                self._is_refreshed = True
            with closing(self._index), self._index.transaction() as index:
                index.execute("BEGIN")  # One view of the index, whatever another process makes of it meanwhile.
                return self._search(index, packages)
        except (OSError, StorageError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
            return Matches(unchecked=[f"The advisories in {self._source} could not be read ({cause})."])

    def _refresh(self, index: sqlite3.Connection) -> None:
        known = {path: (file, stamp) for file, path, stamp in index.execute("SELECT id, path, stamp FROM files")}
        for path in record_files(self._source.resolve()):
            file, stamp = known.pop(os.fsencode(path), (None, None))
            if stamp != (now := _stamp(path)):
                _forget(index, file)
                _add(index, path, now)
        for file, _ in known.values():
            _forget(index, file)

    def _search(self, index: sqlite3.Connection, packages: Sequence[Package]) -> Matches:
        matches = Matches(version=index.execute("SELECT max(modified) FROM records").fetchone()[0] or None)
        if faults := [cause for (cause,) in index.execute("SELECT cause FROM faults ORDER BY cause")]:
            matches.unchecked.append(f"Among the advisories, these could not be read: {listed(faults, 3)}.")
        held = "SELECT 1 FROM packages WHERE ecosystem = ? LIMIT 1"
        blind = {it for it in {it.ecosystem for it in packages} if not index.execute(held, (it,)).fetchone()}
        for ecosystem in sorted(blind):
            number = sum(it.ecosystem == ecosystem for it in packages)
            matches.unchecked.append(f"The advisories hold no {ecosystem} record; packages left unchecked: {number}.")
        unordered: set[str] = set()
        for package in (it for it in packages if it.ecosystem not in blind):
            if package.may_be_binary and not _records_about(index, package):
                matches.unknown_sources.append(package)
                continue
            if package not in self._judged:
                self._judged[package] = _judge(index, package)
            found, undecided = self._judged[package]
            matches.records[package] = found
            if undecided:
                matches.partly_checked.add(package)
                unordered |= {f"{package.name} {package.version} against {name}" for name in undecided}
            others = {name for it in found for name in it.scored_elsewhere if name not in matches.aliased}
            matches.aliased |= {name: record for name in others if (record := _record(index, name))}
        if unordered:
            matches.unchecked.append(f"Versions could not be ordered for {listed(sorted(unordered), 5)}.")
        return matches


def _judge(index: sqlite3.Connection, package: Package) -> tuple[list[Record], list[str]]:
    """The records that cover it, and the ids of those whose ranges its version cannot be placed in."""
    found, undecided = [], []
    for name in _records_about(index, package):
        try:
            if (record := _record(index, name)) and not record.withdrawn and record.affects(package, package.version):
                found.append(record)
        except ValueError:
            undecided.append(name)
    return found, undecided


def _records_about(index: sqlite3.Connection, package: Package) -> list[str]:
    about = "SELECT DISTINCT id FROM packages WHERE ecosystem = ? AND name = ? ORDER BY id"
    return [name for (name,) in index.execute(about, (package.ecosystem, package.key))]


def _stamp(path: str) -> str:
    try:
        facts = os.stat(path)  # noqa: PTH116 - a Path for each of 300,000 files costs seconds.
    except OSError:
        return ""
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


def _record(index: sqlite3.Connection, name: str) -> Record | None:
    """Of several copies, the newest."""
    row = index.execute("SELECT body FROM records WHERE id = ? ORDER BY modified DESC LIMIT 1", (name,)).fetchone()
    return Record.model_validate_json(row[0]) if row else None


def _forget(index: sqlite3.Connection, file: int | None) -> None:
    if file is not None:
        for table in ("faults", "records", "packages"):
            index.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
        index.execute("DELETE FROM files WHERE id = ?", (file,))


def _add(index: sqlite3.Connection, path: str, stamp: str) -> None:
    file = index.execute("INSERT INTO files (path, stamp) VALUES (?, ?)", (os.fsencode(path), stamp)).lastrowid
    for record in read_records(Path(path)):
        if isinstance(record, str):
            index.execute("INSERT INTO faults VALUES (?, ?)", (file, one_line(record)))
            continue
        row = (file, record.id, record.modified, record.model_dump_json(exclude_defaults=True))
        index.execute("INSERT INTO records (file, id, modified, body) VALUES (?, ?, ?, ?)", row)
        keys = {it.key for it in record.affected}
        index.executemany("INSERT INTO packages VALUES (?, ?, ?, ?)", [(file, *key, record.id) for key in keys])
