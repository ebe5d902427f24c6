"""What the parts of the GitLab adapter share in reading answers and writing requests."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import model_validator

from protoagent.sdk import Model

_QUICK_ACTION = re.compile(r"^(?=/\w+(\s|$))", re.MULTILINE)


class Wire(Model):
    """GitLab gives null for what is not set yet, and leaves out what a tier, a version or a role lacks."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class User(Wire):
    id: int
    username: str


def without_quick_actions(text: str) -> str:
    """GitLab obeys a line such as `/merge` or `/approve` in any description or comment, with the token's rights."""
    return _QUICK_ACTION.sub("\u200b", re.sub(r"\r\n?", "\n", text))


def label_names(labels: Iterable[str]) -> list[str]:
    """GitLab would split a name at its commas."""
    return [" ".join(name.replace(",", " ").split()) for name in labels]
