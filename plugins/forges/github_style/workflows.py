"""Which Actions workflows a pull request would start, going by the base's files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from ..repos.history import History

GITHUB_FOLDER = ".github/workflows"
_PATTERN_PART = re.compile(r"\*\*/|\*\*|\\.|\[[\w-]+\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}


@dataclass(frozen=True)
class Change:
    branch: str
    base_branch: str
    paths: Sequence[str]


async def workflows_for(history: History, base: str, head: str, branches: tuple[str, str], folder: str) -> list[str]:
    """Their paths. `branches` are the head's and the base's."""
    git = history.git
    listed = (await git.run("ls-tree", "-z", "--name-only", base, f"{folder}/")).split("\0")
    if not (files := [it for it in listed if it.endswith((".yml", ".yaml"))]):
        return []
    changed = await git.run("diff-tree", "-r", "-z", "--name-only", await history.fork(base, head) or base, head)
    change = Change(*branches, changed.split("\0")[:-1])
    return [it for it in files if starts(await git.run("cat-file", "-p", f"{base}:{it}"), change)]


def starts(workflow: str, change: Change) -> bool:
    """A file that cannot be read starts nothing here. The site shows it as a failed run."""
    try:
        parsed = yaml.load(workflow, yaml.BaseLoader)  # Every value is text, as `on` and a branch 1.10 must be.
    except (yaml.YAMLError, RecursionError):
        return False
    events = parsed.get("on") if isinstance(parsed, dict) else None
    events = events if isinstance(events, dict) else dict.fromkeys(_listed(events))
    filters = {name: it if isinstance(it, dict) else {} for name, it in events.items()}
    if (pull := filters.get("pull_request")) is not None:
        on_each_push = "synchronize" in _listed(pull.get("types", "synchronize"))
        if on_each_push and _lets_through(pull, change.base_branch, change.paths):
            return True
    if (push := filters.get("push")) is None:
        return False
    only_tags = push.keys() & {"tags", "tags-ignore"} and not push.keys() & {"branches", "branches-ignore"}
    return not only_tags and _lets_through(push, change.branch, change.paths)


def _lets_through(filters: dict[str, Any], branch: str, paths: Sequence[str]) -> bool:
    def passes(key: str, name: str) -> bool:
        return _matches(filters.get(key, "**"), name) and not _matches(filters.get(f"{key}-ignore"), name)

    return passes("branches", branch) and any(passes("paths", it) for it in paths)


def _matches(patterns: object, name: str) -> bool:
    """The last pattern that matches decides, and one that starts with `!` excludes."""
    matching = [it for it in _listed(patterns) if _fits(it.removeprefix("!"), name)]
    return bool(matching) and not matching[-1].startswith("!")


def _fits(pattern: str, name: str) -> bool:
    parts = (
        _WILDCARDS.get(it) or (it if it.endswith("]") and it.startswith("[") else re.escape(it[-1]))
        for it in _PATTERN_PART.findall(pattern)
    )
    try:
        return bool(re.fullmatch("".join(parts), name, re.DOTALL))
    except re.error:
        return False


def _listed(value: object) -> list[str]:
    return [str(it) for it in (value if isinstance(value, list) else [] if value is None else [value])]
