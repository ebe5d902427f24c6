"""The interface that every forge has. An offer is a pull request or, where there are none, the branch itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import Field

from protoagent.sdk import Arguments, Conflict, Model, Text, TextList

MergeMethod = Literal["squash", "merge", "rebase"]
ChecksState = Literal["none", "pending", "passed", "failed"]
RESOLVE = "/resolve"
"""A comment that settles those before it which are in no thread."""
USUAL_PREFIX = "feat/"
"""What a feature's branch starts with, unless its team says otherwise."""


class Review(Model):
    """A standing request for changes, or an unresolved comment."""

    id: str
    """The coder is sent each id once, so it changes when there is more to read."""
    text: str
    kind: Literal["changes", "comment"] = "changes"
    """A comment may ask for no change at all."""


class MergeHold(Model):
    """Why the forge does not take an offer's merge now."""

    kind: Literal["waiting", "needs_person", "behind", "queued", "refused"]
    """`waiting` ends by itself, `behind` once the base is merged into the branch, and `queued` with the merge.

    `refused` is the forge's answer to the last tries, so it does not keep a person from asking for another.
    """
    text: str
    """A whole sentence, for the feature's status."""
    may_pass: bool = False
    """It is the first refusal, which is no reason yet to call a person."""

    @property
    def needs_person(self) -> bool:
        return self.kind == "needs_person" or (self.kind == "refused" and not self.may_pass)


class PullOptions(Arguments):
    """For a forge that has pull requests."""

    labels: TextList = Field([], description="A label that the repository lacks is created.")
    reviewers: TextList = Field([], description="Users, or ORG/TEAM, who are asked for a review.")
    draft: bool = Field(False, description="Open it as a draft, which a person must mark as ready.")
    body: Text = Field("", description="Markdown for the top of the description.")


class Offer(Model):
    branch: str
    head: str
    """While the offer is open, this commit is present in the local repository."""
    state: Literal["open", "merged", "closed"]
    number: int | None = None
    url: str = ""
    merge_commit: str = ""
    by_content: bool = False
    """Nothing names it as merged: the base merely gained the same change, in `merge_commit`."""
    checks: ChecksState = "none"
    failed_checks: str = ""
    """Which checks failed and what they said, for the coder."""
    requested_changes: list[Review] = []
    hold: MergeHold | None = None

    def merged_as(self, commit: str) -> "Offer":
        return self.model_copy(update={"state": "merged", "merge_commit": commit})


@dataclass(frozen=True)
class Merge:
    """A merge that has been worked out and gated: `commit` is the offer's head joined to `base` by `method`."""

    offer: Offer
    base: str
    commit: str
    method: MergeMethod
    message: str


class NotYet(Conflict):
    """It cannot be done now, nothing was changed, and it is worth trying again."""

    code = "not_yet"


class InTheWay(NotYet):
    """It is worth trying again, but only a person can clear the cause."""


class Diverged(Conflict):
    """The published branch has someone else's commits, which the offered commit lacks. Nothing was pushed."""

    code = "diverged"

    def __init__(self, detail: str, tip: str) -> None:
        super().__init__(detail)
        self.tip = tip
        """The published branch's tip, present in the local repository."""


class Forge(Protocol):
    """A forge that cannot be reached raises `PeerError`. Every call is safe to repeat."""

    @property
    def kind(self) -> str: ...

    @property
    def base_branch(self) -> str: ...

    @property
    def makes_merge_commits(self) -> bool:
        """Whether it makes a merge commit of its own. Otherwise the base moves to exactly `Merge.commit`."""

    async def fetch_tags(self) -> None:
        """Bring the forge's tags into the local repository."""

    async def feature_branches(self, prefixes: Sequence[str]) -> set[str]:
        """The forge's branches that start with one of `prefixes`."""

    async def base_commit(self) -> str:
        """The tip of the base branch as it is now, present in the local repository."""

    async def offer(self, branch: str, head: str, title: str, body: str, options: PullOptions | None = None) -> Offer:
        """Publish `head` as `branch`, and open an offer for it or adopt the one that exists.

        If `head` was offered and merged already, that offer is returned. Raises `Diverged` rather than overwrite
        someone else's commits.
        """

    async def inspect(self, branch: str, head: str = "", number: int | None = None) -> Offer | None:
        """The offer for `branch` as it stands, or None. `head` and `number` are what the caller last knew."""

    async def merge(self, merge: Merge) -> Offer:
        """Merge exactly `merge.offer.head` onto `merge.base`, or raise `NotYet` if either has moved.

        The offer comes back open, with a hold, if the forge has put it in a queue or has refused.
        """

    async def dequeue(self, offer: Offer) -> None:
        """Take an offer out of the queue that `merge` put it in, if it is still there."""

    async def withdraw(self, offer: Offer) -> None:
        """Close an open offer. Its branch stays."""

    async def clear_up(self, offer: Offer) -> None:
        """Delete a merged offer's branch, unless it has moved, or that is left to the forge's own settings."""

    async def published(self, branch: str) -> str | None:
        """The branch's tip on the forge, present in the local repository. None where only the checkout has branches."""

    async def unpublish(self, branch: str, tip: str) -> None:
        """Delete the branch from the forge, unless it has moved on from `tip`."""

    async def wait_for_news(self) -> None:
        """Return when an offer or the base may have changed since the last return."""
