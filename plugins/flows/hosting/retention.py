"""Removing runs that ended long ago: their rows, their steps and their folders."""

import asyncio
from datetime import datetime, timedelta

from protoagent.sdk import utc_now

from .hosted import HostedEngine

EVERY_S = 3600
PAGE = 20


async def keep_pruning(engine: HostedEngine, keep_days: float) -> None:
    while True:
        if engine.ledger.store.exists():
            await prune(engine, utc_now() - timedelta(days=keep_days))
        await asyncio.sleep(EVERY_S)


async def prune(engine: HostedEngine, cutoff: datetime) -> None:
    kept = 0
    while page := await engine.ledger.finished_runs(PAGE, kept):
        for run in page:
            if run.created_at >= cutoff:
                return
            if run.ended_at and run.ended_at < cutoff:
                await engine.remove(run.id)
            else:
                kept += 1
