"""The daemon's memory of what it wrote, kept where git cannot roll it back.

A stash or a checkout can put an earlier board in place without a word. The journal tells that apart from an edit,
so that merged work is not built again and a dispatch key stays known.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from protoagent.sdk import Database, StorageError

from .contents import keys_of
from .rows import LONG_AGO, Row, instant, parse_line
from .stops import misses_stop

_MIGRATIONS = [
    """CREATE TABLE latest (id TEXT PRIMARY KEY, line BLOB NOT NULL, removed INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE superseded (digest BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE keys (key TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID""",
    "ALTER TABLE latest RENAME COLUMN removed TO place",
]


class _Place(IntEnum):
    """Where an issue's line is. The numbers are stored."""

    IN_FILE = 0
    REMOVED = 1
    UNWRITTEN = 2
    """The file lacks it, and nobody withdrew it."""
    DOUBTFUL = 3
    """The file lacks it, after either a deletion or a rollback."""


@dataclass(frozen=True)
class _Entry:
    row: Row
    place: _Place = _Place.IN_FILE

    @property
    def stored(self) -> tuple[str, bytes, int]:
        return self.row.id, self.row.line, self.place


@dataclass
class Losses:
    lost: list[Row] = field(default_factory=list)
    """Our lines that the file lacks, or has in an earlier form."""
    doubtful: list[Row] = field(default_factory=list)
    """Those of `lost` that a person may have deleted."""
    unstopped: list[Row] = field(default_factory=list)
    """Our closed or blocked lines, in whose place the file has an edit of an earlier form."""


class Journal:
    """Holds the latest line of each issue that the daemon has ever written. Call it off the event loop."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, _MIGRATIONS)
        self._entries: dict[str, _Entry] | None = None
        self._absent: set[str] = set()
        """The issues whose lines the file is yet to get."""

    def close(self) -> None:
        self._database.close()

    def row_for_key(self, key: str) -> Row | None:
        with self._database.transaction() as connection:
            found = connection.execute("SELECT id FROM keys WHERE key = ?", [key]).fetchone()
        return self._load()[found[0]].row if found else None

    def knows(self, issue_id: str) -> bool:
        return issue_id in self._load()

    def record(self, rows: Sequence[Row], before: Mapping[str, Row]) -> None:
        """Note that `rows` are replacing their lines in `before`. `note_written` says when the file has them."""
        entries = self._load()
        replaced = {before[row.id] for row in rows if row.id in before}
        replaced |= {entries[row.id].row for row in rows if row.id in entries}
        new = [_Entry(row, _Place.IN_FILE if self._is_in_file(row.id, before) else _Place.UNWRITTEN) for row in rows]
        with self._database.transaction() as connection:
            connection.executemany("REPLACE INTO latest VALUES (?, ?, ?)", [it.stored for it in new])
            connection.executemany("INSERT OR IGNORE INTO superseded VALUES (?)", [(_digest(it),) for it in replaced])
            connection.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys_of(rows).items())
        self._remember(new)

    def note_written(self) -> None:
        """The file has every line that it lacked."""
        entries = self._load()
        self._move([entries[it].row for it in self._absent], _Place.IN_FILE)

    def take_back(self, rows: Sequence[Row], before: Mapping[str, Row]) -> None:
        """Undo `record`, for a write that did not reach the file."""
        entries = self._load()
        earlier = [_Entry(before[row.id], entries[row.id].place) for row in rows if row.id in before]
        new_keys = keys_of(rows).keys() - keys_of(it.row for it in earlier).keys()
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM latest WHERE id = ?", [(row.id,) for row in rows])
            connection.executemany("INSERT INTO latest VALUES (?, ?, ?)", [it.stored for it in earlier])
            connection.executemany("DELETE FROM keys WHERE key = ?", [(key,) for key in new_keys])
        for row in rows:
            del entries[row.id]
            self._absent.discard(row.id)
        self._remember(earlier)

    def compare(self, found: Mapping[str, Row], nobody_withdrew: Callable[[], bool]) -> Losses:
        """What the file has lost to a rollback. Every other difference is an edit, and is accepted.

        `nobody_withdrew` says whether the lines that are gone are known to have left in another way than by deletion.
        """
        entries, losses = self._load(), Losses()
        edited, missing = [], []
        self._move([entries[it].row for it in self._absent if it in found], _Place.IN_FILE)
        for ours in entries.values():
            theirs = found.get(ours.row.id)
            if theirs is None:
                missing += [ours.row] if ours.place is _Place.IN_FILE else []
            elif theirs.line == ours.row.line and ours.place is _Place.IN_FILE:
                entries[theirs.id] = _Entry(theirs) if theirs is not ours.row else ours
            elif self._is_earlier(theirs, ours.row):
                losses.lost.append(ours.row)
            elif misses_stop(theirs, ours.row):
                losses.unstopped.append(ours.row)
            else:
                edited.append(theirs)
        if edited:
            self.record(edited, {row.id: entries[row.id].row for row in edited})
        if missing:
            self._explain(missing, found, losses.lost, nobody_withdrew)
        absent = sorted((entries[it] for it in self._absent), key=lambda it: (it.row.created_at, it.row.id))
        losses.lost += [it.row for it in absent]
        losses.doubtful += [it.row for it in absent if it.place is _Place.DOUBTFUL]
        return losses

    def _explain(
        self, missing: list[Row], found: Mapping[str, Row], older: list[Row], nobody_withdrew: Callable[[], bool]
    ) -> None:
        """The file shows the lines `older` as they were before we changed them, so it never had what we made later."""
        removed = set(self._taken_out(missing, found))
        self._move(list(removed), _Place.REMOVED)
        if rest := [row for row in missing if row not in removed]:
            file_ends = LONG_AGO if nobody_withdrew() else min((instant(it.updated_at) for it in older), default=None)
            innocent = {row for row in rest if file_ends and instant(row.created_at) >= file_ends}
            self._move(list(innocent), _Place.UNWRITTEN)
            self._move([row for row in rest if row not in innocent], _Place.DOUBTFUL)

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

    def _is_in_file(self, issue_id: str, before: Mapping[str, Row]) -> bool:
        return issue_id in before and issue_id not in self._absent

    def _move(self, rows: Sequence[Row], place: _Place) -> None:
        """A full disk must not fail a read, or a write that is done, and the next `compare` finds the place again."""
        if rows:
            self._remember([_Entry(row, place) for row in rows])
            with suppress(StorageError), self._database.transaction() as connection:
                connection.executemany("UPDATE latest SET place = ? WHERE id = ?", [(place, row.id) for row in rows])

    def _remember(self, new: Iterable[_Entry]) -> None:
        entries = self._load()
        for entry in new:
            entries[entry.row.id] = entry
            absent = entry.place in (_Place.UNWRITTEN, _Place.DOUBTFUL)
            (self._absent.add if absent else self._absent.discard)(entry.row.id)

    def _load(self) -> dict[str, _Entry]:
        if self._entries is None:
            with self._database.transaction() as connection:
                stored = connection.execute("SELECT line, place FROM latest").fetchall()
            self._entries = {}
            self._remember(_Entry(row, _Place(place)) for line, place in stored if (row := parse_line(line)))
        return self._entries


def _digest(row: Row) -> bytes:
    """The same for a line that another tool has only re-encoded."""
    return hashlib.sha256(json.dumps(row.record(), sort_keys=True).encode()).digest()[:16]
