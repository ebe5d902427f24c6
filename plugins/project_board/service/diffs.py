"""What a feature changes."""

from pydantic import Field

from protoagent.sdk import Git, Model, omitted_if_empty, redact

from ..board.feature import Feature
from ..clones.repository import Repository
from ..records.merges import MergedWork
from ..records.work import Work

PAGE_CHARS = 200_000


class Diff(Model):
    of: str = ""
    """The merge commit or the branch that it shows. Empty when neither is there."""
    commit: str = Field("", description="The commit that it shows, which a merge can name.")
    base_commit: str = Field("", description="The commit that it is compared with.")
    text: str = ""
    truncated: bool = False
    next_offset: int | None = omitted_if_empty(default=None, description="Pass it as offset to read on.")


async def diff_of(
    repository: Repository, feature: Feature, work: Work | None, merged: MergedWork | None, branch: str, offset: int
) -> Diff:
    """It fetches nothing. What merged before the team had a clone is read from the user's checkout."""
    places = [repository.clone.git] if repository.clone.exists else []
    for git in places + ([repository.checkout.git] if repository.checkout else []):
        start, head = await (
            _merged(git, feature, merged) if feature.merge_commit else _unmerged(git, feature, work, branch)
        )
        if start and head:
            text = redact(await git.run("diff", *DIFF_OPTIONS, start, head, "--"))
            end = offset + PAGE_CHARS
            return Diff(
                of=feature.merge_commit[:10] or branch,
                commit=head,
                base_commit=start,
                text=text[offset:end].encode(errors="replace").decode(),
                truncated=len(text) > end,
                next_offset=end if len(text) > end else None,
            )
    return Diff()


DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/")


async def _merged(git: Git, feature: Feature, merged: MergedWork | None) -> tuple[str | None, str | None]:
    """After a fast-forward or a rebase, the merge commit holds only the last of the feature's commits."""
    known = merged and merged.fork and merged.commits[0] == feature.merge_commit
    if merged and known and await git.resolve(f"{merged.head}^{{commit}}"):
        return merged.fork, merged.head
    head = await git.resolve(f"{feature.merge_commit}^{{commit}}")
    return head and await git.resolve(f"{head}^"), head


async def _unmerged(git: Git, feature: Feature, work: Work | None, branch: str) -> tuple[str | None, str | None]:
    """The offer comes first, since that is what a merge takes, and someone else may have pushed to it."""
    known = work and (work.head or (work.offer and work.offer.head))
    head = await git.resolve(f"{feature.commit}^{{commit}}") if feature.commit else None
    head = head or await git.resolve(f"{known or f'refs/heads/{branch}'}^{{commit}}")
    if head is None:
        return None, None
    names = [f"refs/{kind}/{feature.base_branch}" for kind in ("heads", "remotes/origin")]
    bases = [work.base if work else "", *[await git.resolve(name) for name in names]]
    return (await git.attempt("merge-base", head, *filter(None, bases))).stdout.strip(), head
