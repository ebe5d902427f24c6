"""The tools with which a PM steers features that have recipes, and tries its change against this team's repository."""

import asyncio
import secrets
from collections.abc import Coroutine
from typing import Any, TypeVar

from pydantic import Field

from protoagent.sdk import Arguments, Conflict, Model, Registry, Text

from ..board import transitions
from ..board.beads.draft import Draft
from ..board.beads.rows import RECIPE_NOTE
from ..board.wire import CommitName, FeatureRef, Prose, Shipped, Title
from ..loop.build import Build
from ..loop.stages.commands import gate_in_checkout
from ..recipes.recipe import Recipe
from .service import BoardService
from .tools import OneFeature, reference

T = TypeVar("T")

LAST_OUTPUT = 4000


class NewRecipe(OneFeature):
    title: Title
    spec: Prose
    recipe: Recipe
    attempt: int = Field(description="With a higher one than the feature has, it is built again from a clean base.")


class Verdict(OneFeature):
    commit: CommitName
    failure: Prose = Field("", description="What the commit broke; empty if it broke nothing.")


class GateTrial(Arguments):
    blocker: Shipped
    recipe: Recipe = Field(description="Only its gate, set-up and files count.")


class GateResult(Model):
    passed: bool
    output: Text = ""


class RecipeTools:
    def __init__(self, service: BoardService) -> None:
        self._service = service

    def register(self, registry: Registry) -> None:
        for tool in (self.board_set_recipe, self.board_record_verdict, self.board_try_gate):
            registry.register_tool(tool, for_people=True)

    async def board_set_recipe(self, args: NewRecipe) -> FeatureRef:
        """Give a campaign's feature another recipe. It is safe to repeat."""
        loop = self._service.running_loop()
        await loop.team.recipes.add(args.recipe)

        def change(draft: Draft, feature_id: str) -> None:
            if draft.feature(feature_id).recipe.partition(" ")[2] != str(args.attempt):
                with draft.edit(feature_id) as issue:
                    issue.set(title=args.title, description=args.spec)
                transitions.requeue(draft, feature_id, how="redo")
            with draft.edit(feature_id) as issue:
                issue.note(RECIPE_NOTE, [f"{args.recipe.id} {args.attempt}"])

        feature = await self._service.change_unless_merged(args.feature_id, change)
        if feature.id not in loop.team.recipes.confirmed:
            loop.team.recipes.confirmed.add(feature.id)
            await self._service.board.set_delay(feature.id, "")
            loop.look_again(feature.id)
        return reference(feature)

    async def board_record_verdict(self, args: Verdict) -> FeatureRef:
        """Say whether other repositories' gates pass against an offered commit. A failure goes back to the coder."""
        feature = await self._service.change(
            args.feature_id, lambda draft, it: transitions.record_verdict(draft, it, args.commit, args.failure)
        )
        self._service.running_loop().look_again(args.feature_id)
        return reference(feature)

    async def board_try_gate(self, args: GateTrial) -> GateResult:
        """Run the gate on this team's base, with one commit of another repository as its blocker."""
        team = self._service.running_loop().team
        await team.recipes.add(args.recipe)
        build = Build(team, f"trial-{secrets.token_hex(4)}", team.settings.branch_prefix, _to_its_end)
        build.recipe, build.blockers = args.recipe, [args.blocker]
        if not build.settings.local_gate_cmd.strip():
            raise Conflict("This team has no gate to run; give the campaign one, or the team.", code="no_gate")
        try:
            base = await build.base()
            if problems := (await team.repository.blockers.provide(build.id, build.blockers)).problems:
                raise Conflict(problems[0], code="no_checkout")
            failure = await gate_in_checkout(
                build, base, base, f"{args.blocker.board} at {args.blocker.merge_commit[:10]}"
            )
        finally:
            await asyncio.shield(team.repository.blockers.remove(build.id))
        return GateResult(
            passed=not failure, output=f"{failure.summary}\n{failure.detail[-LAST_OUTPUT:]}" if failure else ""
        )


async def _to_its_end(waiting: Coroutine[Any, Any, T]) -> T:
    return await waiting
