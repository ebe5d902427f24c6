"""What the feed needs in order to miss nothing on a board that comes and goes between two looks."""

from collections.abc import Collection
from dataclasses import dataclass

from ..teams.on_demand.archives import Archives
from ..teams.on_demand.records import Records
from .feed import Look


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
