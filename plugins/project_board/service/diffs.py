"""What a feature changes."""

from protoagent.sdk import Git, Model, redact

from ..board.feature import Feature
from ..clones.repository import Repository
from ..records.work import Work, branch_of

MAX_DIFF_CHARS = 200_000


class Diff(Model):
    of: str = ""
    """The merge commit or the branch that it shows. Empty when neither is there."""
    text: str = ""
    truncated: bool = False


async def diff_of(repository: Repository, feature: Feature, work: Work | None) -> Diff:
    """It fetches nothing. What merged before the team had a clone is read from the user's checkout."""
    places = [repository.clone.git] if repository.clone.exists else []
    for git in places + ([repository.checkout.git] if repository.checkout else []):
        if (diff := await _diff_in(git, feature, work)).of:
            return diff
    return Diff()


async def _diff_in(git: Git, feature: Feature, work: Work | None) -> Diff:
    branch = branch_of(feature.id)
    unmerged = work and (work.head or (work.offer and work.offer.head))
    if feature.merge_commit and (head := await git.resolve(f"{feature.merge_commit}^{{commit}}")):
        shown, start = head[:10], await git.resolve(f"{head}^")
    elif head := await git.resolve(f"{unmerged or f'refs/heads/{branch}'}^{{commit}}"):
        names = [f"refs/{kind}/{feature.base_branch}" for kind in ("heads", "remotes/origin")]
        bases = [work.base if work else "", *[await git.resolve(name) for name in names]]
        shown, start = branch, (await git.attempt("merge-base", head, *filter(None, bases))).stdout.strip()
    else:
        return Diff()
    if not start:
        return Diff()
    options = ("--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/")
    text = redact(await git.run("diff", *options, start, head, "--"))
    kept = text[:MAX_DIFF_CHARS].encode(errors="replace").decode()
    return Diff(of=shown, text=kept, truncated=len(text) > MAX_DIFF_CHARS)
