"""The daemon's memory of what it wrote, kept where git cannot roll it back.

A stash or a checkout can put an earlier board in place without a word. The journal tells that apart from an edit,
so that merged work is not built again and a dispatch key stays known.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import Database

from .contents import keys_of
from .rows import LONG_AGO, Row, instant, parse_line

_MIGRATIONS = [
    """CREATE TABLE latest (id TEXT PRIMARY KEY, line BLOB NOT NULL, removed INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE superseded (digest BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE keys (key TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID"""
]


@dataclass(frozen=True)
class _Entry:
    row: Row
    removed: bool = False


class Journal:
    """Holds the latest line of each issue that the daemon has ever written. Call it off the event loop."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, _MIGRATIONS)
        self._entries: dict[str, _Entry] | None = None

    def close(self) -> None:
        self._database.close()

    def row_for_key(self, key: str) -> Row | None:
        with self._database.transaction() as connection:
            found = connection.execute("SELECT id FROM keys WHERE key = ?", [key]).fetchone()
        return self._load()[found[0]].row if found else None

    def knows(self, issue_id: str) -> bool:
        return issue_id in self._load()

    def record(self, rows: Sequence[Row], before: Mapping[str, Row]) -> None:
        """Note that `rows` are replacing their lines in `before`."""
        entries = self._load()
        with self._database.transaction() as connection:
            connection.executemany("REPLACE INTO latest VALUES (?, ?, 0)", [(row.id, row.line) for row in rows])
            replaced = [(_digest(before[row.id]),) for row in rows if row.id in before]
            connection.executemany("INSERT OR IGNORE INTO superseded VALUES (?)", replaced)
            connection.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys_of(rows).items())
        entries.update({row.id: _Entry(row) for row in rows})

    def take_back(self, rows: Sequence[Row], before: Mapping[str, Row]) -> None:
        """Undo `record`, for a write that did not reach the file."""
        entries = self._load()
        earlier = [before[row.id] for row in rows if row.id in before]
        new_keys = keys_of(rows).keys() - keys_of(earlier).keys()
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM latest WHERE id = ?", [(row.id,) for row in rows])
            connection.executemany("INSERT INTO latest VALUES (?, ?, 0)", [(row.id, row.line) for row in earlier])
            connection.executemany("DELETE FROM keys WHERE key = ?", [(key,) for key in new_keys])
        for row in rows:
            del entries[row.id]
        entries.update({row.id: _Entry(row) for row in earlier})

    def rolled_back(self, found: Mapping[str, Row]) -> list[Row]:
        """Our lines that the file has lost to a rollback. Every other difference is an edit, and is accepted."""
        entries = self._load()
        lost, edited, missing = [], [], []
        for ours in entries.values():
            theirs = found.get(ours.row.id)
            if theirs is None:
                missing += [] if ours.removed else [ours.row]
            elif theirs.line == ours.row.line and not ours.removed:
                entries[theirs.id] = _Entry(theirs) if theirs is not ours.row else ours
            elif self._is_earlier(theirs, ours.row):
                lost.append(ours.row)
            else:
                edited.append(theirs)
        if edited:
            self.record(edited, {row.id: entries[row.id].row for row in edited})
        if missing:
            self._mark_removed(self._taken_out(missing, found))
            lost += [row for row in missing if not entries[row.id].removed]
        return lost

    def _taken_out(self, missing: Sequence[Row], found: Mapping[str, Row]) -> list[Row]:
        """Going back in time loses the newest issues first, so one that is older than a survivor was deleted.

        Only the daemon's own issues vouch for its own: a pull can bring newer ones from a file that never had them.
        """
        own = [instant(row.created_at) for row in found.values() if row.made_here and self.knows(row.id)]
        newest_own = max(own, default=LONG_AGO)
        newest = max((instant(row.created_at) for row in found.values()), default=LONG_AGO)

        def outlived(row: Row) -> bool:
            created = instant(row.created_at)
            same_write = created == newest_own and "." in row.created_at  # Whole seconds cannot tell writes apart.
            return same_write or created < (newest_own if row.made_here else newest)

        return [row for row in missing if outlived(row)]

    def _is_earlier(self, theirs: Row, ours: Row) -> bool:
        if instant(theirs.updated_at) >= instant(ours.updated_at):
            return False
        if ours.closed and not theirs.closed:
            return True
        with self._database.transaction() as connection:
            return bool(connection.execute("SELECT 1 FROM superseded WHERE digest = ?", [_digest(theirs)]).fetchone())

    def _mark_removed(self, rows: Sequence[Row]) -> None:
        with self._database.transaction() as connection:
            connection.executemany("UPDATE latest SET removed = 1 WHERE id = ?", [(row.id,) for row in rows])
        self._load().update({row.id: _Entry(row, removed=True) for row in rows})

    def _load(self) -> dict[str, _Entry]:
        if self._entries is None:
            with self._database.transaction() as connection:
                stored = connection.execute("SELECT line, removed FROM latest").fetchall()
            self._entries = {row.id: _Entry(row, bool(gone)) for line, gone in stored if (row := parse_line(line))}
        return self._entries


def _digest(row: Row) -> bytes:
    """The same for a line that another tool has only re-encoded."""
    return hashlib.sha256(json.dumps(row.record(), sort_keys=True).encode()).digest()[:16]
