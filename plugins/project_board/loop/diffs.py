"""What a feature changes."""

from protoagent.sdk import Git, Model, redact

from ..board.feature import Feature
from .work import branch_of

MAX_DIFF_CHARS = 200_000


class Diff(Model):
    of: str = ""
    """The merge commit or the branch that it shows. Empty when neither is there."""
    text: str = ""
    truncated: bool = False


async def diff_of(git: Git, feature: Feature) -> Diff:
    """It reads only what is already in the repository, and fetches nothing."""
    if feature.merge_commit and (head := await git.resolve(f"{feature.merge_commit}^{{commit}}")):
        shown, start = head[:10], await git.resolve(f"{head}^")
    elif head := await git.resolve(f"refs/heads/{branch_of(feature.id)}"):
        bases = [await git.resolve(f"refs/{kind}/{feature.base_branch}") for kind in ("heads", "remotes/origin")]
        fork = await git.attempt("merge-base", head, *filter(None, bases))
        shown, start = branch_of(feature.id), fork.stdout.strip()
    else:
        return Diff()
    if not start:
        return Diff()
    options = ("--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/")
    text = redact(await git.run("diff", *options, start, head, "--"))
    kept = text[:MAX_DIFF_CHARS].encode(errors="replace").decode()
    return Diff(of=shown, text=kept, truncated=len(text) > MAX_DIFF_CHARS)
