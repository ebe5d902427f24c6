"""Where the loop is with one feature."""

from typing import Literal

from protoagent.sdk import Model, safe_name

from ...forges.api import USUAL_PREFIX, Offer

FeedbackKind = Literal["gate", "ci", "review", "conflict", "coder", "screen", "hook", "reviewer", "spec"]
Stage = Literal["script", "code", "commit", "screen", "gate", "review", "offer", "offered", "kept"]
Place = Literal["workspace", "checkout", "forge"]
"""Where, besides the clone, a feature's branch is, and so where someone else can move it."""


class Feedback(Model):
    kind: FeedbackKind
    id: str
    """The same piece of feedback always has the same id, and goes to the coder once."""
    summary: str
    detail: str = ""
    needs_base: bool = False
    """It concerns the branch joined with today's base, so the base is merged in first."""
    may_need_nothing: bool = False
    """A coder that changes nothing in answer has not failed."""


class Screened(Model):
    """What screening found out about a commit that may be offered."""

    head: str
    fork: str = ""
    """The commit of the base that it is built on."""
    rules: str
    """A digest of the settings that say what is protected."""
    protected: dict[str, str]
    """Files whose change a person must see before it merges, each with the reason."""
    commits: list[str]
    trailers: list[str]
    before: dict[str, str]
    """As `MergedWork.before`."""


class FailedRun(Model):
    """The work before and after a run whose leavings the next run should not start from."""

    start: str
    end: str | None = None
    """None until what it left has been committed."""


class Work(Model):
    """Saved before each step that it leads to, so that a restart takes up the step it was in."""

    feature_id: str
    branch_prefix: str = USUAL_PREFIX
    """The team's when the work began."""
    claimant: str = ""
    """The name under which this team claimed it, which outlasts a change of the team's name."""
    stage: Stage = "code"
    """`kept` is the end for work that finished without merging."""
    head: str = ""
    """The work's last commit. It is empty until the work changes a file, since the base would pass for its merge."""
    base: str = ""
    """The base as it was when the work was last compared with it."""
    seen: dict[Place, str] = {}
    """The commit that each place had when it was last looked at or moved."""
    unshown: bool = False
    """The workspace or the clone may hold work that the user's checkout has not been given."""
    answering: str = ""
    """The commit that `feedback` is about."""
    joining: str = ""
    """The commit of the base whose conflicts the coder is resolving."""
    built_from: str = ""
    """A digest of the spec that the coder was last given."""
    theirs: list[str] = []
    """The commits that people added to its branch, the oldest first."""
    coded: bool = True
    """False while all of it is the work of its recipe's command."""
    as_is: bool = False
    """A person wants the branch offered as they left it, so a failed check blocks it and calls no coder."""
    failed_run: FailedRun | None = None
    interrupted: bool = False
    """The coder's provider turned its last run away, so the next takes that run up."""
    screened: Screened | None = None
    message: str = ""
    """The message for the team's commits, if the repository's hook has not taken the usual one as it is."""
    left_out: list[str] = []
    """Ignored files that the coder wrote."""
    passed_trees: list[str] = []
    """Digests of a tree and of the gate, or the reviewer, that passed it."""
    offer: Offer | None = None
    queued: str = ""
    """The commit that the team put in the forge's merge queue."""
    caught_up: str = ""
    """The last commit that merged the base in because the forge wants branches up to date."""
    push_refused: bool = False
    """The remote refused what a commit holds, so the next push must not have that commit in its history."""
    feedback: Feedback | None = None
    answered: list[str] = []
    rounds: dict[FeedbackKind, int] = {}

    @property
    def branch(self) -> str:
        return branch_of(self.feature_id, self.branch_prefix)

    def start_over(self) -> None:
        """A person readied it again: the rounds are theirs to spend anew, and the commits stay."""
        self.stage, self.answered, self.rounds, self.as_is = "code", [], {}, False

    def note_passed(self, tree: str) -> None:
        self.passed_trees = [*self.passed_trees[-7:], tree]


def branch_of(feature_id: str, prefix: str) -> str:
    return prefix + safe_name(feature_id)
