"""The edits of one write, made in the ways that both br and bd accept."""

import secrets
import string
import uuid
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import islice

from protoagent.sdk import NotFound, shorten

from .contents import Contents
from .folder import BeadsFolder, clean_prefix
from .journal import Journal
from .rows import AUTHOR, Record, Row, instant, row_of


class Issue:
    """One issue while it is being edited. Keys that we do not know are left alone."""

    def __init__(self, record: Record, timestamp: str, dolt: bool) -> None:
        self.record = record
        self.timestamp = timestamp
        self._dolt = dolt

    def set(self, **fields: object) -> None:
        """Empty values remove their key, as beads writes them."""
        for key, value in fields.items():
            if value is None or value == "" or value == []:
                self.record.pop(key, None)
            else:
                self.record[key] = value

    def label(self, add: Iterable[str] = (), drop: Callable[[str], bool] | Iterable[str] = ()) -> None:
        dropped = drop if callable(drop) else frozenset(drop).__contains__
        kept = [label for label in self.record.get("labels") or [] if not dropped(str(label).strip().lower())]
        present = {str(label).strip().lower() for label in kept}
        self.set(labels=kept + [label for label in add if label not in present])

    def note(self, tag: str, values: Iterable[str]) -> None:
        """Replace the `tag: value` lines of the notes, and keep whatever else is there."""
        notes = self.record.get("notes")
        kept = [line for line in str(notes).split("\n") if not line.startswith(f"{tag}: ")] if notes else []
        self.set(notes="\n".join(kept + [f"{tag}: {' '.join(value.splitlines())}" for value in values if value]))

    def comment(self, text: str) -> None:
        comment_id = str(uuid.uuid4()) if self._dolt else secrets.randbelow(2**53 - 1) + 1
        comment = {"id": comment_id, "issue_id": self.record["id"], "author": AUTHOR, "text": text.replace("\0", "")}
        self.set(comments=[*(self.record.get("comments") or []), comment | {"created_at": self.timestamp}])

    def edge(self, target: str, kind: str | None) -> None:
        """Set the one edge to `target`, or remove it when `kind` is None."""
        edges = [edge for edge in self.record.get("dependencies") or [] if str(edge["depends_on_id"]) != target]
        if kind:
            new = {"issue_id": self.record["id"], "depends_on_id": target, "type": kind}
            edges.append(new | {"created_at": self.timestamp, "created_by": AUTHOR})
        self.set(dependencies=edges)


class Draft:
    def __init__(self, contents: Contents, beads: BeadsFolder, journal: Journal, now: datetime) -> None:
        self.changed: dict[str, Row] = {}
        self.rows: Mapping[str, Row] = ChainMap(self.changed, contents.rows)  # type: ignore[arg-type]
        self.now = now
        self._contents = contents
        self._beads = beads
        self._journal = journal

    def feature(self, feature_id: str) -> Row:
        return find_feature(self.rows, feature_id)

    def keyed(self, key: str) -> Row | None:
        """The issue that was made for a dispatch key, even if its line has since left the file."""
        known = self.rows[self._contents.keys[key]] if key in self._contents.keys else self._journal.row_for_key(key)
        return known and self.rows.get(known.id, known)

    def titled(self, title_hash: int) -> list[Row]:
        everything = (*self._contents.rows.values(), *self.changed.values())
        return [self.rows[row.id] for row in everything if row.title_hash == title_hash]

    @contextmanager
    def edit(self, feature_id: str) -> Iterator[Issue]:
        """Edit a feature. If anything changes, `updated_at` moves forward, since the newer line wins in beads."""
        with self.revise(self.feature(feature_id)) as issue:
            yield issue

    @contextmanager
    def revise(self, row: Row) -> Iterator[Issue]:
        """Like `edit`, for any row."""
        step = timedelta(seconds=1) if self._beads.dolt else timedelta(microseconds=1)
        latest = max(instant(row.updated_at), instant(row.created_at))
        moment = max(self.now, min(latest, datetime.max.replace(tzinfo=latest.tzinfo) - step) + step)
        issue = Issue(row.record(), self._timestamp(moment), self._beads.dolt)
        yield issue
        if issue.record != row.record():
            issue.set(updated_at=issue.timestamp, priority=issue.record.get("priority", row.priority))
            self.changed[row.id] = _settled(issue, b"\r" if row.line.endswith(b"\r") else b"")

    @contextmanager
    def create(self, title: str, issue_type: str) -> Iterator[Issue]:
        timestamp = self._timestamp(self.now)
        record: Record = {"id": self._new_id(), "title": title, "status": "open", "priority": 2}
        record |= {"issue_type": issue_type, "created_at": timestamp, "created_by": AUTHOR, "updated_at": timestamp}
        yield Issue(record, timestamp, self._beads.dolt)
        self.changed[record["id"]] = row_of(record, self._contents.line_ending)

    def _timestamp(self, moment: datetime) -> str:
        return moment.isoformat(timespec="seconds" if self._beads.dolt else "microseconds").replace("+00:00", "Z")

    def _new_id(self) -> str:
        """Random and flat, with the workspace's prefix or else the one that its issues mostly have."""
        prefix = self._beads.prefix or _usual_prefix(islice(self._contents.rows, 200)) or "bd"
        while True:
            new = f"{prefix}-{''.join(secrets.choice(string.digits + string.ascii_lowercase) for _ in range(6))}"
            if new not in self.rows and not self._journal.knows(new):
                return new


def _usual_prefix(ids: Iterable[str]) -> str:
    """The longest start that nearly all of a family of ids share. Both a prefix and a slug can hold hyphens."""
    starts = Counter(it[:place] for it in ids for place, letter in enumerate(it[:65]) if letter == "-")
    enough = 0.8 * max(starts.values(), default=0)
    return clean_prefix(max((start for start, count in starts.items() if count >= enough), key=len, default=""))


def _settled(issue: Issue, ending: bytes) -> Row:
    """bd refuses a whole file unless `closed_at` is on exactly the closed issues, which an edit by hand can upset."""
    row = row_of(issue.record, ending)
    if row.status == "closed" and not issue.record.get("closed_at"):
        issue.set(closed_at=issue.timestamp)
    elif not row.closed and "closed_at" in issue.record:
        issue.set(closed_at=None, close_reason=None)
    else:
        return row
    return row_of(issue.record, ending)


def find_feature(rows: Mapping[str, Row], feature_id: str) -> Row:
    row = rows.get(feature_id)
    if row is None or not row.is_feature:
        raise NotFound(f"This board has no feature {shorten(feature_id, 80)}.", code="unknown_feature")
    return row
