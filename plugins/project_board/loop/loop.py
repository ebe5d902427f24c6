"""The loop as the rest of the plugin sees it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from .merger import Merger
from .scheduler import Scheduler
from .team import Team
from .watcher import Watcher
from .work import branch_of


class Loop:
    def __init__(self, team: Team) -> None:
        self.team = team
        self._watcher = Watcher(team)
        self._merger = Merger(team, self._watcher)

    def services(self) -> dict[str, Callable[[], Awaitable[None]]]:
        services: dict[str, Callable[[], Awaitable[None]]] = {"The offer watcher": self._watcher.run}
        if self.team.coder:
            services["The build scheduler"] = Scheduler(self.team).run
        if self.team.settings.auto_merge:
            services["Auto-merge"] = self._merger.run
        return services

    async def merge(self, feature_id: str) -> None:
        await self._merger.merge(feature_id)

    @asynccontextmanager
    async def no_merge_of(self, feature_id: str) -> AsyncIterator[None]:
        """Notice a merge that has just happened, and let none land until the block ends."""
        team = self.team
        async with team.landing:
            if feature_id in team.ledger.work or await team.git.resolve(f"refs/heads/{branch_of(feature_id)}"):
                await self._watcher.check(feature_id)
            yield
