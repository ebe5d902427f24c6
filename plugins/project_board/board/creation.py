"""Making and editing features."""

from dataclasses import dataclass
from typing import Annotated, Literal, NoReturn

from pydantic import Field

from protoagent.sdk import ANY_CASE, Arguments, BadInput, Conflict, Model, TextList, Word, digest

from .beads.draft import Draft, Issue
from .beads.rows import KEY_LABEL, KEY_NOTE, Row, noted
from .dependencies import add_dependency, set_dependencies
from .lanes import PARENT_EDGE, blockers_of, lane_of
from .transitions import make_ready
from .wire import Criteria, Priority, Prose, Title, fold_title, title_taken

Difficulty = Annotated[Literal["", "small", "medium", "large", "architectural"], ANY_CASE]
DIFFICULTY_LABEL = "diff:"
ROOM_FOR_LABELS = 36
"""br allows 64, and the loop needs the rest for lanes and attempts."""


class FeatureFields(Arguments):
    """What a person may set on a feature. None leaves a field as it is."""

    spec: Prose | None = Field(None, description="What to build.")
    acceptance_criteria: Criteria | None = None
    design: Prose | None = None
    files_to_modify: TextList | None = None
    priority: Priority | None = Field(None, description="0 is the most urgent, 4 the least.")
    difficulty: Difficulty | None = None
    depends_on: TextList | None = Field(None, description="Features on this board that must merge first.")
    foundation: bool | None = Field(None, description="Other work builds on it.")
    source_issue: Word | None = None


class NewFeature(FeatureFields):
    title: Title
    parent: Word = Field("", description="The epic that it belongs to.")
    project: Word = Field("", description="Accepted for older callers; a board has one project.")


class FeatureChange(FeatureFields):
    title: Title | None = None
    force: bool = Field(False, description="Edit it even while it is being built.")


@dataclass(frozen=True)
class Made:
    row: Row
    created: bool
    on_board: bool = True


class NewEpic(Arguments):
    title: Title
    description: Prose = ""
    epic_id: Word = Field("", description="The epic that this one belongs to.")


class EpicRef(Model):
    id: str
    title: str


def create_feature(
    draft: Draft,
    new: NewFeature,
    *,
    key: str = "",
    reuse_open: bool = False,
    reuse_same_spec: bool = False,
    ready: bool = False,
) -> Made:
    """The key goes into the same line as the feature, so neither is ever stored without the other."""
    if key and (known := draft.keyed(digest(key))):
        return Made(known, created=False, on_board=known.id in draft.rows)
    twins = draft.titled(hash(fold_title(new.title)))
    unfinished = [row for row in twins if row.is_feature and row.buildable and not row.closed]
    if reuse_same_spec:
        unfinished = [row for row in unfinished if row.record().get("description") == new.spec]
    if unfinished and reuse_open:
        unfinished = [row for row in unfinished if not _differences(row, new)] or _refuse(unfinished[0], new)
    if unfinished and (reuse_open or reuse_same_spec):
        with draft.edit(unfinished[0].id) as issue:
            _add_key(issue, key)
        return Made(draft.feature(unfinished[0].id), created=False)
    with draft.create(new.title, "feature") as issue:
        feature_id = issue.record["id"]
        _apply(issue, new)
        _add_key(issue, key)
        if twins:
            issue.note("id", [feature_id])  # br takes a new issue with the same content for the old one.
        if new.parent:
            issue.edge(draft.feature(new.parent).id, PARENT_EDGE)
    for blocker in new.depends_on or []:
        add_dependency(draft, feature_id, blocker)
    if ready:
        make_ready(draft, feature_id)
    return Made(draft.feature(feature_id), created=True)


def create_epic(draft: Draft, new: NewEpic) -> Row:
    with draft.create(new.title, "epic") as issue:
        issue.set(description=new.description)
        if draft.titled(hash(fold_title(new.title))):
            issue.note("id", [issue.record["id"]])
        if new.epic_id:
            issue.edge(draft.feature(new.epic_id).id, PARENT_EDGE)
    return draft.feature(issue.record["id"])


def update_feature(draft: Draft, feature_id: str, change: FeatureChange) -> None:
    lane = lane_of(draft.feature(feature_id))
    if lane == "in_progress" and not change.force:
        raise BadInput(f"{feature_id} is being built; say that it is to be edited anyway (--force).", code="wrong_lane")
    if change.spec is not None and not change.spec.strip() and lane != "backlog":
        raise BadInput(f"{feature_id} has left the backlog, so it must keep a spec.", code="no_spec")
    with draft.edit(feature_id) as issue:
        if change.title:
            issue.set(title=change.title)
        _apply(issue, change)
    if change.depends_on is not None:
        set_dependencies(draft, feature_id, change.depends_on)


def _differences(row: Row, new: NewFeature) -> list[str]:
    """What `new` asks for that the feature does not have, and would be dropped if that feature stood for it."""
    record = row.record()

    def differs(asked: str | None, key: str) -> bool:
        return bool(asked and asked.split() != str(record.get(key) or "").split())

    found = {
        "spec": differs(new.spec, "description"),
        "acceptance criteria": differs(new.acceptance_criteria, "acceptance_criteria"),
        "design": differs(new.design, "design"),
        "files": not set(new.files_to_modify or ()) <= set(noted(record.get("notes"), "file")),
        "priority": new.priority not in (None, 2, row.priority),
        "blockers": not set(new.depends_on or ()) <= set(blockers_of(row)),
    }
    return [name for name, different in found.items() if different]


def _refuse(twin: Row, new: NewFeature) -> NoReturn:
    raise Conflict(title_taken(twin.id, " and ".join(_differences(twin, new))), code="title_taken")


def _add_key(issue: Issue, key: str) -> None:
    if not key:
        return
    if len(issue.record.get("labels") or []) < ROOM_FOR_LABELS:
        issue.label(add=[KEY_LABEL + digest(key)])
    else:
        issue.note(KEY_NOTE, [*noted(issue.record.get("notes"), KEY_NOTE), digest(key)])


def _apply(issue: Issue, fields: FeatureFields) -> None:
    plain = {
        "description": fields.spec,
        "acceptance_criteria": fields.acceptance_criteria,
        "design": fields.design,
        "priority": fields.priority,
    }
    issue.set(**{key: value for key, value in plain.items() if value is not None})
    if fields.files_to_modify is not None:
        issue.note("file", fields.files_to_modify)
    if fields.source_issue is not None:
        issue.note("source-issue", [fields.source_issue])
    if fields.difficulty is not None:
        labels = [DIFFICULTY_LABEL + fields.difficulty] if fields.difficulty else []
        issue.label(add=labels, drop=lambda label: label.startswith(DIFFICULTY_LABEL) and label not in labels)
    if fields.foundation:
        issue.label(add=["foundation"])
    elif fields.foundation is False:
        issue.label(drop=["foundation"])
