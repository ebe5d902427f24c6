"""The triggered executions, for the tools and for a plugin that shows and steers those of its own flows."""

import uuid
from collections.abc import Collection
from pathlib import Path

from protoagent.sdk import Conflict, Signal, one_line, redact, shorten

from ..model.definitions import Flow, Json
from ..model.executions import Execution
from ..running.engine import Engine
from ..running.run import MAX_LINE
from .views import Detail, Listed, detail, listed_as


class History:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._ended: dict[str, Listed] = {}
        """A record holds its whole result, which is too much to read again for each list."""
        engine.ledger.rewritten.append(self._forget)

    @property
    def changed(self) -> Signal:
        return self._engine.any_change

    async def all(self) -> list[Listed]:
        """The newest first."""
        ids = await self._engine.ledger.triggered() if self._engine.ledger.store.exists() else []
        return [entry for it in ids if (entry := self._ended.get(it) or await self._read(it))]

    async def of_flow(self, name: str) -> list[Listed]:
        """Those that were started under this slug, and those of the flow that has it now, whatever it was called."""
        ids = {it.id for it in await self._engine.flows.all() if name in (it.id, it.slug)}
        return [it for it in await self.all() if it.flow == name or it.flow_id in ids]

    async def of_presets(self, presets: Collection[str]) -> list[Listed]:
        """Also those of variants that have been renamed or deleted since."""
        return [it for it in await self.all() if it.preset in presets]

    async def in_trouble(self) -> list[list[Listed]]:
        """Those that wait for a person, the newest first. Repeats of one trouble, as from a schedule, are one group."""
        groups: dict[tuple[str, ...], list[Listed]] = {}
        for it in await self.all():
            if it.trouble and not it.dismissed:
                groups.setdefault((it.flow_id, it.title, it.trouble.state, it.trouble.detail), []).append(it)
        return list(groups.values())

    async def repeats_of(self, execution_id: str) -> list[Listed]:
        """It and the earlier ones in the same trouble, or nothing if it does not wait for a person."""
        for group in await self.in_trouble():
            if execution_id in (ids := [it.id for it in group]):
                return group[ids.index(execution_id) :]
        return []

    def listed(self, execution: Execution) -> Listed:
        return listed_as(execution, self._engine.flows.presentation_of(execution))

    async def get(self, execution_id: str) -> Execution:
        return await self._engine.ledger.get(execution_id)

    async def detail(self, execution_id: str) -> Detail:
        return await detail(self._engine, execution_id)

    async def folder(self, execution_id: str) -> Path:
        return await self._engine.gathered(await self.get(execution_id))

    async def start(self, flow: Flow, payload: Json, *, label: str = "", key: str = "") -> Execution:
        return await self._engine.trigger(flow, payload, label=label, key=key)

    async def revise(self, execution_id: str, result: Json, progress: Collection[str]) -> None:
        """Record work that was done for it after its end. Trouble in the new result waits for a person again."""
        for line in progress:
            await self._engine.ledger.note(execution_id, uuid.uuid4().hex, shorten(one_line(redact(line)), MAX_LINE))
        await self._amend(execution_id, result=result, dismissed=False)

    async def dismiss(self, execution_id: str) -> list[str]:
        execution = await self.get(execution_id)
        if execution.parent_id or not self.listed(execution).trouble:
            raise Conflict(f"Execution {execution.id} has no failure to dismiss.", code="nothing_to_dismiss")
        ids = [it.id for it in await self.repeats_of(execution.id)]
        for each in ids:
            await self._amend(each, dismissed=True)
        return ids

    async def _amend(self, execution_id: str, **fields: object) -> None:
        self._engine.changed(await self._engine.ledger.amend(execution_id, fields))

    async def _read(self, execution_id: str) -> Listed | None:
        """None if it has just been removed."""
        kept = self._ended
        if not (execution := await self._engine.ledger.find(execution_id)):
            return None
        entry = self.listed(execution)
        if entry.ended_at:
            kept[execution_id] = entry
        return entry

    def _forget(self, execution_id: str) -> None:
        """A new dict, so that what a read that is under way has seen of the old record is not kept."""
        self._ended = {key: it for key, it in self._ended.items() if key != execution_id}
