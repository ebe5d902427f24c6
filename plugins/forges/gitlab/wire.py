"""What the parts of the GitLab adapter share in reading answers and writing requests."""

import re
from collections.abc import Iterable

from protoagent.sdk import SparseModel

_QUICK_ACTION = re.compile(r"^(?=/\w+(\s|$))", re.MULTILINE)


class Wire(SparseModel):
    """GitLab gives null for what is not set yet, and leaves out what a tier, a version or a role lacks."""


class User(Wire):
    id: int
    username: str


def without_quick_actions(text: str) -> str:
    """GitLab obeys a line such as `/merge` or `/approve` in any description or comment, with the token's rights."""
    return _QUICK_ACTION.sub("\u200b", re.sub(r"\r\n?", "\n", text))


def label_names(labels: Iterable[str]) -> list[str]:
    """GitLab would split a name at its commas."""
    return [" ".join(name.replace(",", " ").split()) for name in labels]
