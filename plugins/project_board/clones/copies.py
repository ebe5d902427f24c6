"""`copy_files`: untracked files of the user's checkout that jobs need, such as a `.env`."""

import asyncio
import shutil
from collections.abc import Sequence
from pathlib import Path

from protoagent.sdk import BadInput, Git, shorten

from .folders import is_within, remove


async def find_files(checkout: Git, patterns: Sequence[str]) -> list[str]:
    """The untracked files, ignored or not, that the patterns name. A folder stands for all that is in it."""
    found = []
    for pattern in patterns:
        listing = await checkout.attempt("ls-files", "-z", "--others", "--", f":(glob){pattern}")
        if not (files := [it for it in listing.stdout.split("\0") if it and not it.endswith("/")]):
            raise BadInput(
                f"copy_files names {shorten(pattern, 200)}, and {checkout.folder} has no untracked file there; "
                "put one there, or take it out of project_board.copy_files.",
                code="no_such_file",
            )
        found += files
    return found


async def copy_files(source: Path, files: Sequence[str], target: Path) -> None:
    await asyncio.to_thread(_copy, source, files, target)


def _copy(source: Path, files: Sequence[str], target: Path) -> None:
    """A link in the target is a coder's, and is never written through. One in the source is the user's."""
    for name in files:
        if is_within(target, name):
            remove(target / name)
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / name, target / name, follow_symlinks=(source / name).is_file())
