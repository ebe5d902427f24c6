"""portfolio_teams.json. Each step is recorded before it is taken, so a restart can finish it or take it back."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

from protoagent.sdk import Document, Host, JsonFile, Model, ProtoagentError

from ..config import board_config

FILE = "portfolio_teams.json"
OWN_BOARD = ".beads"

Disposal = Literal["if_drained", "if_idle", "forced"]


class SpawnedTeam(Model):
    name: str
    repo: str
    request: str
    """A digest of the arguments, which tells a repeated spin-up from another one under the same name."""
    auto_dispose: bool
    shared_board: bool
    inherits_gateway: bool
    own_model_keys: list[str] = ["name", "prices"]
    """The keys of its `model` section that do not follow the PM's, since its template set them."""
    notes: list[str] = []
    id: str = ""
    """The member's id. Empty until spin-up has finished."""
    disposal: Disposal | None = None
    """Set while it is being disposed of."""


class TeamList(Document):
    teams: list[SpawnedTeam] = []


class Records:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._file = JsonFile(host.root / FILE, TeamList)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def lock(self, name: str) -> asyncio.Lock:
        """Held for the whole of a spin-up or a disposal."""
        return self._locks.setdefault(name.lower(), asyncio.Lock())

    async def all(self) -> list[SpawnedTeam]:
        return list((await self._file.read()).teams)

    async def find(self, name: str) -> SpawnedTeam | None:
        return next((team for team in await self.all() if team.name.lower() == name.lower()), None)

    async def save(self, team: SpawnedTeam, **changes: object) -> SpawnedTeam:
        team = team.model_copy(update=changes)
        async with self._file.edit() as stored:
            stored.teams = list({**{it.name: it for it in stored.teams}, team.name: team}.values())
        return team

    async def drop(self, team: SpawnedTeam) -> None:
        async with self._file.edit() as stored:
            stored.teams = [it for it in stored.teams if it.name != team.name]

    def board_folder(self, team: SpawnedTeam) -> Path:
        """Where the team's config puts it, which a person may have changed; failing that, where it was put."""
        members = self._host.fleet.members
        with suppress(ProtoagentError, RuntimeError):
            if given := board_config(self._host.fleet, team.name).get("db_path"):
                return members.workspace(team.name) / Path(str(given)).expanduser()
        return (Path(team.repo) if team.shared_board else members.workspace(team.name)) / OWN_BOARD
