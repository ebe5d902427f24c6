"""The `board_*` tools that move a feature on, send it back or end it."""

from typing import Annotated

from pydantic import Field

from protoagent.sdk import FILLED, BadInput, Conflict, Registry

from ..board import transitions
from ..board.beads.draft import Draft
from ..board.feature import Feature
from ..board.lanes import ending_of
from ..board.pm_holds import set_hold
from ..board.wire import CommitName, FeatureRef, PmHold, Prose, RetryMode, Shipped
from .service import BoardService
from .tools import OneFeature, reference


class WithReason(OneFeature):
    reason: Prose = ""


class Requeue(OneFeature):
    findings: Prose = Field("", description="What the coder should do differently.")
    mode: RetryMode = "continue"


class WithComment(OneFeature):
    comment: Annotated[Prose, FILLED] = Field(description="What the coder should change.")


class MergeArguments(OneFeature):
    commit: CommitName = ""


class HoldArguments(OneFeature):
    hold: PmHold
    blockers: list[Shipped] | None = None


class SteeringTools:
    def __init__(self, service: BoardService) -> None:
        self._service = service

    def register(self, registry: Registry) -> None:
        for writer in (
            self.board_mark_ready,
            self.board_block_feature,
            self.board_unblock_feature,
            self.board_requeue_feature,
            self.board_cancel_feature,
            self.board_merge,
        ):
            registry.register_tool(writer)
        for rare_writer in (self.board_request_changes, self.board_delete_feature):
            registry.register_tool(rare_writer, on_demand=True)
        for decision in (self.board_mark_done, self.board_hold):
            registry.register_tool(decision, for_people=True)

    async def board_mark_ready(self, args: OneFeature) -> FeatureRef:
        """Ready a feature, so that the loop builds it. It needs a spec."""
        return reference(await self._service.change(args.feature_id, transitions.make_ready))

    async def board_block_feature(self, args: WithReason) -> FeatureRef:
        """Block a feature. A coder that is working on it stops."""
        return reference(
            await self._service.change(args.feature_id, lambda draft, it: transitions.block(draft, it, args.reason))
        )

    async def board_unblock_feature(self, args: OneFeature) -> FeatureRef:
        """Unblock a feature. One that the loop blocked is ready again, with fresh fix rounds."""
        return reference(await self._service.change(args.feature_id, transitions.unblock))

    async def board_requeue_feature(self, args: Requeue) -> FeatureRef:
        """Send an unfinished feature back to ready. The coder is shown the findings."""
        if args.mode == "as_is" and args.findings.strip():
            raise BadInput("No coder runs for work that is retried as it is, so nobody would read the comment.")
        if args.mode != "continue":
            await self._check_can_build(args.feature_id, needs_coder=args.mode == "fresh", or_command=True)

        def requeue(draft: Draft, feature_id: str) -> None:
            transitions.requeue(draft, feature_id, args.findings, args.mode)

        return reference(await self._service.change_unless_merged(args.feature_id, requeue))

    async def board_request_changes(self, args: WithComment) -> FeatureRef:
        """Send an offer back to the coder, with a comment."""
        await self._check_can_build(args.feature_id, needs_coder=True)

        def send_back(draft: Draft, feature_id: str) -> None:
            transitions.request_changes(draft, feature_id, args.comment)

        return reference(await self._service.change_unless_merged(args.feature_id, send_back))

    async def board_cancel_feature(self, args: WithReason) -> FeatureRef:
        """Cancel a feature that has not merged. Its branch and workspace go, and its commits are kept."""
        return reference(
            await self._service.change_unless_merged(
                args.feature_id, lambda draft, it: transitions.cancel(draft, it, args.reason)
            )
        )

    async def board_delete_feature(self, args: WithReason) -> Feature:
        """Cancel a feature that has not merged, and take it off the board."""
        return await self._service.change_unless_merged(
            args.feature_id, lambda draft, it: transitions.delete(draft, it, args.reason)
        )

    async def board_mark_done(self, args: WithReason) -> FeatureRef:
        """Say that nothing of a feature needs to merge. It releases dependents, and is never reported as a merge."""

        def confirm(draft: Draft, feature_id: str) -> None:
            if ending_of(draft.feature(feature_id)) == "merged":
                raise BadInput(f"{feature_id} has merged, so there is no need to mark it done.", code="wrong_lane")
            transitions.confirm_done(draft, feature_id, args.reason)

        return reference(await self._service.change_unless_merged(args.feature_id, confirm))

    async def board_merge(self, args: MergeArguments) -> Feature:
        """Merge an offered feature, if the merged result passes the gate."""
        return await self._service.merge(args.feature_id, args.commit)

    async def board_hold(self, args: HoldArguments) -> FeatureRef:
        """Keep a feature from starting or merging, or lift that hold. A PM calls it for links between boards."""
        change = self._service.change_unless_merged if args.hold.reason else self._service.change
        return reference(await change(args.feature_id, lambda draft, it: set_hold(draft, it, args.hold, args.blockers)))

    async def _check_can_build(self, feature_id: str, *, needs_coder: bool, or_command: bool = False) -> None:
        loop = self._service.loop
        if loop is None or not loop.team.settings.loop_enabled:
            raise Conflict("This team builds nothing; set project_board.repo and loop_enabled.", code="no_loop")
        recipe = loop.team.recipes.of((await self._service.board.read()).feature(feature_id))
        can = (
            (recipe.coder or (or_command and recipe.run))
            if recipe and (recipe.coder or recipe.run)
            else loop.team.crew.coder
        )
        if needs_coder and not can:
            raise Conflict("It has no coder to do that; give its team one, or its campaign's step.", code="no_coder")
