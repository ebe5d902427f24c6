"""portfolio_archive/: a folder for each disposed team, with its last board and its workspace."""

import asyncio
import logging
from datetime import datetime
from pathlib import Path

from protoagent.sdk import Document, JsonFile, StorageError, replace_file

from ....project_board.api import Brief
from ...work.records import Node

log = logging.getLogger(__name__)

LAST_BOARD = "board.json"


class Archive(Document):
    team: str = ""
    repo: str = ""
    disposed: datetime | None = None
    features: list[Brief] = []


class Archives:
    def __init__(self, root: Path) -> None:
        self.by_id: dict[str, Archive] = {}
        self.features: dict[Node, Brief] = {}
        """The features of every disposed team. If two teams had one name, a merged feature wins over its namesake."""
        self.repos: dict[Node, str] = {}
        self._root = root / "portfolio_archive"

    def folder(self, team_id: str) -> Path:
        return self._root / team_id

    def has(self, team_id: str) -> bool:
        return (self.folder(team_id) / LAST_BOARD).exists()

    async def load(self) -> None:
        for path in self._root.glob(f"*/{LAST_BOARD}"):
            try:
                self._index(path.parent.name, await JsonFile(path, Archive).read())
            except StorageError as error:
                log.error("Links to a disposed team are dangling: %s", error.detail)

    async def add(self, team_id: str, archive: Archive) -> None:
        """Once this file is written, the disposal can no longer be called off."""
        data = archive.model_dump_json(indent=1).encode()
        await asyncio.to_thread(replace_file, self.folder(team_id) / LAST_BOARD, data)
        self._index(team_id, archive)

    def _index(self, team_id: str, archive: Archive) -> None:
        self.by_id[team_id] = archive
        for feature in archive.features:
            node = Node(archive.team, feature.id)
            if feature.board_state == "done" or node not in self.features:
                self.features[node], self.repos[node] = feature, archive.repo
