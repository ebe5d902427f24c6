"""Folders that a job has had its hands on. Everything here blocks."""

import os
import shutil
from itertools import count
from pathlib import Path

from protoagent.sdk import read_plain as read_plain
from protoagent.sdk import remove as remove


def move_aside(path: Path, target_folder: Path, name: str) -> Path:
    """Move `path` into `target_folder`, under a name that nothing there has."""
    target_folder.mkdir(parents=True, exist_ok=True)
    candidates = (target_folder / f"{name}-{number}" for number in count(1))
    return Path(shutil.move(path, next(it for it in candidates if not os.path.lexists(it))))


def is_within(folder: Path, name: str) -> bool:
    """Whether no folder on the way from `folder` to the file `name` is a symbolic link."""
    return not any((folder / parent).is_symlink() for parent in Path(name).parents[:-1])
