"""One line of issues.jsonl."""

import json
import re
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import ConfigDict, Field, ValidationError

from protoagent.sdk import BadInput, Model, parse_json, shorten, validate

from ..wire import fold_title
from .close_reasons import BY_HAND, Close, read_close

Record = dict[str, Any]

AUTHOR = "protoagent"
ATTEMPT_LABEL = "attempt:"
BLOCKED_COMMENT = "blocked: "
KEY_LABEL = "key:"
KEY_NOTE = "key"
HOLD_NOTE = "pm-hold"
RECIPE_NOTE = "recipe"
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)

# Statuses that people type and br accepts, as the shared status and the labels that mean the same.
_TYPED_STATUSES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("done", "complete", "completed", "finished", "resolved"), ("closed",)),
    **dict.fromkeys(("cancelled", "canceled"), ("closed", "cancelled")),
    "in_review": ("in_progress", "in-review"),
}
_TYPED_EDGES = dict.fromkeys(("blocked-by", "blockedby", "is-blocked-by", "depends-on", "dependson"), "blocks")
_PULL_REQUEST = re.compile(r"https?://\S+/(pull|pulls|merge_requests)/\d+/?")


class _Edge(Model):
    depends_on_id: str
    type: str | None = None


class _Comment(Model):
    text: str | None = None


class _Issue(Model):
    """The keys that we read. Any others stay in the line's bytes."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    line_type: str | None = Field("issue", alias="_type", pattern="^issue$")
    id: str = Field(min_length=1)
    title: str
    description: str | None = None
    design: str | None = None
    acceptance_criteria: str | None = None
    notes: str | None = None
    status: str | None = None
    issue_type: str | None = None
    priority: int | None = None
    assignee: str | None = None
    created_at: str | None = None
    created_by: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    defer_until: str | None = None
    close_reason: str | None = None
    external_ref: str | None = None
    labels: list[str] | None = None
    dependencies: list[_Edge] | None = None
    comments: list[_Comment] | None = None
    pinned: bool | None = None
    is_template: bool | None = None
    ephemeral: bool | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """An issue's line, and the few facts about it that stay in memory. Words are in lower case."""

    line: bytes
    id: str
    title: str
    title_hash: int
    status: str
    issue_type: str
    priority: int
    assignee: str
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    """The digests of its dispatch keys."""
    edges: tuple[tuple[str, str], ...]
    """Each is (type, target id)."""
    created_at: str
    made_here: bool
    """A protoagent daemon created it."""
    updated_at: str
    closed_at: str
    defer_until: str
    is_feature: bool
    buildable: bool
    pinned: bool
    has_spec: bool
    pr_url: str
    close: Close
    """What the reason says, if it is closed."""
    blocked_reason: str
    holds: tuple[tuple[str, str], ...]
    """The id and the reason of each hold that a PM has put on it."""
    recipe: str
    """The id of its recipe and the number of its attempt, if it has one."""

    @property
    def merge_commit(self) -> str:
        return self.close.merge_commit

    @property
    def closed(self) -> bool:
        return self.status in ("closed", "tombstone")

    def record(self) -> Record:
        record: Record = json.loads(self.line)
        return record

    def label_values(self, prefix: str) -> list[str]:
        return [label.removeprefix(prefix) for label in self.labels if label.startswith(prefix)]


def parse_line(line: bytes, where: str = "The line") -> Row | None:
    """The issue on `line`; None for a blank line or one of bd's non-issue lines. `where` starts any error."""
    if not line.strip():
        return None
    if line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")):
        raise BadInput(f"{where} is a git conflict marker.")
    if line.count(b"[") + line.count(b"{") > 64:
        parse_json(line, where)  # Only such a line can be nested past the limit.
    try:
        return _row(line, _Issue.model_validate_json(line))
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            raise BadInput(f"{where} is not a whole JSON object in UTF-8.") from None
    value = parse_json(line, where)
    if isinstance(value, dict) and ("_schema" in value or value.get("_type") not in (None, "issue")):
        return None
    return _row(line, validate(_Issue, value, where))


def row_of(record: Record, ending: bytes = b"") -> Row:
    line = json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + ending
    return _row(line, _Issue.model_validate_json(line))


def instant(timestamp: str) -> datetime:
    """Timestamps come in any zone and with up to nine digits. One that cannot be read is older than any other."""
    try:
        parsed = datetime.fromisoformat(timestamp)
        return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        return LONG_AGO


def noted(notes: str | None, tag: str) -> list[str]:
    """The values of the `tag: value` lines in an issue's notes, which hold what no beads field can."""
    prefix = f"{tag}: "
    return [line.removeprefix(prefix).strip() for line in (notes or "").split("\n") if line.startswith(prefix)]


def _word(given: str | None, default: str) -> str:
    return sys.intern((given or "").strip().lower() or default)


def _edge_type(given: str | None) -> str:
    typed = _word(given, "blocks").replace("_", "-").replace(" ", "-")
    return _TYPED_EDGES.get(typed, typed)


def _row(line: bytes, issue: _Issue) -> Row:
    typed = _word(issue.status, "open").replace("-", "_").replace(" ", "_")
    status, *implied = _TYPED_STATUSES.get(typed, (typed,))
    labels = (*(_word(label, "") for label in issue.labels or ()), *implied)
    keys = [label.removeprefix(KEY_LABEL) for label in labels if label.startswith(KEY_LABEL)]
    issue_type = _word(issue.issue_type, "task")
    link = issue.external_ref or ""
    reasons = [it.text for it in issue.comments or () if it.text and it.text.startswith(BLOCKED_COMMENT)]
    pinned = issue.pinned or status == "pinned"
    return Row(
        line=line,
        id=issue.id,
        title=issue.title,
        title_hash=hash(fold_title(issue.title)),
        status=sys.intern(status),
        issue_type=issue_type,
        priority=2 if issue.priority is None else issue.priority,
        assignee=(issue.assignee or "").strip(),
        labels=labels,
        keys=(*keys, *noted(issue.notes, KEY_NOTE)),
        edges=tuple((_edge_type(it.type), it.depends_on_id) for it in issue.dependencies or ()),
        created_at=issue.created_at or "",
        made_here=issue.created_by == AUTHOR,
        updated_at=issue.updated_at or "",
        closed_at=issue.closed_at or "",
        defer_until=(issue.defer_until or "").strip(),
        is_feature=not (status == "tombstone" or issue.is_template or issue.ephemeral or "-wisp-" in issue.id),
        buildable=issue_type not in ("epic", "milestone") and not pinned,
        pinned=pinned,
        has_spec=bool((issue.description or "").strip()),
        pr_url=next(iter(noted(issue.notes, "pr")), link if _PULL_REQUEST.fullmatch(link) else ""),
        close=read_close(issue.close_reason) if issue.close_reason and status == "closed" else BY_HAND,
        blocked_reason=shorten(reasons[-1].removeprefix(BLOCKED_COMMENT), 1000) if reasons else "",
        holds=tuple(it.partition(" ")[::2] for it in noted(issue.notes, HOLD_NOTE)),
        recipe=next(iter(noted(issue.notes, RECIPE_NOTE)), ""),
    )
