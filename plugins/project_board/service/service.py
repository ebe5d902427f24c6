"""What can be asked of a board. Routes, tools and the A2A skill are thin shells over this."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext, suppress

from protoagent.sdk import Conflict, Model

from ..board import transitions
from ..board.beads.draft import Draft
from ..board.beads.rows import Row
from ..board.beads.store import BoardBroken
from ..board.board import Board
from ..board.creation import Made, NewFeature, create_feature
from ..board.feature import Feature
from ..board.lanes import lane_of
from ..board.view import View
from ..board.wire import Created, CreateFeature, FeatureRef
from ..loop.budgets import Spend
from ..loop.diffs import Diff, diff_of
from ..loop.logs import FeatureLogs, LogPage
from ..loop.loop import Loop
from ..loop.progress import Progress
from ..loop.work import branch_of
from ..loop.work_log import WorkLog


class Status(Model):
    bound: bool = True
    repo: str
    db_path: str
    base_branch: str
    forge: str
    dolt: bool
    writable: bool
    paused: bool
    building: list[str]
    spent_today: Spend
    warnings: list[str]


class BoardService:
    def __init__(self, board: Board, ledger: WorkLog, logs: FeatureLogs, loop: Loop | None) -> None:
        self.board = board
        self.ledger = ledger
        self.loop = loop
        self._logs = logs

    async def feature(self, feature_id: str) -> Feature:
        view = await self.board.read()
        return self.whole(view, view.feature(feature_id))

    def whole(self, view: View, row: Row) -> Feature:
        team = self.loop.team if self.loop else None
        return Feature.of(view, row, str(team.git.folder), team.forge.base_branch) if team else Feature.of(view, row)

    async def status(self) -> Status:
        with suppress(BoardBroken):
            await self.board.read()
        team, workspace = self.loop.team if self.loop else None, self.board.store.workspace
        return Status(
            repo=str(team.git.folder) if team else "",
            db_path=str(workspace.folder),
            base_branch=team.forge.base_branch if team else "",
            forge=team.forge.kind if team else "",
            dolt=workspace.dolt,
            writable=not self.board.store.problem,
            paused=self.ledger.paused,
            building=sorted(team.building) if team else [],
            spent_today=await self.ledger.spent_today(),
            warnings=self.board.warnings,
        )

    async def change(self, feature_id: str, change: Callable[[Draft, str], object]) -> Feature:
        """Apply one change to a feature, and give the feature as it is afterwards."""
        await self.board.write(lambda draft: change(draft, feature_id))
        view = await self.board.read()
        return self.whole(view, view.rows.get(feature_id) or view.feature(feature_id))

    async def dispatch(self, request: CreateFeature, *, reuse_same_spec: bool = False) -> Created:
        """Create and ready a feature in one write."""
        new = NewFeature.model_construct(**request.model_dump(exclude={"key", "reuse_open"}))
        made = await self.board.write(
            lambda draft: create_feature(
                draft, new, key=request.key, reuse_open=request.reuse_open, reuse_same_spec=reuse_same_spec, ready=True
            )
        )
        return created(made)

    async def cancel(self, feature_id: str, reason: str, *, delete: bool = False) -> Feature:
        end = transitions.delete if delete else transitions.cancel
        async with self.loop.no_merge_of(feature_id) if self.loop else nullcontext():
            return await self.change(feature_id, lambda draft, it: end(draft, it, reason))

    async def merge(self, feature_id: str) -> Feature:
        if self.loop is None:
            raise Conflict("This board has no git repository to merge in; set project_board.repo.", code="no_repo")
        await self.loop.merge(feature_id)
        return await self.feature(feature_id)

    async def set_paused(self, paused: bool) -> None:
        await self.ledger.set_paused(paused)
        if self.loop:
            self.loop.team.changed.notify()

    async def progress(self, feature_id: str) -> Progress:
        await self.feature(feature_id)
        return Progress(
            timeline=await self.ledger.timeline(feature_id),
            gens=await self.ledger.runs(feature_id),
            spend=await self.ledger.spent_on(feature_id),
            branch=branch_of(feature_id),
        )

    async def diff(self, feature_id: str) -> Diff:
        feature = await self.feature(feature_id)
        return await diff_of(self.loop.team.git, feature) if self.loop else Diff()

    async def log(self, feature_id: str, offset: int | None) -> LogPage:
        await self.feature(feature_id)
        return await asyncio.to_thread(self._logs.read, feature_id, offset)


def created(made: Made) -> Created:
    lane = lane_of(made.row) if made.on_board or made.row.closed else "cancelled"
    return Created(feature=FeatureRef(id=made.row.id, title=made.row.title, state=lane), created=made.created)
