"""What happened on a board between a reader's last diff and its team's disposal."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from protoagent.sdk import JsonFile, StorageError, safe_name

from ..boards.directory import Boards
from ..teams.on_demand.archives import Archive, Archives
from .baselines import Baselines, Diff, Snapshot
from .diff import BoardChanges, compare


class LastChanges:
    """A reader's snapshot of a disposed team is compared with the team's archive once, and then deleted."""

    def __init__(self, folder: Path, boards: Boards, baselines: Baselines, archives: Archives) -> None:
        self._folder = folder
        self._boards = boards
        self._baselines = baselines
        self._archives = archives
        self._turn = asyncio.Lock()

    async def baseline_every_reader(self, team_id: str) -> None:
        """A team that came and went between two of a reader's diffs started from an empty board."""
        for reader in self._folder.glob("*/"):
            if not (path := reader / f"{safe_name(team_id)}.json").exists():
                async with JsonFile(path, Snapshot).edit() as snapshot:
                    snapshot.features = {}

    async def diff(self, names: Sequence[str], reader: str) -> Diff:
        """The diff of the named boards, or of all, with the last changes of those that have been disposed of."""
        known = await self._boards.all()
        gone = {it.team.lower() for it in self._archives.by_id.values()} - {name.lower() for name in known}
        live = [name for name in names if name.lower() not in gone]
        boards = await self._boards.pick(live) if live or not names else []
        folder = self._folder / safe_name(reader)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"{folder} could not be made: {error.strerror}.") from None
        diff = await self._baselines.diff(boards, reader)
        wanted, present = {name.lower() for name in names}, {board.agent.id for board in known.values()}
        async with self._turn:
            for team_id, archive in list(self._archives.by_id.items()):
                path = folder / f"{safe_name(team_id)}.json"
                if team_id not in present and (not names or archive.team.lower() in wanted) and path.exists():
                    await _settle(path, archive, diff)
        return diff


async def _settle(path: Path, archive: Archive, diff: Diff) -> None:
    try:
        before = (await JsonFile(path, Snapshot).read()).features or {}
        path.unlink()
    except (StorageError, OSError) as error:
        diff.errors[archive.team] = str(error)
        return
    if last := compare(before, {feature.id: feature for feature in archive.features}):
        newer = diff.changes.get(archive.team, BoardChanges())
        diff.changes[archive.team] = BoardChanges(**{kind: items + getattr(newer, kind) for kind, items in last})
