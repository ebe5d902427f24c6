"""How one feature is built, where that differs from its team's settings."""

import base64
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from protoagent.sdk import Model, Text, Word, digest, replace_file

from ...forges.api import PullOptions


def _inside(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or not path.parts or ".." in path.parts:
        raise ValueError("must be a path inside the folder")
    return str(path)


def _base64(text: str) -> str:
    base64.b64decode(text, validate=True)
    return text


class SentFile(Model):
    data: Annotated[str, AfterValidator(_base64)]
    executable: bool = False


class Recipe(Model):
    run: Text = ""
    done_when: Text = ""
    gate: Text | None = None
    setup: Text | None = None
    coder: Text = ""
    """The name of one of the team's delegates or of a preset, or else a shell command."""
    delegate: dict[str, Any] | None = None
    """The PM's entry for that name, which it gives only to its own teams."""
    files: dict[Annotated[Word, AfterValidator(_inside)], SentFile] = {}
    auto_merge: bool = False
    verified_first: bool = Field(False, description="It merges only at a commit that the PM has verified.")
    pull_request: PullOptions = PullOptions()

    @cached_property
    def id(self) -> str:
        return digest(self.model_dump_json())

    @property
    def has_commands(self) -> bool:
        return bool(self.run or self.done_when or self.gate is not None or self.setup is not None or self.delegate)

    def write_files(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, file in self.files.items():
            replace_file(folder / name, base64.b64decode(file.data), mode=0o755 if file.executable else 0o644)
