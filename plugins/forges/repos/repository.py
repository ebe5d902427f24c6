"""Facts about a repository on disk."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from protoagent.sdk import BadInput, Git

from .source import Source

USUAL_BRANCHES = ("main", "master", "trunk", "develop")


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
        asked = ("--is-bare-repository", "--is-inside-work-tree", "--show-cdup", "--git-common-dir")
        result = await git.attempt("rev-parse", *asked)
        if result.status:
            said = replace(result, stderr=result.stderr.strip().partition("\n")[0]).said
            mend = "if it is new, run `git init` there" if "not a git repo" in said else "mend that first"
            raise BadInput(f"git cannot work in {path} ({said}); {mend}.", code="bad_repo")
        # The way up is printed only in a working tree. The folder comes last, as its name may hold a line break.
        bare, has_files, rest = result.stdout.removesuffix("\n").split("\n", 2)
        up, _, name = rest.partition("\n") if has_files == "true" else ("", "", rest)
        folder = (path / name).resolve()
        top = (path / up).resolve() if has_files == "true" else folder if bare == "true" else folder.parent
        if not path.samefile(top):
            raise BadInput(f"{path} is inside the repository {top}; name that folder.", code="bad_repo")
        return cls(git, folder, bare == "true")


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
