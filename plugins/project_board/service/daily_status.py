"""How a team's day stands. It rides on `changes`, so a PM needs no request of its own for it."""

import asyncio
from datetime import UTC, datetime, time

from protoagent.sdk import Host, shorten

from ..board.lanes import lane_of
from ..board.wire import DailyStatus, OpenQuestion
from .report import merged_since
from .service import BoardService

MAX_QUESTIONS = 50


class DailyStatusReader:
    def __init__(self, host: Host, service: BoardService) -> None:
        self.changes = [service.board.changed, host.approvals.changed, service.work_log.changed]
        self._host = host
        self._service = service
        self._merged: tuple[object, int] = (None, 0)

    async def read(self) -> DailyStatus:
        board, work_log = self._service.board, self._service.work_log
        view, day = await board.read(), work_log.clock().date()
        if self._merged[0] != (counted_at := (board.cursor, day)):
            midnight = datetime.combine(day, time(), UTC)
            self._merged = counted_at, len(await asyncio.to_thread(merged_since, view.features(), midnight))
        merged, spend = self._merged[1], await work_log.spent_today()
        asked = [it for it in await self._host.approvals.pending() if it.for_pm][:MAX_QUESTIONS]
        questions = [OpenQuestion(id=it.id, title=shorten(it.title, 200), expires_at=it.expires_at) for it in asked]
        status = DailyStatus(merged=merged, paused=work_log.paused, questions=questions, **dict(spend))
        team = self._service.loop.team if self._service.loop else None
        status.has_coder = bool(team and team.crew.coder)
        if team and not status.has_coder:
            status.unbuildable = sum(lane_of(it) == "ready" and not team.can_build(it) for it in view.rows.values())
        return status.tagged()
