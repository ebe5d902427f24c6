"""Where the loop is with one feature."""

from typing import Literal

from protoagent.sdk import Model, safe_name

from ...forges.api import Offer

FeedbackKind = Literal["gate", "ci", "review", "conflict", "coder"]


class Feedback(Model):
    kind: FeedbackKind
    id: str
    """The same piece of feedback always has the same id, and goes to the coder once."""
    summary: str
    detail: str = ""
    needs_base: bool = False
    """It concerns the branch joined with today's base, so the base is merged in first."""


class Work(Model):
    """Saved before each step that it leads to, so that a restart takes up the step it was in."""

    feature_id: str
    stage: Literal["code", "commit", "gate", "offer", "offered", "kept"] = "code"
    """`kept` is the end for work that finished without merging: its worktree and branch stay."""
    head: str = ""
    """The last commit that the loop made or adopted."""
    start: str = ""
    """What the worktree had checked out when the coder's run began; empty once what it left is committed."""
    passed_trees: list[str] = []
    """Digests of a tree and the gate command that it passed."""
    offer: Offer | None = None
    feedback: Feedback | None = None
    answered: list[str] = []
    rounds: dict[FeedbackKind, int] = {}

    @property
    def branch(self) -> str:
        return branch_of(self.feature_id)

    def start_over(self) -> None:
        """A person readied it again: the rounds are theirs to spend anew, and the commits stay."""
        self.stage, self.answered, self.rounds = "code", [], {}

    def note_passed(self, tree: str) -> None:
        self.passed_trees = [*self.passed_trees[-3:], tree]


def branch_of(feature_id: str) -> str:
    return f"feat/{safe_name(feature_id)}"
