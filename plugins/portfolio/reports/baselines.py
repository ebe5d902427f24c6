"""portfolio_snapshots/: what each reader last saw of each board."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import Document, JsonFile, Model, StorageError, omitted_if_empty, safe_name

from ..boards.client import BoardClient
from ..boards.directory import sync_all
from .diff import BoardChanges, Seen, compare, snapshot_of


class Snapshot(Document):
    features: dict[str, Seen] | None = None
    """None until the board has been baselined."""
    unannounced: bool = omitted_if_empty(default=False)
    """It was taken as the board joined the fleet, and the reader has not looked since."""


class Diff(Model):
    changes: dict[str, BoardChanges] = {}
    baselined: list[str] = []
    errors: dict[str, str] = {}


@dataclass
class _Advance:
    """A baseline that is ready to move."""

    board: BoardClient
    revision: int
    file: JsonFile[Snapshot]
    features: dict[str, Seen] | None
    """None when the stored ones are still right."""


class Baselines:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._compared: dict[tuple[str, BoardClient], int] = {}
        """The mirror's revision at each reader's last diff. While it stands, the snapshot is not even opened."""

    async def diff(self, boards: Sequence[BoardClient], reader: str) -> Diff:
        """Report the changes and move the baselines. Of two calls at once, one reports each change."""
        await sync_all(boards)
        async with self._turns[reader]:
            diff = Diff(errors={board.name: board.error for board in boards if board.error})
            moved = [it for it in boards if not it.error and self._compared.get((reader, it)) != it.revision]
            advances = [it for board in moved if (it := await self._compare(board, reader, diff))]
            await asyncio.gather(*(self._advance(it, reader, diff) for it in advances))
            return diff

    async def start(self, boards: Sequence[BoardClient], reader: str) -> Diff:
        """Baseline the boards that have no baseline, and move no other."""
        await sync_all(boards)
        async with self._turns[reader]:
            diff = Diff(errors={board.name: board.error for board in boards if board.error})
            looks = [it for board in boards if not board.error and (it := await self._compare(board, reader, diff))]
            await asyncio.gather(*(self._advance(it, reader, diff) for it in looks if it.board.name in diff.baselined))
            return diff

    def readers(self) -> list[Path]:
        """The folder of each reader that has looked."""
        return [it for it in self._folder.glob("*/") if not it.name.startswith(".")]

    async def start_unannounced(self, board: BoardClient, readers: Sequence[Path]) -> None:
        for folder in readers:
            async with JsonFile(folder / f"{safe_name(board.agent.id)}.json", Snapshot).edit() as stored:
                if stored.features is None:
                    stored.features, stored.unannounced = snapshot_of(board.features), True

    async def _compare(self, board: BoardClient, reader: str, diff: Diff) -> _Advance | None:
        file = JsonFile(self._folder / safe_name(reader) / f"{safe_name(board.agent.id)}.json", Snapshot)
        try:
            stored = await file.read()
        except StorageError as error:
            diff.errors[board.name] = error.detail
            return None
        before = stored.features
        if before is not None and (changes := compare(before, board.features)):
            diff.changes[board.name] = changes
        elif before is None or stored.unannounced:
            diff.baselined.append(board.name)
        now = snapshot_of(board.features)
        return _Advance(board, board.revision, file, None if now == before and not stored.unannounced else now)

    async def _advance(self, advance: _Advance, reader: str, diff: Diff) -> None:
        name = advance.board.name
        try:
            if advance.features is not None:
                async with advance.file.edit() as stored:
                    stored.features, stored.unannounced = advance.features, False
        except StorageError as error:
            # The baseline stays, so the next diff reports these changes; reporting them now too would be twice.
            diff.changes.pop(name, None)
            diff.baselined = [other for other in diff.baselined if other != name]
            diff.errors[name] = error.detail
        else:
            self._compared[reader, advance.board] = advance.revision
