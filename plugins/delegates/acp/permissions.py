"""Which of an agent's requests count as staying within its folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from .tool_calls import Action

_NEED_NO_PATH = {"execute", "search", "fetch", "think", "switch_mode"}
_MAY_ONLY_READ = {"read", "search", "execute"}


def objection(action: Action, folder: Path, readable: Sequence[Path] = ()) -> str:
    """Why `action` does not stay within `folder`, or what it was given to read; empty if it does, as far as it says."""
    roots = [folder, *(readable if action.kind in _MAY_ONLY_READ else ())]
    for path in action.paths:
        if not any(_is_within(path, folder, root) for root in roots):
            return f"{path} is outside the worktree"
    return "" if action.paths or action.kind in _NEED_NO_PATH else "it does not say which files it touches"


def _is_within(path: str, folder: Path, root: Path) -> bool:
    """Agents differ in whether `..` or a symlink is resolved first, so both readings must stay inside."""
    try:
        given = folder / Path(path.removeprefix("file://")).expanduser()
        return all(Path(it).resolve().is_relative_to(root.resolve()) for it in (given, os.path.normpath(given)))
    except (OSError, RuntimeError, ValueError):
        return False
