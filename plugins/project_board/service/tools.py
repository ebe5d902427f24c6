"""The `board_*` tools that read the board, and that add and edit features."""

import asyncio
from functools import partial
from typing import Any, Literal, get_args

from pydantic import Field, model_validator

from protoagent.sdk import Arguments, Model, NoArguments, Registry, Since, Word

from ..board.batch import Batch, create_batch
from ..board.creation import EpicRef, FeatureChange, NewEpic, NewFeature, create_epic, create_feature, update_feature
from ..board.dependencies import add_dependency, remove_dependency
from ..board.feature import Feature
from ..board.lanes import lane_of
from ..board.wire import FeatureRef, LaneFilter, Listed, Tags
from ..loop.team import PAUSED
from ..records.logs import LogPage, Output
from ..records.progress import Progress
from .diffs import Diff
from .report import TeamReport, endings_since
from .service import BoardService, Status, created

Clearable = Literal[
    "title", "spec", "acceptance_criteria", "design", "files_to_modify", "difficulty", "depends_on", "source_issue"
]
CLEARABLE = get_args(Clearable)


class OneFeature(Arguments):
    feature_id: Word


class CreateArguments(NewFeature):
    ready: bool = Field(False, description="Ready it in the same step.")
    key: Word = Field("", description="The same key gives the same feature.")
    force: bool = Field(False, description="Create it even if an unfinished feature has this title.")


