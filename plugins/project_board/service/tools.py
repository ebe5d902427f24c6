"""The `board_*` tools."""

import asyncio
from typing import Any

from pydantic import Field, model_validator

from protoagent.sdk import Arguments, Model, NoArguments, Registry, Word

from ..board import transitions
from ..board.creation import EpicRef, FeatureChange, NewEpic, NewFeature, create_epic, create_feature, update_feature
from ..board.feature import Feature
from ..board.lanes import lane_of
from ..board.wire import FeatureRef, LaneFilter, Listed, Prose
from .service import BoardService, Status, created


class OneFeature(Arguments):
    feature_id: Word


class WithReason(OneFeature):
    reason: Prose = ""


class WithFindings(OneFeature):
    findings: Prose = Field("", description="What the coder should do differently.")


class CreateArguments(NewFeature):
    ready: bool = Field(False, description="Ready it in the same step.")
    key: Word = Field("", description="The same key gives the same feature.")
    force: bool = Field(False, description="Create it even if an unfinished feature has this title.")


class UpdateArguments(FeatureChange, OneFeature):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        trimmed = {key: value.strip() if isinstance(value, str) else value for key, value in given.items()}
        return {key: None if trimmed[key] in ("", []) else value for key, value in given.items()}


class ListArguments(Arguments):
    state: LaneFilter = ""
    limit: int = Field(0, ge=0, le=10**9, description="0 is all.")
    include_archived: bool = Field(True, description="Whether to list features that have the label archived.")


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
        for writer in (
            self.board_create_feature,
            self.board_create_epic,
            self.board_update_feature,
            self.board_mark_ready,
            self.board_block_feature,
            self.board_unblock_feature,
            self.board_requeue_feature,
            self.board_cancel_feature,
            self.board_merge,
        ):
            registry.register_tool(writer)
        registry.register_tool(self.board_mark_done, for_people=True)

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
        return _ref(await self._service.change(args.feature_id, lambda draft, it: update_feature(draft, it, args)))

    async def board_mark_ready(self, args: OneFeature) -> FeatureRef:
        """Ready a feature, so that the loop builds it. It needs a spec."""
        return _ref(await self._service.change(args.feature_id, transitions.make_ready))

    async def board_block_feature(self, args: WithReason) -> FeatureRef:
        """Block a feature. A coder that is working on it stops."""
        return _ref(
            await self._service.change(args.feature_id, lambda draft, it: transitions.block(draft, it, args.reason))
        )

    async def board_unblock_feature(self, args: OneFeature) -> FeatureRef:
        """Unblock a feature. One that the loop blocked is ready again, with fresh fix rounds."""
        return _ref(await self._service.change(args.feature_id, transitions.unblock))

    async def board_requeue_feature(self, args: WithFindings) -> FeatureRef:
        """Send an unfinished feature back to ready. Its commits stay, and the coder is shown the findings."""
        feature = await self._service.change(
            args.feature_id, lambda draft, it: transitions.requeue(draft, it, args.findings)
        )
        return _ref(feature)

    async def board_cancel_feature(self, args: WithReason) -> FeatureRef:
        """Cancel a feature that has not merged. Its coder stops, and its branch is kept."""
        return _ref(await self._service.cancel(args.feature_id, args.reason))

    async def board_mark_done(self, args: WithReason) -> FeatureRef:
        """Say that nothing of a feature needs to merge. It releases dependents, and is never reported as a merge."""
        return _ref(await self._service.mark_done(args.feature_id, args.reason))

    async def board_merge(self, args: OneFeature) -> Feature:
        """Merge an offered feature, if the merged result passes the gate."""
        return await self._service.merge(args.feature_id)


def _ref(feature: Feature) -> FeatureRef:
    return FeatureRef(id=feature.id, title=feature.title, state=feature.state)
