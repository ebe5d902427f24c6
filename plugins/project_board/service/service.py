"""What can be asked of a board. Routes, tools and the A2A skill are thin shells over this."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from protoagent.sdk import BadInput, Conflict, Model

from ..board import transitions
from ..board.beads.draft import Draft
from ..board.beads.rows import Row
from ..board.beads.store import BoardBroken
from ..board.board import Board
from ..board.creation import Made, NewFeature, create_feature
from ..board.feature import Feature
from ..board.lanes import ending_of, lane_of
from ..board.view import View
from ..board.wire import Created, CreateFeature, FeatureRef
from ..loop.loop import Loop
from ..records.budgets import Spend
from ..records.logs import FeatureLogs, LogPage
from ..records.progress import Progress
from ..records.work import branch_of
from ..records.work_log import WorkLog
from .diffs import Diff, diff_of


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
    def __init__(self, board: Board, work_log: WorkLog, logs: FeatureLogs) -> None:
        self.board = board
        self.work_log = work_log
        self.loop: Loop | None = None
        """Set as the daemon starts, if the board has a repository."""
        self._logs = logs

    async def feature(self, feature_id: str) -> Feature:
        view = await self.board.read()
        return self.whole(view, view.feature(feature_id))

    def whole(self, view: View, row: Row) -> Feature:
        repository = self.loop.team.repository if self.loop else None
        return Feature.of(view, row, *((repository.location, repository.base_branch) if repository else ()))

    async def status(self) -> Status:
        with suppress(BoardBroken):
            await self.board.read()
        repository, beads = self.loop.team.repository if self.loop else None, self.board.store.beads
        return Status(
            repo=repository.location if repository else "",
            db_path=str(beads.folder),
            base_branch=repository.base_branch if repository else "",
            forge=repository.kind if repository else "",
            dolt=beads.dolt,
            writable=not self.board.store.problem,
            paused=self.work_log.paused,
            building=self.loop.building if self.loop else [],
            spent_today=await self.work_log.spent_today(),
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
        (await self.board.read()).feature(feature_id)
        change = partial(self.change, feature_id, lambda draft, it: end(draft, it, reason))
        return await (self.loop.unless_merged(feature_id, change) if self.loop else change())

    async def mark_done(self, feature_id: str, reason: str) -> Feature:
        def confirm(draft: Draft, _: str) -> None:
            if ending_of(draft.feature(feature_id)) == "merged":
                raise BadInput(f"{feature_id} has merged, so there is no need to mark it done.", code="wrong_lane")
            transitions.confirm_done(draft, feature_id, reason)

        can_merge = not (await self.board.read()).feature(feature_id).closed
        change = partial(self.change, feature_id, confirm)
        return await (self.loop.unless_merged(feature_id, change) if self.loop and can_merge else change())

    async def merge(self, feature_id: str) -> Feature:
        if self.loop is None:
            raise Conflict("This board has no git repository to merge in; set project_board.repo.", code="no_repo")
        await self.loop.merge(feature_id)
        return await self.feature(feature_id)

    async def set_paused(self, paused: bool) -> None:
        await self.work_log.set_paused(paused)

    async def progress(self, feature_id: str) -> Progress:
        await self.feature(feature_id)
        return Progress(
            timeline=await self.work_log.timeline(feature_id),
            gens=await self.work_log.runs(feature_id),
            spend=await self.work_log.spent_on(feature_id),
            branch=branch_of(feature_id),
        )

    async def diff(self, feature_id: str) -> Diff:
        feature = await self.feature(feature_id)
        work = self.work_log.work.get(feature_id)
        return await diff_of(self.loop.team.repository, feature, work) if self.loop else Diff()

    async def log(self, feature_id: str, offset: int | None) -> LogPage:
        await self.feature(feature_id)
        return await asyncio.to_thread(self._logs.read, feature_id, offset)


def created(made: Made) -> Created:
    lane = lane_of(made.row) if made.on_board or made.row.closed else "cancelled"
    return Created(feature=FeatureRef(id=made.row.id, title=made.row.title, state=lane), created=made.created)