class UpdateArguments(FeatureChange, OneFeature):
    clear: list[Clearable] = Field([], description="Fields to empty.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        trimmed = {key: value.strip() if isinstance(value, str) else value for key, value in given.items()}
        cleared = given.get("clear") if isinstance(given.get("clear"), list) else []
        kept = {key: None if trimmed[key] in ("", []) else value for key, value in given.items()}
        return kept | {key: "" for key in CLEARABLE if key in (cleared or ())}


class ListArguments(Arguments):
    state: LaneFilter = ""
    limit: int = Field(0, ge=0, le=10**9, description="0 is all.")
    include_archived: bool = Field(True, description="Whether to list features that have the label archived.")


class FromOffset(OneFeature):
    offset: int | None = Field(None, ge=0)


class Dependency(OneFeature):
    depends_on: Word


class ReportArguments(Arguments):
    since: Since


class BatchSummary(Model):
    requested: int
    created: int
    failed: int = 0
    ready: int
    warnings: int = 0


class BatchMade(Model):
    items: list[Feature]
    created_ids: list[str]
    summary: BatchSummary


class NewRef(FeatureRef):
    created: bool


class FeatureList(Model):
    total: int
    features: list[Listed]
    warnings: list[str]


class BoardTools:
    def __init__(self, service: BoardService) -> None:
        self._service = service
        self._board = service.board

    def register(self, registry: Registry) -> None:
        for reader in (self.board_list, self.board_get_feature, self.board_status):
            registry.register_tool(reader, read_only=True)
        for writer in (self.board_create_feature, self.board_create_epic, self.board_update_feature):
            registry.register_tool(writer)
        for rare_reader in (
            self.board_feature_progress,
            self.board_feature_log,
            self.board_feature_output,
            self.board_feature_diff,
            self.board_feature_tags,
            self.board_report,
        ):
            registry.register_tool(rare_reader, read_only=True, on_demand=True)
        for rare_writer in (self.board_create_batch, self.board_add_dependency, self.board_remove_dependency):
            registry.register_tool(rare_writer, on_demand=True)
        for switch in (self.board_pause, self.board_resume):
            registry.register_tool(switch, for_people=True)

    async def board_list(self, args: ListArguments) -> FeatureList:
        """List this board's features: blocked first, then by priority."""
        view, warnings = await self._board.read(), self._board.warnings

        def listing() -> FeatureList:
            rows = [row for row in view.in_order() if args.state in ("", lane_of(row))]
            rows = [row for row in rows if args.include_archived or "archived" not in row.labels]
            features = [Listed.of(view.brief(row)) for row in rows[: args.limit or None]]
            return FeatureList(total=len(rows), features=features, warnings=warnings)

        return await asyncio.to_thread(listing)

    async def board_get_feature(self, args: OneFeature) -> Feature:
        """Read one feature whole."""
        return await self._service.feature(args.feature_id)

    async def board_status(self, _: NoArguments) -> Status:
        """Say where the board is, what is being built, today's spend, and anything that is wrong."""
        return await self._service.status()

    async def board_create_feature(self, args: CreateArguments) -> NewRef:
        """Add a feature to the backlog. An unfinished feature with the same title is returned instead."""
        made = await self._board.write(
            lambda draft: create_feature(draft, args, key=args.key, reuse_open=not args.force, ready=args.ready)
        )
        return NewRef(**dict(created(made).feature), created=made.created)

    async def board_create_epic(self, args: NewEpic) -> EpicRef:
        """Add an epic, which groups features and is never built."""
        row = await self._board.write(lambda draft: create_epic(draft, args))
        return EpicRef(id=row.id, title=row.title)

    async def board_update_feature(self, args: UpdateArguments) -> FeatureRef:
        """Change a feature's fields. Those left out or blank stay as they are."""
        return reference(await self._service.change(args.feature_id, lambda draft, it: update_feature(draft, it, args)))

    async def board_create_batch(self, args: Batch) -> BatchMade:
        """Add a plan of features, all or none. A dependency is a place in the plan, a title in it, or an id."""
        made = await self._board.write(lambda draft: create_batch(draft, args))
        items, new = [await self._service.feature(it.row.id) for it in made], [it.row.id for it in made if it.created]
        summary = BatchSummary(requested=len(made), created=len(new), ready=len(new) if args.mark_ready else 0)
        return BatchMade(items=items, created_ids=new, summary=summary)

    async def board_add_dependency(self, args: Dependency) -> FeatureRef:
        """Make a feature wait for another on this board."""
        change = partial(add_dependency, blocker_id=args.depends_on)
        return reference(await self._service.change(args.feature_id, change))

    async def board_remove_dependency(self, args: Dependency) -> FeatureRef:
        """Have a feature wait for another no longer."""
        change = partial(remove_dependency, blocker_id=args.depends_on)
        return reference(await self._service.change(args.feature_id, change))

    async def board_feature_progress(self, args: OneFeature) -> Progress:
        """Read a feature's timeline, its coder's runs and its spend."""
        return await self._service.progress(args.feature_id)

    async def board_feature_log(self, args: FromOffset) -> LogPage:
        """Read what a feature's coder and gate printed: the end of it, or a page from an offset."""
        return await self._service.log(args.feature_id, args.offset)

    async def board_feature_output(self, args: OneFeature) -> Output:
        """Read the end of what each of a feature's latest coder runs and gate runs printed."""
        return await self._service.output(args.feature_id)

    async def board_feature_diff(self, args: FromOffset) -> Diff:
        """Read all that a feature changes, also after it has merged."""
        return await self._service.diff(args.feature_id, args.offset or 0)

    async def board_feature_tags(self, args: OneFeature) -> Tags:
        """List the tags that contain a feature's merge, the oldest first."""
        return Tags(tags=await self._service.tags(args.feature_id))

    async def board_report(self, args: ReportArguments) -> TeamReport:
        """Say what this team has merged and spent since some time."""
        work_log = self._service.work_log
        report = await asyncio.to_thread(endings_since, list((await self._board.read()).features()), args.since)
        report.spend = await work_log.spent_since(args.since)
        report.note_left_out(await work_log.events_since("left_out", args.since))
        return report

    async def board_pause(self, _: NoArguments) -> Status:
        """Start no coder and merge nothing unasked. Coders that are running finish."""
        return await self._switch(paused=True)

    async def board_resume(self, _: NoArguments) -> Status:
        """Go on after a pause, and try a limited coder at once."""
        if self._service.loop:
            self._service.loop.team.shared.outages.try_at_once()
        return await self._switch(paused=False)

    async def _switch(self, *, paused: bool) -> Status:
        """The loop's notice of a pause lags behind the switch, so the answer leaves it out."""
        await self._service.work_log.set_paused(paused)
        status = await self._service.status()
        return status.model_copy(update={"warnings": [it for it in status.warnings if it != PAUSED]})


def reference(feature: Feature) -> FeatureRef:
    return FeatureRef(id=feature.id, title=feature.title, state=feature.state)
