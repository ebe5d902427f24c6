"""A whole feature, as routes and tools give it."""

import re
from dataclasses import asdict
from typing import Literal

from protoagent.sdk import Model

from .beads.rows import Row, noted
from .creation import DIFFICULTY_LABEL
from .lanes import blockers_of, parent_of
from .view import View
from .wire import Ending, Lane

_CANCELLED = re.compile(r"^cancelled(: |$)")
_BULLET = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)])[ \t]+(\S.*)", re.MULTILINE)


class Requirement(Model):
    """One bullet of the acceptance criteria. It is open until the feature merges."""

    id: str
    text: str
    status: Literal["open", "done"]


class Feature(Model):
    id: str
    title: str
    board_state: Lane
    state: Lane
    """The same as `board_state`: routes have always used that name, and tools this one."""
    bead_status: str
    issue_type: str
    priority: int
    spec: str
    acceptance_criteria: str
    design: str
    files_to_modify: list[str]
    difficulty: str
    source_issue: str
    parent: str
    assignee: str
    labels: list[str]
    depends_on: list[str]
    open_depends_on: list[str]
    blocked: bool
    dag_blocked: bool
    cancelled: bool
    archived: bool
    foundation: bool
    attempts: list[int]
    reason: str
    pr_url: str
    merge_commit: str
    created_at: str
    updated_at: str
    closed_at: str
    requirements: list[Requirement]
    gens_spent: int
    verified_sha: str
    project: str
    repo: str
    base_branch: str
    ending: Ending | None = None
    cancel_reason: str = ""
    """The reason that was given when it was cancelled."""
    commit: str = ""
    """The commit that is offered, which a merge can name."""
    base_commit: str = ""
    """The commit of the base that the offer is built on."""
    verdict: Literal["passed", "failed"] | None = None
    """What other repositories' gates made of that commit."""
    needs_person: bool = False
    """Its offer will not merge by itself, whatever its checks say."""

    @classmethod
    def of(cls, view: View, row: Row, repo: str = "", base_branch: str = "") -> "Feature":
        brief, record = view.brief(row), row.record()

        def text(key: str) -> str:
            return str(record.get(key) or "")

        return cls(
            **asdict(brief),
            state=brief.board_state,
            bead_status=row.status,
            issue_type=row.issue_type,
            spec=text("description"),
            acceptance_criteria=text("acceptance_criteria"),
            design=text("design"),
            files_to_modify=noted(text("notes"), "file"),
            difficulty=next(iter(row.label_values(DIFFICULTY_LABEL)), ""),
            source_issue=next(iter(noted(text("notes"), "source-issue")), ""),
            parent=parent_of(row),
            assignee=row.assignee,
            labels=[str(label) for label in record.get("labels") or []],
            depends_on=blockers_of(row),
            cancelled=brief.board_state == "cancelled",
            cancel_reason=_CANCELLED.sub("", text("close_reason")) if brief.board_state == "cancelled" else "",
            archived="archived" in row.labels,
            created_at=row.created_at,
            updated_at=row.updated_at,
            closed_at=text("closed_at"),
            requirements=_requirements(text("acceptance_criteria"), merged=brief.releases),
            gens_spent=max(brief.attempts, default=0),
            verified_sha=next(iter(row.label_values("verified:")), ""),
            project=next(iter(row.label_values("project:")), ""),
            repo=repo,
            base_branch=base_branch,
        )


def _requirements(criteria: str, *, merged: bool) -> list[Requirement]:
    texts = filter(None, map(str.strip, _BULLET.findall(criteria) or [criteria]))
    return [Requirement(id=f"r{n}", text=it, status="done" if merged else "open") for n, it in enumerate(texts, 1)]
