"""What a board and its PM say to each other."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from protoagent.sdk import FILLED, Arguments, Model, Text, TextList, Word, digest, max_bytes, omitted_if_empty

ROUTES = "/api/plugins/project_board"
CREATE_FEATURE = "create_feature"

LaneName = Literal["backlog", "ready", "in_progress", "in_review", "blocked", "done", "cancelled"]
LANES: tuple[LaneName, ...] = get_args(LaneName)
FINISHED: tuple[LaneName, ...] = ("done", "cancelled")
Ending = Literal["merged", "closed", "closed_unmerged", "reverted"]
"""How a feature came to be `done`: by a merge, by hand, by hand over work that has not merged, or by a merge that
was then undone."""
ENDINGS: tuple[Ending, ...] = get_args(Ending)
HOLDING_ENDINGS: tuple[Ending, ...] = ("closed_unmerged", "reverted")
"""These release no dependents."""
STUCK_AFTER_ATTEMPTS = 2

_OTHER_LANE_NAMES = {"canceled": "cancelled", "closed": "done", "merged": "done"}
_STATE_WORDS = {
    "backlog": "in the backlog",
    "in_progress": "building",
    "in_review": "offered",
    "closed_unmerged": "closed, not merged",
}


def in_words(state: str) -> str:
    """A lane or an ending as a sentence has it after "is"."""
    return _STATE_WORDS.get(state, state)


def _word(given: Any) -> Any:
    return given.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(given, str) else given


def _lane(given: Any) -> Any:
    return _OTHER_LANE_NAMES.get(_word(given), _word(given)) if isinstance(given, str) else given


def _commit(given: str) -> str:
    if not re.fullmatch(r"([0-9a-f]{7,64})?", name := given.strip().lower()):
        raise ValueError("should be a commit's id, or at least its first 7 digits")
    return name


def _lines(given: Any) -> Any:
    is_list = isinstance(given, list) and all(isinstance(item, str) for item in given)
    return "\n".join(f"- {item}" for item in given) if is_list else given


def _priority(given: Any) -> Any:
    return given.strip().lstrip("Pp") if isinstance(given, str) else given


MAX_SPEC_BYTES = 100 * 1024

Lane = Annotated[LaneName, BeforeValidator(_lane)]
LaneFilter = Annotated[Literal[LaneName, ""], BeforeValidator(_lane)]
Title = Annotated[Word, FILLED]
Prose = Annotated[Text, max_bytes(MAX_SPEC_BYTES, "100 KB")]
Criteria = Annotated[Prose, BeforeValidator(_lines)]
Priority = Annotated[int, BeforeValidator(_priority), Field(ge=0, le=4)]
RetryMode = Annotated[
    Literal["continue", "fresh", "as_is"],
    BeforeValidator(_word),
    Field(description="`continue` its work; `fresh`, from a clean base; or gate and offer the branch `as_is`."),
]
CommitName = Annotated[
    str,
    AfterValidator(_commit),
    Field(description="The commit that you saw, as the diff names it. It is refused if the offer has moved since."),
]


def fold_title(title: str) -> str:
    """Titles that differ only in letter case and spacing are the same title."""
    return " ".join(title.casefold().split())


def title_taken(feature_id: str, different: str) -> str:
    return (
        f"{feature_id} is unfinished and has this title, but not this {different}. Edit it (`protoagent edit`), "
        "or ask for another (--force)."
    )


def how_to_release(feature_id: str, board: str = "") -> str:
    command = f"`protoagent done {board or 'BOARD'} {feature_id}`" + ("" if board else " or the tool board_mark_done")
    return f"If nothing of {feature_id} needs to merge, marking it done releases what waits for it ({command})."


@dataclass(frozen=True, slots=True)
class OpenOffer:
    commit: str
    needs_person: bool
    """It will not merge by itself, or is stuck on something that only a person can clear."""


@dataclass(frozen=True, slots=True)
class Brief:
    """What a PM mirrors of a feature. A dataclass, since it holds one for every feature in the fleet."""

    id: str
    title: str
    board_state: Lane
    priority: int = 2
    blocked: bool = False
    dag_blocked: bool = False
    foundation: bool = False
    attempts: tuple[int, ...] = ()
    open_depends_on: tuple[str, ...] = ()
    pr_url: str = ""
    merge_commit: str = ""
    reason: str = ""
    """Why it is blocked, what it is waiting for, or why it is done without a merge."""
    ending: Annotated[Ending | None, omitted_if_empty()] = None
    """None unless it is done. A team that does not send it is taken to close only what has merged."""
    holds: Annotated[tuple[str, ...], omitted_if_empty()] = ()
    """The ids of the holds that PMs have put on it."""
    offer: Annotated[OpenOffer | None, omitted_if_empty()] = None
    """None unless it is offered, and from a team that does not send it."""
    at: Annotated[datetime | None, omitted_if_empty()] = None
    """When it finished or, until then, when it was created."""

    @property
    def releases(self) -> bool:
        """Whether work that waits for it may go on."""
        return self.board_state == "done" and self.ending not in HOLDING_ENDINGS

    @property
    def blocker_state(self) -> str:
        """Its lane or, where `done` would mislead those who wait for it, its ending."""
        return self.ending if self.ending and not self.releases else self.board_state

    @property
    def finished(self) -> bool:
        return self.board_state in FINISHED

    @property
    def held_up(self) -> bool:
        return not self.finished and (self.board_state == "blocked" or self.blocked or self.dag_blocked)

    @property
    def stuck(self) -> bool:
        return not self.finished and len(self.attempts) >= STUCK_AFTER_ATTEMPTS


class OpenQuestion(Model):
    id: str
    title: str
    expires_at: datetime


class DailyStatus(Model):
    """A team's merges and spend since midnight UTC, and whether it waits for a person."""

    merged: int = 0
    runs: int = 0
    tokens: int | None = None
    cost_usd: float | None = None
    runs_without_cost: int = 0
    paused: bool = False
    has_coder: bool = True
    unbuildable: int = 0
    """The features that are ready, and wait only for the team to have a coder."""
    questions: list[OpenQuestion] = []
    tag: str = ""
    """Differs once anything else in it does."""

    def tagged(self) -> "DailyStatus":
        return self.model_copy(update={"tag": digest(self.model_dump_json())[:12]})


