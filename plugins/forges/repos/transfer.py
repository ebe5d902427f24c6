"""Copying commits between two repositories on this machine.

Unlike a push, it runs no hook on either side. Unlike a fetch, it also works from a partial clone.
"""

import asyncio
import re
import tempfile
from collections.abc import Collection
from pathlib import Path

from protoagent.sdk import Git, GitError, one_line, replace_file

from .history import History

FEW_OBJECTS = 100  # As in git, fewer than this are stored loose in a person's repository.


async def take_commits(
    source: Git, target: History, wanted: Collection[str], common: Collection[str], *options: str
) -> None:
    """Bring `wanted` into `target` as one pack, so that a commit is there whole or not at all.

    `common` are commits that `target` has, and `options` are for `git index-pack`.
    """
    with tempfile.TemporaryFile(buffering=0, dir=target.git.folder) as pack:
        packing = ("pack-objects", "--quiet", "--revs", "--stdout", "--missing=allow-promisor")
        await source.run(*packing, stdin=_revisions(wanted, common), stdout=pack)
        pack.seek(0)
        await target.git.run("index-pack", "--stdin", *options, stdin=pack)


async def give_commits(source: History, target: Git, wanted: str, common: Collection[str]) -> None:
    """Bring `wanted` into a person's repository, where it stays unreachable until a ref is moved."""
    with tempfile.TemporaryFile(buffering=0, dir=source.git.folder) as pack:
        revisions = _revisions([wanted], common)
        await source.git.run("pack-objects", "--quiet", "--revs", "--stdout", stdin=revisions, stdout=pack)
        pack.seek(8)  # The pack's header has the number of objects here.
        loose = int.from_bytes(pack.read(4)) < FEW_OBJECTS
        pack.seek(0)
        await target.run(*(("unpack-objects", "-q") if loose else ("index-pack", "--stdin")), stdin=pack)


async def take_from_checkout(
    source: Git, source_folder: Path, target: History, wanted: Collection[str], common: Collection[str]
) -> None:
    """Like `take_commits`, from a repository that may be shallow or partial, or have lost one of `common`."""
    shallow_file = target.git.folder / "shallow"
    theirs, ours = _lines(source_folder / "shallow"), _lines(shallow_file)
    common = [] if ours - theirs else list(filter(None, common))  # If it has been deepened, so is `target`.
    if theirs or ours:
        listing = await source.run("rev-list", "--ignore-missing", "--stdin", stdin=_revisions(wanted, common))
        reached = set(listing.split())
        # Written first: a commit whose parents are missing must never be there without its line.
        await _write_lines(shallow_file, ours | (reached & theirs), target)
    options = ["--promisor"] if any(source_folder.glob("objects/pack/*.promisor")) else []
    try:
        await take_commits(source, target, wanted, common, *options)
    except GitError as error:
        if not common:
            raise await _lacking(source, wanted, error) or error from None
        await take_from_checkout(source, source_folder, target, wanted, [])
        return
    if ours - theirs:
        await _write_lines(shallow_file, (ours - reached) | (reached & theirs), target)


async def _lacking(source: Git, wanted: Collection[str], error: GitError) -> GitError | None:
    """The error in plain words, if git stopped at an object that is not in `source`. git names only its id."""
    offline = source.with_settings({"GIT_ALLOW_PROTOCOL": "none"})
    for name in re.findall(r"\b[0-9a-f]{40,64}\b", error.said):
        if (await offline.attempt("cat-file", "-e", name)).status:
            search = ("log", "-1", "--stdin", "--format=", "--name-only", "--no-renames", f"--find-object={name}")
            path = one_line((await offline.attempt(*search, stdin=_revisions(wanted, []))).stdout.partition("\n")[0])
            lacks = f"a version of {path}" if path else "a part of its history"
            return GitError(
                f"The repo in {source.folder} is incomplete: it lacks {lacks} (object {name[:10]}). "
                "Fetch it again in full, with `git fetch --refetch`, or replace it with a full clone."
            )
    return None


def _revisions(wanted: Collection[str], common: Collection[str]) -> str:
    return "".join(f"{line}\n" for line in (*wanted, *(f"^{it}" for it in common if it)))


def _lines(path: Path) -> set[str]:
    return set(path.read_text().split()) if path.exists() else set()


async def _write_lines(path: Path, lines: set[str], history: History) -> None:
    if lines == _lines(path):
        return
    if lines:
        await asyncio.to_thread(replace_file, path, "".join(f"{it}\n" for it in sorted(lines)).encode())
    else:
        path.unlink()
    history.forget()
