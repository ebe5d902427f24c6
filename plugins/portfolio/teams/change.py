"""One team's part of an `up`, and how it is taken back."""

import asyncio
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from protoagent.sdk import Fleet, StorageError, replace_file

from ...project_board.api import stored_choice


class TeamChange:
    """Making one reads the config file as it is, and so blocks."""

    def __init__(self, fleet: Fleet, name: str, config: dict[str, Any], *, is_new: bool) -> None:
        self.name, self.config, self.is_new = name, config, is_new
        self._members = fleet.members
        self._workspace = fleet.members.workspace(name)
        self._had_workspace = self._workspace.exists()
        self.file = self._workspace / "config.yaml"
        self._old_file = self.file.read_bytes() if self.file.exists() else None
        self._old_choice: dict[str, str] = {}

    async def write(self) -> None:
        """Store the new config of a team that the fleet already has."""
        self._old_choice = await self._choice()
        await asyncio.to_thread(self._members.write_config, self.name, self.config)

    async def undo(self, *, is_member: bool) -> None:
        if self.is_new and is_member:
            await self._members.remove(self.name)
        if self._old_file is not None and self.file.read_bytes() != self._old_file:
            try:
                await self._restore_choice()
            finally:
                await asyncio.to_thread(replace_file, self.file, self._old_file)
            if not self.is_new:
                await self._members.restart(self.name)
        if not (self._had_workspace or has_taken_work(self._workspace)):
            await asyncio.to_thread(shutil.rmtree, self._workspace, ignore_errors=True)

    async def _restore_choice(self) -> None:
        """A team that started with a new forge or base has stored it, and keeps it until its config names another."""
        if self._old_choice and await self._choice() != self._old_choice:
            await asyncio.to_thread(self._members.write_config, self.name, {"project_board": self._old_choice})
            await self._members.restart(self.name)

    async def _choice(self) -> dict[str, str]:
        with suppress(StorageError, OSError):  # The team names a file that cannot be read as it starts.
            if choice := await stored_choice(self._workspace):
                return {"forge": choice.forge, "base_branch": choice.base_branch}
        return {}


def has_taken_work(workspace: Path) -> bool:
    """A team makes its clone when it first has work."""
    return any(workspace.glob("boards/*/clone.git"))
