"""What the PM stores of work that waits: items, the links between them and features, and holds on teams' boards."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from protoagent.sdk import Arguments, Model, Text, TextList, Word, max_bytes, omitted_if_empty

Stage = Literal["tag", "command", "approval"]
STAGES: tuple[Stage, ...] = ("tag", "command", "approval")


class Node(NamedTuple):
    """A feature on a board, or the label of a work item."""

    board: str
    feature: str

    def __str__(self) -> str:
        return f"{self.board}:{self.feature}"


NO_BLOCKER = Node("", "")
"""The far end of a link that waits only for a command or a person."""


class Record(Model):
    model_config = ConfigDict(frozen=True)

    def changed(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class WorkItem(Record):
    """A feature that is kept off its board until its links allow it."""

    board: str
    label: str
    title: str
    spec: str
    acceptance_criteria: str = omitted_if_empty(default="")
    files_to_modify: TextList = omitted_if_empty(default_factory=list)
    priority: int = 2
    foundation: bool = omitted_if_empty(default=False)
    recipe: str = omitted_if_empty(default="")
    """The id of the recipe that goes with it, if it is a campaign's."""
    key: str
    """Every try to send it uses this key, whatever is edited or renamed in between."""
    given: list[str] = []
    """A digest of each spec that came with a link, so that a repeat is told from new work."""
    state: Literal["held", "sending", "sent"] = "held"
    """`sending` is stored before the first try, and means that the team may have the feature."""
    feature: str | None = omitted_if_empty(default=None)
    has_waited: bool = omitted_if_empty(default=False)
    """One of its links was open when they were last edited, or before. Only then is it sent unasked."""
    released: bool = omitted_if_empty(default=False)
    """A person said that it is to go now."""

    @property
    def node(self) -> Node:
        return Node(self.board, self.label)


class Until(Arguments):
    """What must also hold, once the blockers have merged. Several are checked in this order."""

    model_config = ConfigDict(frozen=True)

    tag: Word = omitted_if_empty(default="", description="A glob: such a tag contains the blocker's merge.")
    command: Annotated[Text, max_bytes(10_000, "10 KB")] = omitted_if_empty(
        default="", description="This shell command passes."
    )
    approval: Word = omitted_if_empty(default="", description="A person says yes to this question.")

    @model_validator(mode="before")
    @classmethod
    def _as_the_option_spells_it(cls, given: Any) -> Any:
        return {"approval" if k == "approved" else k: v for k, v in given.items()} if isinstance(given, dict) else given

    def __bool__(self) -> bool:
        return bool(self.tag or self.command.strip() or self.approval)

    def __str__(self) -> str:
        parts = [
            f"a tag {self.tag}" * bool(self.tag),
            "a command" * bool(self.command),
            "approval" * bool(self.approval),
        ]
        return " and ".join(filter(None, parts))


class Progress(Record):
    """How far a link's `until` has come. It counts only for the merge that it was made for."""

    merge_commit: str = ""
    tag: str = ""
    command: bool = False
    approval: Literal["", "approved", "declined"] = ""


class Link(Record):
    """The `from` end waits for the `to` end."""

    id: str
    from_board: str
    from_feature: str
    to_board: str
    to_feature: str
    note: str = omitted_if_empty(default="")
    advisory: bool = omitted_if_empty(default=False)
    until: Until | None = omitted_if_empty(default=None)
    progress: Progress | None = omitted_if_empty(default=None)
    asking: str = omitted_if_empty(default="")
    """Random, and part of its question's key. A question that has ended is asked anew under another."""

    @property
    def waiter(self) -> Node:
        return Node(self.from_board, self.from_feature)

    @property
    def blocker(self) -> Node:
        return Node(self.to_board, self.to_feature)

    def progress_for(self, merge_commit: str) -> Progress:
        current = self.progress and self.progress.merge_commit == merge_commit
        return self.progress if self.progress and current else Progress(merge_commit=merge_commit)

    def next_stage(self, merge_commit: str) -> Stage | None:
        """The first part of `until` that has not been met."""
        if self.until is None:
            return None
        progress = self.progress_for(merge_commit)
        met = {"tag": progress.tag, "command": progress.command, "approval": progress.approval == "approved"}
        return next((stage for stage in STAGES if getattr(self.until, stage) and not met[stage]), None)


class Hold(Record):
    """The team may be holding this feature for us. It is stored before the team is told, and goes after."""

    board: str
    feature: str
    id: str = Field(description="What the team knows it by.")

    @property
    def node(self) -> Node:
        return Node(self.board, self.feature)


class Change(Model):
    """One edit: the records as they are afterwards, and those that it removes."""

    items: list[WorkItem] = omitted_if_empty(default_factory=list)
    links: list[Link] = omitted_if_empty(default_factory=list)
    holds: list[Hold] = omitted_if_empty(default_factory=list)
    removed_items: list[Node] = omitted_if_empty(default_factory=list)
    removed_links: list[str] = omitted_if_empty(default_factory=list)
    removed_holds: list[Node] = omitted_if_empty(default_factory=list)

    def __bool__(self) -> bool:
        return any(getattr(self, name) for name in Change.model_fields)
