"""Clearing up after a fast-forward that stopped half way, as on a full disk.

git writes the files before the index and the ref. What it leaves would look like a person's edits, and stand in the
way of that merge for ever.
"""

import fcntl
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from protoagent.sdk import Document, Git, JsonFile

from .offers import NotYet


class Begun(Document):
    checkout: str = ""
    commit: str = ""
    paths: list[str] = []
    """What the merge changes and nobody had edited."""


@asynccontextmanager
async def whole_or_undone(checkout: Git, commit: str, git_folder: Path) -> AsyncIterator[None]:
    """Around a fast-forward to `commit`. If it fails, the next one first takes away what it wrote."""
    record = JsonFile(git_folder / "protoagent-merge.json", Begun)
    with _alone(git_folder):
        earlier = await record.read()
        if earlier.checkout == str(checkout.folder) and not await checkout.is_ancestor(earlier.commit, "HEAD"):
            await _undo(checkout, earlier)
        paths = await _unedited(checkout, commit)
        async with record.edit() as begun:
            begun.checkout, begun.commit, begun.paths = str(checkout.folder), commit, paths
        try:
            yield
        except NotYet as error:
            if error.code == "base_is_dirty":  # git refused before it wrote anything.
                record.path.unlink(missing_ok=True)
            raise
        record.path.unlink(missing_ok=True)


@contextmanager
def _alone(git_folder: Path) -> Iterator[None]:
    """Another team on the same repository must not take a merge under way for a failed one."""
    folder = os.open(git_folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NotYet(f"Another team is merging in {git_folder}.") from None
        yield
    finally:
        os.close(folder)


async def _unedited(checkout: Git, commit: str) -> list[str]:
    changes = (await checkout.run("diff-tree", "-r", "--name-status", "-z", "HEAD", commit)).split("\0")
    status = await checkout.run("status", "--porcelain", "--no-renames", "--untracked-files=no", "-z")
    edited = {entry[3:] for entry in status.split("\0")}
    return [
        path
        for change, path in zip(changes[::2], changes[1::2], strict=False)
        if path not in edited and not (change == "A" and os.path.lexists(checkout.folder / path))
        if path.encode(errors="replace").decode() == path  # The record is JSON, which holds only UTF-8.
    ]


async def _undo(checkout: Git, begun: Begun) -> None:
    ours = [path for path in begun.paths if await _is_gits_work(checkout, begun.commit, path)]
    if not ours:
        return
    literal = "\0".join(f":(literal){path}" for path in ours)
    await checkout.run("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD", stdin=literal)
    tracked = set((await checkout.run("ls-files", "-z")).split("\0"))
    for path in set(ours) - tracked:
        if os.path.lexists(checkout.folder / path):
            (checkout.folder / path).unlink()
    restored = "".join(f"{path}\0" for path in ours if path in tracked)
    await checkout.run("checkout-index", "--force", "--index", "--stdin", "-z", stdin=restored)


async def _is_gits_work(checkout: Git, commit: str, path: str) -> bool:
    """The file is gone, or holds the start of what was being written. Anything else is someone's edit."""
    file = checkout.folder / path
    if not file.is_symlink() and not file.is_file():
        return not file.exists()
    found = os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
    for revision in (commit, "HEAD"):  # Undoing can be cut short too.
        wanted = await checkout.attempt("cat-file", "--filters", f"{revision}:{path}")
        if wanted.status == 0 and os.fsencode(wanted.stdout).startswith(found):
            return True
    return False
