"""What can be asked of a board. Its tools, its pages and the A2A skill share this."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic import Field

from protoagent.sdk import BadInput, Conflict, Model, validate

from ...forges.api import USUAL_PREFIX
from ..board import transitions
from ..board.beads.draft import Draft
from ..board.beads.rows import RECIPE_NOTE, Row
from ..board.beads.store import BoardBroken
from ..board.board import Board
from ..board.creation import Made, NewFeature, create_feature
from ..board.feature import Feature
from ..board.lanes import lane_of
from ..board.pm_holds import note_holds
from ..board.view import View
from ..board.wire import Created, CreateFeature, FeatureRef, Work
from ..loop.loop import Loop
from ..loop.stages.holds import needs_person
from ..recipes.recipe import Recipe
from ..records.budgets import Spend
from ..records.logs import FeatureLogs, LogPage, Output
from ..records.progress import Progress
from ..records.work import branch_of
from ..records.work_log import WorkLog
from .diffs import Diff, diff_of


class Status(Model):
    bound: bool = True
    repo: str
    base_location: str = Field(description="The path or URL of the repository that features merge in.")
    db_path: str
    base_branch: str
    forge: str
    dolt: bool
    writable: bool
    paused: bool
    building: list[str]
    in_hand: list[str] = Field(description="The features that the team has work on, or has yet to clear up after.")
    accepts_commands: bool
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
        feature = Feature.of(view, row, *((repository.location, repository.base_branch) if repository else ()))
        if (work := self.work_log.work.get(row.id)) and work.offer and feature.state == "in_review":
            feature.commit, feature.verdict = work.offer.head, transitions.verdict_on(row, work.offer.head)
            feature.base_commit = (work.screened and work.screened.fork) or work.base
            feature.needs_person = needs_person(row, work)
        return feature

    async def status(self) -> Status:
        with suppress(BoardBroken):
            await self.board.read()
        repository, beads = self.loop.team.repository if self.loop else None, self.board.store.beads
        return Status(
            repo=repository.location if repository else "",
            base_location=repository.base_location if repository else "",
            db_path=str(beads.folder),
            base_branch=repository.base_branch if repository else "",
            forge=repository.kind if repository else "",
            dolt=beads.dolt,
            writable=not self.board.store.problem,
            paused=self.work_log.paused,
            building=self.loop.building if self.loop else [],
            in_hand=[name for name, work in self.work_log.work.items() if work.stage != "kept"],
            accepts_commands=self.loop is not None and self.loop.team.recipes.accepts_commands,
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
        new = NewFeature.model_construct(**request.model_dump(include=set(Work.model_fields)))

        recipe = None if request.recipe is None else validate(Recipe, request.recipe, "Bad recipe")
        if recipe:
            await self.running_loop().team.recipes.add(recipe)

        def create(draft: Draft) -> Made:
            made = create_feature(
                draft, new, key=request.key, reuse_open=request.reuse_open, reuse_same_spec=reuse_same_spec, ready=True
            )
            if made.created and (request.hold or request.blockers or recipe):
                with draft.edit(made.row.id) as issue:
                    note_holds(issue, {request.hold.id: request.hold.reason} if request.hold else {}, request.blockers)
                    issue.note(RECIPE_NOTE, [f"{recipe.id} 0"] if recipe else [])
            return made

        answer = created(await self.board.write(create))
        if recipe:
            self.running_loop().team.recipes.confirmed.add(answer.feature.id)
        return answer

    async def change_unless_merged(self, feature_id: str, change: Callable[[Draft, str], object]) -> Feature:
        """Like `change`, for one that must not meet the feature's merge."""
        apply = partial(self.change, feature_id, change)
        can_merge = not (await self.board.read()).feature(feature_id).closed
        return await (self.loop.unless_merged(feature_id, apply) if self.loop and can_merge else apply())

    async def merge(self, feature_id: str, commit: str) -> Feature:
        await self.running_loop().merge(feature_id, commit)
        merged = await self.work_log.merges.of(feature_id) if commit else None
        if merged and merged.head and not merged.head.startswith(commit):
            problem = f"{feature_id} had merged already, at {merged.head[:10]} and not at {commit[:10]}."
            raise Conflict(problem, code="offer_moved")
        feature = await self.feature(feature_id)
        if feature.ending != "merged":
            raise BadInput(f"Nothing of {feature_id} was merged now. {feature.reason}".strip(), code="wrong_lane")
        return feature

    async def progress(self, feature_id: str) -> Progress:
        await self.feature(feature_id)
        return Progress(
            timeline=await self.work_log.timeline(feature_id),
            gens=await self.work_log.runs(feature_id),
            spend=await self.work_log.spent_on(feature_id),
            branch=await self._branch(feature_id),
        )

    async def diff(self, feature_id: str, offset: int = 0) -> Diff:
        feature, work = await self.feature(feature_id), self.work_log.work.get(feature_id)
        merged = await self.work_log.merges.of(feature_id) if feature.merge_commit else None
        return (
            await diff_of(self.loop.team.repository, feature, work, merged, await self._branch(feature_id), offset)
            if self.loop
            else Diff()
        )

    async def tags(self, feature_id: str) -> list[str]:
        if not (commit := (await self.feature(feature_id)).merge_commit):
            raise Conflict(f"{feature_id} has no merge commit for a tag to contain.", code="no_merge_commit")
        return await self.running_loop().team.repository.tags_containing(commit)

    async def log(self, feature_id: str, offset: int | None) -> LogPage:
        await self.feature(feature_id)
        return await asyncio.to_thread(self._logs.read, feature_id, offset)

    async def output(self, feature_id: str) -> Output:
        await self.feature(feature_id)
        return await asyncio.to_thread(self._logs.by_run, feature_id)

    async def _branch(self, feature_id: str) -> str:
        if self.loop is None:
            return branch_of(feature_id, USUAL_PREFIX)
        known = self.work_log.work.get(feature_id) or await self.work_log.merges.of(feature_id)
        return branch_of(feature_id, known.branch_prefix if known else self.loop.team.settings.branch_prefix)

    def running_loop(self) -> Loop:
        if self.loop is None:
            raise Conflict("This board has no git repository; set project_board.repo.", code="no_repo")
        return self.loop


def created(made: Made) -> Created:
    lane = lane_of(made.row) if made.on_board or made.row.closed else "cancelled"
    return Created(feature=FeatureRef(id=made.row.id, title=made.row.title, state=lane), created=made.created)
