"""Facts about a repository on disk."""

from pathlib import Path

from protoagent.sdk import BadInput, Git


async def open_repository(path: Path) -> Git:
    """A git runner for `path`, which must be the top of a working tree and not merely inside one."""
    if not path.is_dir():
        raise BadInput(f"{path} is not a folder.", code="bad_repo")
    git = Git(path)
    top = await git.attempt("rev-parse", "--show-toplevel")
    if top.status:
        said = top.stderr.strip().partition("\n")[0]
        raise BadInput(f"git cannot work in {path} ({said}); if it is new, run `git init` there.", code="bad_repo")
    if not path.samefile(top.stdout.rstrip("\n")):
        raise BadInput(f"{path} is inside the repository {top.stdout.strip()}; name that folder.", code="bad_repo")
    await git.check_version()
    return await git.with_identity()


async def default_branch(git: Git) -> str:
    """The branch that origin calls its default, else the usual names, else the one that is checked out."""
    remote = (await git.attempt("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")).stdout.strip()
    current = (await git.attempt("symbolic-ref", "--quiet", "HEAD")).stdout.strip().removeprefix("refs/heads/")
    usual = sorted(("main", "master", "trunk"), key=lambda name: name != current)
    for name in filter(None, (remote.removeprefix("refs/remotes/origin/"), *usual)):
        if await git.resolve(f"refs/heads/{name}"):
            return name
    if not current:
        raise BadInput(f"{git.folder} has no branch checked out; set project_board.base_branch.", code="bad_repo")
    return current


async def git_folder(git: Git) -> Path:
    return Path(await git.run("rev-parse", "--path-format=absolute", "--git-common-dir"))
