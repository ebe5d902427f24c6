"""Small beads files in each dialect, and a board opened on one without a daemon."""

import json
import os
from itertools import count

from protoagent.basics.clock import utc_now
from protoagent_plugins.project_board.board import transitions
from protoagent_plugins.project_board.board.beads.folder import BeadsFolder
from protoagent_plugins.project_board.board.beads.journal import Journal
from protoagent_plugins.project_board.board.beads.store import Store
from protoagent_plugins.project_board.board.creation import NewFeature, create_feature
from protoagent_plugins.project_board.board.view import View

THEN = "2025-03-01T10:00:00Z"

_saves = count(1)


def issue(issue_id, *, waits_for=(), parent=None, **fields):
    edges = [(target, "blocks") for target in waits_for] + ([(parent, "parent-child")] if parent else [])
    record = {"id": issue_id, "title": f"Work on {issue_id}", "description": "Do it.", "status": "open"}
    record |= {"priority": 2, "issue_type": "feature", "created_at": THEN, "updated_at": THEN}
    if edges:
        record["dependencies"] = [{"issue_id": issue_id, "depends_on_id": it, "type": kind} for it, kind in edges]
    return record | fields


def jsonl(*records):
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


def save(path, data):
    """Write in place, as an editor does. The mtime always differs, since tests outrun the file system's clock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    os.utime(path, ns=(0, path.stat().st_mtime_ns + next(_saves)))


def records_in(path):
    return {record["id"]: record for record in map(json.loads, filter(bytes.strip, path.read_bytes().split(b"\n")))}


def changed_lines(before, after):
    return [new for old, new in zip(before.split(b"\n"), after.split(b"\n"), strict=True) if old != new]


# Each has the features x-1 (backlog), x-2 (done) and x-3 (ready, waiting for x-1), and one line that is not a feature.
DIALECTS = {
    "br": jsonl(
        issue("x-1", updated_at="2025-03-01T10:00:00.123456789Z", source_repo=".", compaction_level=0),
        issue("x-2", status="closed", closed_at=THEN, comments=[{"id": 1, "issue_id": "x-2", "text": "Shipped"}]),
        issue("x-3", labels=["ready"], waits_for=["x-1"]),
        issue("x-4", status="tombstone", deleted_at=THEN, original_type="task"),
    ),
    "bd-sqlite": jsonl(
        issue("x-1", title="a <b> & c", updated_at="2025-03-01T02:00:00.5-08:00", content_hash="00ff"),
        issue("x-2", status="closed", closed_at=THEN),
        issue("x-3", labels=["ready"], waits_for=["x-1"]),
        issue("x-wisp-5", ephemeral=True),
    ).replace(b"<", b"\\u003c"),
    "bd-dolt": jsonl(
        issue("x-3", _type="issue", labels=["ready"], waits_for=["x-1"], dependency_count=1),
        {"_type": "memory", "key": "style", "value": "Use tabs."},
        issue("x-1", _type="issue", metadata={"team": ["a", {"b": None}]}),
        issue("x-2", _type="issue", status="closed", closed_at=THEN),
    ),
}


class LocalBoard:
    """The real store and journal on `folder`/.beads."""

    def __init__(self, folder, data=None, *, dolt=False, journal=None):
        self.folder, self.file = folder / ".beads", folder / ".beads" / "issues.jsonl"
        self._journal_path = journal or folder / "journal.sqlite3"
        if data is not None:
            save(self.file, data)
        if dolt:
            (self.folder / "metadata.json").write_text('{"backend": "dolt"}')
        self._open()

    def _open(self):
        self.journal = Journal(self._journal_path)
        self.store = Store(BeadsFolder.at(self.folder), self.journal, utc_now)

    def close(self):
        self.journal.close()

    def restart(self):
        self.close()
        self._open()

    def view(self):
        self.store.reload()
        return View.of(self.store.contents.rows, {})

    def brief(self, feature_id):
        view = self.view()
        return view.brief(view.feature(feature_id))

    def lanes(self):
        view = self.view()
        return {row.id: view.brief(row).board_state for row in view.features()}

    def do(self, change, *args, **options):
        return self.store.write(lambda draft: change(draft, *args, **options))

    def create(self, title, *, key="", reuse_open=False, ready=True, **fields):
        new = NewFeature(title=title, spec="Do it.", **fields)
        return self.do(create_feature, new, key=key, reuse_open=reuse_open, ready=ready)

    def add(self, title, **options):
        return self.create(title, **options).row.id

    def merge(self, feature_id):
        self.do(transitions.mark_merged, feature_id, "", "abc1234")

    def edit_by_hand(self, feature_id, **fields):
        records = records_in(self.file)
        records[feature_id] |= fields
        save(self.file, jsonl(*records.values()))

    def remove_by_hand(self, feature_id):
        lines = self.file.read_bytes().splitlines(keepends=True)
        save(self.file, b"".join(line for line in lines if json.loads(line)["id"] != feature_id))
