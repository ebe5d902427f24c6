"""A campaign as the PM stores it: what its file asked for, and how far each item has come."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from protoagent.sdk import Document, Model, digest, omitted_if_empty, utc_now

from ...forges.api import Source
from ...project_board.api import Spend
from .file import Need

State = Literal["waiting", "building", "offered", "merged", "unchanged", "failed", "skipped", "cancelled", "reverted"]
ACHIEVED: tuple[State, ...] = ("merged", "unchanged")
UNDER_WAY: tuple[State, ...] = ("building", "offered")
ENDED: tuple[State, ...] = (*ACHIEVED, "skipped", "cancelled", "reverted")


class Repo(Model):
    key: str
    """The same for every spelling of it."""
    location: str
    name: str
    board: str = omitted_if_empty(default="")
    """The id of the team that the file named for it."""

    @classmethod
    def of(cls, source: Source) -> "Repo":
        return cls(key=source.identity, location=source.location, name=source.name)


class Step(Model):
    id: str
    title: str
    spec: str
    recipe: str
    work: str
    """A digest of what decides its change. Once that differs, what has not merged is done again."""
    needs: list[Need]
    verify: dict[str, str]
    """For each repository whose gate must pass, the recipe of that gate."""
    stop_after_failures: int
    max_open: int | None
    auto_merge: bool
    may_use_coder: bool


class Run(Model):
    """One feature, from before it is sent to its end."""

    number: int = omitted_if_empty(default=0)
    """How many features this item had before it."""
    state: State = "waiting"
    changed_at: datetime | None = omitted_if_empty(default=None)
    """When the PM last saw its state change."""
    reason: str = omitted_if_empty(default="")
    trouble: str = omitted_if_empty(default="")
    """Why the PM's last try to do something for it failed. It goes on trying."""
    board: str = omitted_if_empty(default="")
    """It is stored before anything is sent there."""
    is_local: bool = omitted_if_empty(default=False)
    """It merges in a person's checkout, and is not pushed."""
    feature: str = omitted_if_empty(default="")
    attempt: int = omitted_if_empty(default=0)
    redo: bool = omitted_if_empty(default=False)
    """The team is yet to be told to start again."""
    recipe: str = omitted_if_empty(default="")
    """The step's recipe as it was last sent."""
    pr_url: str = omitted_if_empty(default="")
    commit: str = omitted_if_empty(default="")
    """The commit that is offered."""
    merge_error: str = omitted_if_empty(default="")
    """Why a person's last try to merge that commit failed."""
    merge_commit: str = omitted_if_empty(default="")
    fork: str = omitted_if_empty(default="")
    """Where several commits that were merged by a fast-forward begin."""
    spend: Spend | None = omitted_if_empty(default=None)
    needs_person: bool = omitted_if_empty(default=False)
    excused: bool = omitted_if_empty(default=False)
    """It had failed when a person resumed the campaign, so it does not pause it again."""
    read_at: str = omitted_if_empty(default="")
    """A digest of how its feature stood when its spend and its offer were last read."""


class Item(Model):
    step: str
    repo: str
    wave: int
    after: list[str] = omitted_if_empty(default_factory=list)
    """The repositories of its step that it depends on."""
    left_out: Literal["", "skipped", "dropped", "kept"] = omitted_if_empty(default="")
    """`kept` is a merge whose undoing was skipped."""
    run: Run = Field(default_factory=Run)
    undo: Run | None = omitted_if_empty(default=None)
    undos: int = omitted_if_empty(default=0)
    """How many features that were to undo it have been put aside."""

    @property
    def key(self) -> str:
        return key_of(self.step, self.repo)

    @property
    def current(self) -> Run:
        return self.undo or self.run


class Wait(Model):
    met: list[str] = []
    """The repositories whose merges have their tags; for a command or an approval, one empty name."""
    reason: str = ""
    needs_person: bool = False
    declined: bool = omitted_if_empty(default=False)


class Budget(Model):
    usd: float | None = None
    runs: int | None = None


class Campaign(Document):
    name: str = ""
    file: str = omitted_if_empty(default="")
    """The path that it was last applied from. It is empty if it was given as text."""
    goal: Literal["apply", "abort", "revert"] = "apply"
    paused: str = ""
    """Why it is."""
    resting: bool = False
    """Nothing more can happen without a person."""
    began: datetime | None = omitted_if_empty(default=None)
    """When it was first applied, or applied again after a stop, or began to be reverted."""
    started: datetime = Field(default_factory=utc_now)
    """When the items that are now being worked on were last applied, retried or resumed."""
    ended_before: int = 0
    """How many items had ended by then."""
    budget: Budget = Field(default_factory=Budget)
    spent_on_replaced: Spend = Field(default_factory=Spend)
    repos: dict[str, Repo] = {}
    steps: dict[str, Step] = {}
    """Each comes after those that it needs."""
    items: dict[str, Item] = {}
    skipped: list[str] = omitted_if_empty(default_factory=list)
    """The repositories that were taken out of every step, also of those that the file gains later."""
    waits: dict[str, Wait] = {}
    teams: dict[str, str] = {}
    """By repository, the name of the team that was made for it. It is stored before that team is."""

    @property
    def hold_id(self) -> str:
        return digest("campaign", self.name)[:12]

    @property
    def spend(self) -> Spend:
        runs = (run for item in self.items.values() for run in (item.run, item.undo) if run)
        return sum((run.spend for run in runs if run.spend), self.spent_on_replaced)

    def label_of(self, item: Item) -> str:
        """What its current feature is held as, on its way to the team."""
        return f"{self.name}/{item.step}/{digest(item.repo)[:6]}-{item.run.number}" + (
            f"-undo-{item.undo.number}" if item.undo else ""
        )


def key_of(step: str, repo: str) -> str:
    return f"{step} {repo}"


def wait_key(step: Step, need: Need) -> str:
    return f"{step.id}#{digest(need.model_dump_json())[:6]}"
