"""Which team works in a campaign's repository: one that the fleet has, or else one that is made for the campaign."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from protoagent.sdk import Conflict, Host, Model, NotFound, ProtoagentError, validate

from ...forges.api import Forges, Source
from ...project_board.api import BoardSettings, Specimen, destination_of, open_specimen, stored_choice
from ..boards.client import BoardClient
from ..boards.directory import Boards
from ..teams.config import board_config
from ..teams.naming import names_for
from ..teams.on_demand.blueprint import SpinupArguments
from ..teams.on_demand.tools import TeamTools, TeardownArguments
from .records import Repo
from .store import CampaignStore

_INHERITED = ("forges", "sandbox")


class TeamStatus(Model):
    repo: str = ""
    base_branch: str = ""
    forge: str = ""
    in_hand: list[str] = []
    accepts_commands: bool | None = None
    """None from a team that knows no campaigns."""


class CampaignTeams:
    def __init__(self, host: Host, boards: Boards, spawned: TeamTools, forges: Forges, store: CampaignStore) -> None:
        self._host = host
        self._boards = boards
        self._spawned = spawned
        self._forges = forges
        self._store = store
        self._repos: dict[str, Repo | None] = {}
        """By the id of each team."""
        self._looking = asyncio.Lock()
        self._naming = asyncio.Lock()

    async def repo_of_board(self, name: str) -> Repo:
        board = await self._boards.get(name)
        if (repo := await self._read_repo(board)) is None:
            raise Conflict(f"{board.name} has no repository.")
        return repo.model_copy(update={"board": board.agent.id})

    async def find(self, repo: Repo) -> BoardClient | None:
        """A remote that does not answer is passed over, unless the file names it."""
        if repo.board:
            return await self._boards.get(repo.board)
        async with self._looking:
            boards = list((await self._boards.all()).values())
            await asyncio.gather(*(self._note_repo(it) for it in boards if it.agent.id not in self._repos))
        its = (it for it in boards if (found := self._repos.get(it.agent.id)) and found.key == repo.key)
        return min(its, key=lambda it: it.agent.spawned, default=None)

    async def team_for(self, campaign: str, repo: Repo) -> BoardClient:
        board = await self.find(repo)
        if board is None or board.name == (await self._store.get(campaign)).teams.get(repo.key):
            name = await self._name_for(campaign, repo)
            inherited = {key: self._host.config.section(key, dict[str, object], {}) for key in _INHERITED}
            asked = SpinupArguments(name=name, repo=repo.location, auto_dispose=False)
            await self._spawned.spin_up(asked, inherited, needs_model=False)
            board = await self._boards.get(name)
        return board

    async def archive(self, name: str) -> str | None:
        """Gives where its files are, or None while it is still clearing up."""
        with suppress(NotFound):
            if (await status_of(await self._boards.get(name))).in_hand:
                return None
            return (await self._spawned.portfolio_teardown_team(TeardownArguments(name=name))).archive
        return ""

    @asynccontextmanager
    async def specimen(self, repo: Repo) -> AsyncIterator[Specimen]:
        async with open_specimen(Source.of(repo.location, Path("/")), await self._settings(repo), self._forges) as it:
            yield it

    async def destination(self, repo: Repo) -> str:
        return await destination_of(Source.of(repo.location, Path("/")), await self._settings(repo), self._forges)

    async def _settings(self, repo: Repo) -> BoardSettings:
        """Those of its team, as far as the PM knows them."""
        board, given = await self.find(repo), {}
        if board and board.agent.local:
            choice = await stored_choice(self._host.fleet.members.workspace(board.name))
            given = choice.model_dump(include={"forge", "base_branch"}) if choice else {}
            given |= {key: it for key, it in board_config(self._host.fleet, board.name).items() if it}
        elif board:
            given = {"base_branch": (await status_of(board)).base_branch}
        return validate(BoardSettings, given, "The config of its team")

    async def _name_for(self, campaign: str, repo: Repo) -> str:
        async with self._naming:
            promised: dict[str, str] = {}
            for name in self._store.names():
                promised |= (await self._store.get(name)).teams
            taken = {it.lower() for it in (*promised.values(), *await self._boards.all(), "host")}
            free = (
                it
                for it in names_for(repo.name)
                if it.lower() not in taken and not self._host.fleet.members.workspace(it).exists()
            )
            name = promised.get(repo.key) or next(free)
            if (await self._store.get(campaign)).teams.get(repo.key) != name:
                async with self._store.edit(campaign) as stored:
                    stored.teams[repo.key] = name
            return name

    async def _note_repo(self, board: BoardClient) -> None:
        with suppress(ProtoagentError):
            self._repos[board.agent.id] = await self._read_repo(board)

    async def _read_repo(self, board: BoardClient) -> Repo | None:
        """A path on another machine is not the same repository as that path here."""
        if board.agent.local:
            location = str(board_config(self._host.fleet, board.name).get("repo") or "")
        else:
            location = (await status_of(board)).repo
        if not location:
            return None
        source = Source.of(location, self._host.fleet.members.workspace(board.name))
        is_here = board.agent.local or urlsplit(board.agent.url).hostname in ("127.0.0.1", "localhost", "::1")
        repo = Repo.of(source)
        return repo if is_here or not source.path else repo.model_copy(update={"key": f"{board.agent.id}:{location}"})


async def status_of(board: BoardClient) -> TeamStatus:
    return await board.request("GET", "/status", TeamStatus)
