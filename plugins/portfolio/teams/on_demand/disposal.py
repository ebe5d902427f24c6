"""Disposing of a team.

The team is stopped first and its board then read from disk, so a feature that it acknowledged at the last moment is
seen, whoever sent it. Until the archive's board.json is written, a disposal can be called off. Every later step can
be repeated.
"""

import asyncio
import logging
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress

from protoagent.sdk import (
    Conflict,
    Host,
    Model,
    ProtoagentError,
    StorageError,
    listed,
    omitted_if_empty,
    remove,
    utc_now,
)

from ....project_board.api import StoredBoard, merged_but_open, read_board, settle_workspaces
from ...work.link_store import LinkStore
from ...work.waits import awaiting_tags
from .archives import Archive, Archives
from .records import Disposal, Records, SpawnedTeam

log = logging.getLogger(__name__)


class Kept(Conflict):
    code = "team_kept"


class Disposed(Model):
    team: str
    disposed: bool = True
    archive: str
    kept_worktrees: list[str] = omitted_if_empty(default_factory=list)


class Disposer:
    """The caller must hold the team's lock, from `Records.lock`."""

    def __init__(
        self,
        host: Host,
        records: Records,
        links: LinkStore,
        archives: Archives,
        baseline_every_reader: Callable[[str], Awaitable[None]],
    ) -> None:
        self._members = host.fleet.members
        self._records = records
        self._links = links
        self._archives = archives
        self._baseline_every_reader = baseline_every_reader

    async def read(self, team: SpawnedTeam) -> StoredBoard:
        workspace = self._members.workspace(team.name)
        return await asyncio.to_thread(read_board, workspace, self._records.board_folder(team))

    async def check(self, team: SpawnedTeam, how: Disposal) -> StoredBoard:
        """The board on disk, or `Kept` with the reason why the team must stay."""
        if how == "forced":
            return await self.read(team)
        # Links first: work that is released in between is then seen as held, or as a feature, or as both.
        graph = await self._links.read()
        held = [it.feature for it in graph.held if it.board == team.name]
        board = await self.read(team)
        if board.problem:
            raise Kept(f"Its board cannot be read: {board.problem}", code="board_unreadable")
        if unfinished := [it.id for it in board.features if not it.finished]:
            raise Kept(f"It has open work: {listed(unfinished, 5)}.", code="open_work")
        if issues := await merged_but_open(self._members.workspace(team.name), board.features):
            raise Kept(f"It has yet to close {listed(issues, 5)}.", code="open_work")
        if held:
            raise Kept(f"Held work is aimed at it: {listed(held, 5)}.", code="held_work")
        if untagged := awaiting_tags(graph, team.name):
            raise Kept(f"Work waits for a tag in its repo: {listed(map(str, untagged), 5)}.", code="awaited_tag")
        if how == "if_drained" and not board.features:
            raise Kept("It has no features yet.", code="no_features")
        return board

    async def dispose(self, team: SpawnedTeam, how: Disposal) -> Disposed:
        self._links.closed.add(team.name)
        try:
            if not self._archives.has(team.id):
                team = await self._records.save(team, disposal=how)
                await self._archive_or_resume(team, how)
            return await self._finish(team)
        except OSError as error:
            raise StorageError(f"{team.name} could not be archived: {error}; mend that and try again.") from None
        finally:
            if not self._archives.has(team.id) or not await self._records.find(team.name):
                self._links.closed.discard(team.name)

    async def _archive_or_resume(self, team: SpawnedTeam, how: Disposal) -> None:
        try:
            await self._stop(team)
            board = await self.check(team, how)
            folder = self._archives.folder(team.id)
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            if board.file.is_file():
                await asyncio.to_thread(shutil.copyfile, board.file, folder / "issues.jsonl")
            archive = Archive(team=team.name, repo=team.repo, disposed=utc_now(), features=board.features)
            await self._archives.add(team.id, archive)
        except (ProtoagentError, OSError):
            if not self._archives.has(team.id):
                self._links.closed.discard(team.name)
                with suppress(ProtoagentError):  # The supervisor goes on trying.
                    await self._members.start(team.id)
                await self._records.save(team, disposal=None)
            raise

    async def _stop(self, team: SpawnedTeam) -> None:
        await self._members.stop(team.name)
        if self._members.is_alive(team.name):
            raise Kept(f"A process that could not be stopped holds {self._members.workspace(team.name)}.")

    async def _finish(self, team: SpawnedTeam) -> Disposed:
        folder = self._archives.folder(team.id)
        if not team.shared_board:
            await self._baseline_every_reader(team.id)
        # The name stays taken until the workspace has moved. After that, neither is this team's to touch.
        if any(member.id == team.id for member in await self._members.all()):
            await self._stop(team)
            with suppress(FileNotFoundError):
                self._members.workspace(team.name).rename(folder / "workspace")
            await self._members.remove(team.id, spawned=True)
        features = self._archives.by_id.get(team.id, Archive()).features
        kept = await settle_workspaces(folder / "workspace", features)
        await asyncio.to_thread(remove, folder / "workspace" / "sandbox")  # The homes of its jobs hold only caches.
        await self._records.drop(team)
        log.info("%s is archived in %s (workspaces kept: %s).", team.name, folder, listed(map(str, kept)))
        return Disposed(team=team.name, archive=str(folder), kept_worktrees=list(map(str, kept)))
