"""Keeping a process in step with what the others write to the ledger."""

import asyncio
from collections.abc import Awaitable, Callable

from protoagent.sdk import Signal, cancel_all, listen

from ..running.engine import Engine
from ..storage.postgres import Postgres

TICK_S = 1

Job = Callable[[], Awaitable[None]]


async def follow(
    engine: Engine, store: Postgres, name: str, *, first: Job, each_tick: Job, each_change: Job | None = None
) -> None:
    """Runs until it is cancelled, or raises when Postgres goes away."""
    changed = Signal()

    async def react() -> None:
        with listen(changed) as wakeup:
            while True:
                await engine.stop_ended()
                if each_change:
                    await each_change()
                await wakeup.wait(TICK_S)

    async def tick() -> None:
        while True:
            await each_tick()
            await asyncio.sleep(TICK_S)

    async with store.changes(name) as changes:

        async def hear() -> None:
            async for change in changes:
                engine.wake(change.payload)
                changed.notify()

        await first()
        engine.wake_all()  # Nothing was heard before now.
        tasks = [asyncio.create_task(job(), name=f"{name}: {job.__name__}") for job in (hear, react, tick)]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            await cancel_all(tasks)
