"""Reading executions, for a plugin that shows those of its own flows."""

from pathlib import Path

from ..model.executions import Execution
from ..running.engine import Engine
from .views import Detail, detail


class History:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def latest(self, flow: str, limit: int) -> list[Execution]:
        """The triggered executions of one flow, the newest first."""
        return await self._engine.ledger.latest(flow, "", limit, 0)

    async def detail(self, execution_id: str) -> Detail:
        return await detail(self._engine, execution_id)

    async def folder(self, execution_id: str) -> Path:
        return await self._engine.gathered(await self._engine.ledger.get(execution_id))
