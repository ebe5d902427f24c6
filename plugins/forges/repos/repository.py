"""Facts about a repository on disk."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import BadInput, Git

from .source import Source

USUAL_BRANCHES = ("main", "master", "trunk")


@dataclass(frozen=True)
class OnDisk:
    git: Git
    git_folder: Path
    """The one that all of its worktrees share."""
    bare: bool

    @classmethod
    async def at(cls, path: Path) -> "OnDisk":
        """`path` must be the top of a working tree or a bare repository, and not merely inside one."""
        if not path.is_dir():
            raise BadInput(f"{path} is not a folder.", code="bad_repo")
        git = Git(path)
        asked = ("--is-bare-repository", "--path-format=absolute", "--git-common-dir", "--show-toplevel")
        result = await git.attempt("rev-parse", *asked)  # The last fails in a bare one, after the others are printed.
        bare, *folders = result.stdout.splitlines() or [""]
        if not folders:
            said = result.stderr.strip().partition("\n")[0]
            mend = "if it is new, run `git init` there" if "not a git repo" in said else "mend that first"
            raise BadInput(f"git cannot work in {path} ({said}); {mend}.", code="bad_repo")
        if not Path(folders[0]).is_absolute():
            await git.check_version()
        top = Path(folders[-1])
        if bare != "true" and len(folders) == 1:
            top = top.parent  # `path` is in the git folder of a checkout.
        if not path.samefile(top):
            raise BadInput(f"{path} is inside the repository {top}; name that folder.", code="bad_repo")
        return cls(git, Path(folders[0]), bare == "true")


async def open_repository(path: Path) -> Git:
    """A git runner for the repository at `path`, which can commit even where nobody has set user.name."""
    git = (await OnDisk.at(path)).git
    await git.check_version()
    return await git.with_identity()


async def local_branches(git: Git) -> tuple[str, dict[str, str]]:
    """The branch to merge into if nobody names one, and the tip of each branch."""
    fields = "--format=%(refname) %(objectname) %(symref) %(HEAD)"
    tips, origins, current = {}, "", ""
    for line in (await git.run("for-each-ref", fields, "refs/heads", "refs/remotes/origin/HEAD")).splitlines():
        ref, commit, target, mark = line.split(" ", 3)
        if ref.startswith("refs/heads/"):
            tips[ref.removeprefix("refs/heads/")] = commit
            current = ref.removeprefix("refs/heads/") if mark == "*" else current
        else:
            origins = target.removeprefix("refs/remotes/origin/")
    return usual_base(origins, current, tips), tips


def usual_base(named: str, current: str, branches: Collection[str]) -> str:
    """The branch that a remote calls its default, else a usual name, else the one checked out, else the only one."""
    usual = sorted(USUAL_BRANCHES, key=lambda name: name != current)
    only = list(branches) if len(branches) == 1 else []
    return next((name for name in (named, *usual, current, *only) if name in branches), "")


async def origin_of(git: Git) -> str:
    """The URL of the remote named origin, with a relative path made whole; empty if there is none."""
    url = (await git.attempt("remote", "get-url", "origin")).stdout.strip()
    return Source.of(url, git.folder).location if url and ":" not in url else url