class Changes(Model):
    cursor: str
    reset: bool
    """The cursor was unknown, and `features` is the whole board."""
    features: list[Brief]
    removed: list[str] = []
    warnings: list[str] = []
    pulse: DailyStatus | None = omitted_if_empty(default=None)


class Item(Model):
    """A feature in a list for people."""

    id: str
    title: str
    state: Lane
    priority: int = 2
    attempts: int = omitted_if_empty(default=0)
    pr_url: str = omitted_if_empty(default="")
    merge_commit: str = omitted_if_empty(default="")
    reason: str = omitted_if_empty(default="")

    @classmethod
    def of(cls, brief: Brief) -> "Item":
        return cls(
            id=brief.id,
            title=brief.title,
            state=brief.board_state,
            priority=brief.priority,
            attempts=len(brief.attempts),
            pr_url=brief.pr_url,
            merge_commit=brief.merge_commit,
            reason=brief.reason,
        )

    def headline(self, board: str) -> str:
        """One line for the activity feed, after the kind of event."""
        note = self.reason or self.pr_url
        return f'{board} {self.id} "{self.title}"' + (f": {note}" if note else "")


class Listed(Model):
    """A feature in a full listing, with every key always there."""

    id: str
    title: str
    state: Lane
    priority: int
    blocked: bool
    dag_blocked: bool
    foundation: bool
    attempts: tuple[int, ...]
    open_depends_on: tuple[str, ...]
    pr_url: str
    merge_commit: str
    reason: str
    ending: Ending | None

    @classmethod
    def of(cls, brief: Brief) -> "Listed":
        return cls(
            state=brief.board_state, **{name: getattr(brief, name) for name in cls.model_fields if name != "state"}
        )


class FeatureRef(Model):
    id: Annotated[str, Field(min_length=1)]
    title: str
    state: Lane


class Work(Arguments):
    """A feature to build."""

    title: Title
    spec: Annotated[Prose, FILLED] = Field(description="What to build.")
    acceptance_criteria: Criteria = ""
    files_to_modify: TextList = []
    priority: Priority = Field(2, description="0 is the most urgent, 4 the least.")
    foundation: bool = Field(False, description="Other work builds on it.")


class TakeIssue(Arguments):
    """An issue to build. It gives the title and the spec."""

    issue: Annotated[Word, FILLED] = Field(description="Its URL.")
    acceptance_criteria: Criteria = ""
    files_to_modify: TextList = []
    priority: Priority = 2
    foundation: bool = False


class Shipped(Model):
    """A blocker that is done, as the jobs of the work that waited for it are told."""

    board: str
    feature: str
    title: str = ""
    repo: str = ""
    merge_commit: Annotated[str, AfterValidator(_commit)] = ""
    pr_url: str = ""
    tag: Annotated[str, Field(pattern=r"^[^\s:*]+$")] | None = None


class PmHold(Arguments):
    id: str = Field("", pattern=r"^\w{0,64}$", description="Whose it is. With none, every hold is lifted.")
    reason: Annotated[Text, max_bytes(4000, "4 KB")] = Field("", description="With none, the hold is lifted.")


class Tags(Model):
    tags: list[str]


class CreateFeature(Work):
    """The data part of a dispatch."""

    key: Word = ""
    reuse_open: bool = Field(False, description="If an unfinished feature has this title, answer with that one.")
    blockers: list[Shipped] = omitted_if_empty(default_factory=list)
    hold: PmHold | None = omitted_if_empty(default=None)
    recipe: dict[str, Any] | None = omitted_if_empty(default=None, description="How to build it, for a campaign.")


class Created(Model):
    feature: FeatureRef
    created: bool
