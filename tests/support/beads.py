"""Editing a team's board from outside, as a person with br would."""

import fcntl
import json
from datetime import UTC, datetime


def board_file(team):
    return team.repo / ".beads" / "issues.jsonl"


def issue(issue_id, **fields):
    moment = "2026-01-01T00:00:00Z"
    return {"id": issue_id, "title": f"Title of {issue_id}", "status": "open", "priority": 2} | {
        "issue_type": "feature",
        "description": "A spec.",
        "created_at": moment,
        "updated_at": moment,
        **fields,
    }


def rewrite(team, change):
    """`change` takes the list of issues and gives the new list."""
    path = board_file(team)
    path.parent.mkdir(exist_ok=True)
    with (path.parent / ".write.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        issues = [json.loads(line) for line in path.read_text().split("\n") if line] if path.exists() else []
        (path.parent / "new").write_text("".join(json.dumps(it) + "\n" for it in change(issues)))
        (path.parent / "new").replace(path)


def seed(team, *issues):
    rewrite(team, lambda present: [*present, *issues])


def close(team, issue_id, reason="closed by hand"):
    now = datetime.now(UTC).isoformat()
    closed = {"status": "closed", "closed_at": now, "updated_at": now, "close_reason": reason}
    rewrite(team, lambda issues: [it | closed if it["id"] == issue_id else it for it in issues])


def close_as_merged(team, issue_id):
    """Leave the line as a loop does after a merge, for a team that has no coder."""
    close(team, issue_id, f"merged: commit {'c' * 40}")
