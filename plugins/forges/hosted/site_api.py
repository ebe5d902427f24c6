"""One repository's pull requests on a site, in terms that fit every site. `HostedForge` holds the rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from ..offers import Merge, MergeHold, MergeMethod, PullOptions, Review
from ..repos.history import History

Verdict = Literal["pending", "passed", "skipped", "failed", "needs_person"]


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    state: Literal["open", "merged", "closed"]
    head: str
    """The commit as the API has it, which may lag a push."""
    base: str
    """The branch that it goes into."""
    merge_commit: str = ""
    """Empty until it has merged, and then if the site does not say."""


@dataclass(frozen=True)
class Check:
    """The newest run of one job. A failure that the site allows counts as `skipped`."""

    name: str
    verdict: Verdict
    state: str = ""
    """The site's own word for how it ended."""
    said: Sequence[str] = ()
    log_path: str = ""
    """Where the API has its log as plain text. The tail of a failed one goes to the coder."""
    workflow: str = ""
    """The file of which it is a run."""


@dataclass(frozen=True)
class MergeRules:
    """What the site demands of a merge into one branch, as far as the token may know."""

    methods: Sequence[MergeMethod] = ("squash", "merge", "rebase")
    required_checks: Sequence[str] = ()
    """Each is the name of a check that must report."""
    up_to_date: bool = False
    """The head must contain the base's tip."""
    notices_base_within_s: float = 0
    """The site may demand that without showing it, and may take this long to see that a branch has fallen behind."""
    queue: bool = False
    """A merge goes through a queue, which also brings it up to date."""


@dataclass(frozen=True)
class ListedRepo:
    name: str
    full_name: str
    """Its path on the site."""
    archived: bool = False
    fork: bool = False
    topics: Sequence[str] = ()


class Behind(Exception):
    """The site refused a merge because the head lacks the base's tip."""


class SiteApi(Protocol):
    """Made from a `Rest` and the repository's path. A site that refuses or cannot be reached raises `PeerError`."""

    def pull_ref(self, number: int) -> str:
        """The ref under which git serves a pull request's head."""

    async def pull(self, number: int) -> Pull: ...

    async def pulls_from(self, branch: str, base: str) -> list[Pull]:
        """Pull requests from this repository's own `branch` into `base`: at least the open one, or else all."""

    async def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> Pull: ...

    async def decorate(self, number: int, options: PullOptions) -> None:
        """Add labels and reviewers. It is safe to repeat, and a reviewer whom the site refuses is left out."""

    async def close_pull(self, number: int) -> None: ...

    async def checks(self, pull: Pull, head: str) -> list[Check]:
        """Those of the commit `head`, with a pending one for whatever is known to be on its way."""

    async def expects_checks(self, pull: Pull, history: History, base: str, head: str) -> bool:
        """Whether the base's CI would run on this change. `base` and `head` are commits in `history`."""

    async def expected_workflows(self, pull: Pull, history: History, base: str, head: str) -> list[str]:
        """Where CI is several files, those that must each have a run, as `Check.workflow` names them."""
        return []

    def sees_every_check(self) -> bool:
        """If not, required checks are left to `hold`."""
        return True

    async def objections(self, pull: Pull) -> list[Review]:
        """Standing requests for changes, and unresolved comments, of those who may write to the repository."""

    async def rules(self, base: str) -> MergeRules: ...

    async def hold(self, pull: Pull, head: str) -> MergeHold | None:
        """Why the site would not let an ordinary writer merge now, whatever this token may bypass.

        It is asked only once the checks have passed and no objection stands.
        """

    async def merge(self, pull: Pull, merge: Merge, rules: MergeRules) -> None:
        """Merge it, or put it in the queue. The site itself must refuse if the head is not `merge.offer.head`.

        `merge.method` is one of `rules.methods`. It raises `Behind` if only the refusal tells of that rule.
        """

    async def dequeue(self, pull: Pull) -> None:
        """Take it out of the queue, if it is there."""
        return

    async def check_access(self, base: str, commit: str) -> str:
        """Raise if the token cannot do what offers need. `commit` is the tip of `base`. Gives a remark, or nothing."""
        await self.rules(base)
        return ""

    async def repos_of(self, owner: str) -> list[ListedRepo]:
        """All that the token may see of an organisation's or a user's."""
