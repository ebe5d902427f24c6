"""Choosing a repository's forge."""

from typing import Literal

from protoagent.sdk import Git

from .local import LocalForge
from .offers import Forge
from .repository import default_branch, git_folder

ForgeKind = Literal["auto", "local"]


class Forges:
    async def open(self, git: Git, kind: ForgeKind, base_branch: str = "") -> Forge:
        """The forge for the repository that `git` runs in. An empty `base_branch` is the repository's own."""
        return LocalForge(git, base_branch or await default_branch(git), await git_folder(git))
