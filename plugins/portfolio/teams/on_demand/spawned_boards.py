"""What the feed needs in order to miss nothing on a board that comes and goes between two looks."""

from collections.abc import Collection
from dataclasses import dataclass

from ...reports.feed import Look
from .archives import Archives
from .records import Records


@dataclass
class SpawnedBoards:
    records: Records
    archives: Archives

    async def began_empty(self, name: str) -> bool:
        team = await self.records.find(name)
        return team is not None and not team.shared_board

    def disposed(self) -> Collection[str]:
        return self.archives.by_id.keys()

    def last_look(self, board_id: str) -> Look:
        archive = self.archives.by_id[board_id]
        return Look(board_id, archive.team, {feature.id: feature for feature in archive.features})
