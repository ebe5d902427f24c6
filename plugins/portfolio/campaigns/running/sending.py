"""Getting an item's work to its team: as held work the first time, and as a new recipe after that."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from protoagent.sdk import BadInput, Conflict, Model, NotFound, PeerError, fenced

from ....project_board.api import Recipe
from ...boards.client import BoardClient, feature_path
from ...boards.directory import Boards, find_board, sync_all
from ...work import editing
from ...work.autodispatch import Autodispatcher, Failed
from ...work.draft import Draft
from ...work.link_store import LinkStore
from ...work.records import Node, Until
from ...work.waits import Waits
from ..records import Campaign, Item
from ..rules import Sequence
from ..store import CampaignStore
from ..teams import CampaignTeams, status_of

MOST_BLOCKERS = 20


@dataclass(frozen=True)
class Order:
    title: str
    spec: str
    recipe: Recipe


class Sender:
    def __init__(
        self,
        pm_name: str,
        store: CampaignStore,
        teams: CampaignTeams,
        boards: Boards,
        links: LinkStore,
        dispatcher: Autodispatcher,
        waits: Waits,
    ) -> None:
        self._pm_name = pm_name
        self._store = store
        self._teams = teams
        self._boards = boards
        self._links = links
        self._dispatcher = dispatcher
        self._waits = waits

    async def find_team(self, campaign: Campaign, item: Item) -> dict[str, object]:
        """Gives what to store of its run. A repository that cannot be worked in fails its own items."""
        try:
            board = await self._teams.team_for(campaign.name, campaign.repos[item.repo])
            status, recipe = await status_of(board), self._order(campaign, item, board).recipe
            if status.accepts_commands is None:
                raise Conflict(f"{board.name} knows no campaigns; upgrade it.")
            if recipe.has_commands and not status.accepts_commands:
                raise Conflict(
                    f"{board.name} runs no commands that it is sent; set project_board.accept_commands there."
                )
        except (BadInput, Conflict, NotFound) as error:
            return {"state": "failed", "reason": error.detail}
        return {"board": board.name, "is_local": status.forge == "local", "recipe": campaign.steps[item.step].recipe}

    async def send(self, campaign: Campaign, item: Item) -> dict[str, object]:
        known, node = await self._boards.all(), Node(item.current.board, campaign.label_of(item))
        if node.board not in known:
            await self.withdraw(node, known)
            return {"state": "cancelled", "reason": f"Its team, {node.board}, has left the fleet."}
        order = self._order(campaign, item, known[node.board])
        await self._store.add_recipes([order.recipe])
        blockers = [] if item.undo else Sequence(campaign).blockers_of(item)[:MOST_BLOCKERS]
        waits = {Node(it.run.board, it.run.feature): tag * bool(it.run.merge_commit) for it, tag in blockers}
        waits = {it: tag for it, tag in waits.items() if it.board in known or it in self._links.archived}
        is_current = await self._links.edit(partial(self._hold, node=node, order=order, waits=waits))
        await sync_all(known[it.board] for it in waits if it.board in known)
        await self._waits.check(node, known)
        if held := (await self._links.read()).held.get(node):
            outcome = await self._dispatcher.release(held, known)
            if isinstance(outcome, Failed) and outcome.refused:
                await self.withdraw(node, known)
                return {"state": "failed", "reason": outcome.error, "board": "", "redo": False}
            if outcome is None or isinstance(outcome, Failed):
                raise PeerError(outcome.error if outcome else "One of its blockers is not seen to be done.")
        await known[node.board].sync()
        return {"redo": False, "recipe": campaign.steps[item.step].recipe} if is_current else {}

    async def withdraw(self, node: Node, known: Mapping[str, BoardClient]) -> bool:
        """Take back work that has not reached its team. False if it has."""
        await self._dispatcher.settle([node] if node.board in known else [], known)

        def remove(draft: Draft) -> bool:
            if node in draft.graph.items and node not in draft.graph.held:
                return False
            editing.forget(draft, node)
            return True

        return await self._links.edit(remove)

    async def tell_recipe(self, campaign: Campaign, item: Item, *, redo: bool) -> dict[str, object]:
        run, board = item.current, find_board(await self._boards.all(), item.current.board)
        order, attempt = self._order(campaign, item, board), run.attempt + redo
        body = {"title": order.title, "spec": order.spec, "recipe": order.recipe.model_dump(), "attempt": attempt}
        try:
            await board.request("POST", feature_path(run.feature, "recipe"), Model, body)
        except BadInput as error:
            if error.code != "wrong_lane":  # Otherwise it has just ended, which its board is about to show.
                return {"state": "failed", "reason": error.detail, "redo": False}
        finally:
            await board.sync()
        return {"attempt": attempt, "recipe": campaign.steps[item.step].recipe} | ({"redo": False} if redo else {})

    def _hold(self, draft: Draft, node: Node, order: Order, waits: Mapping[Node, str]) -> bool:
        """Says whether it is this order that goes out, and not one from before the file was changed."""
        if (earlier := draft.graph.items.get(node)) and earlier.state != "held":
            return earlier.recipe == order.recipe.id and earlier.spec == order.spec
        editing.forget(draft, node)
        work = {"title": order.title, "spec": order.spec, "recipe": order.recipe.id, "released": not waits}
        editing.hold_work(draft, {}, self._pm_name, node, work)
        for blocker, tag in waits.items():
            editing.add_link(draft, node, blocker, "", advisory=False, until=Until(tag=tag) if tag else None)
        return True

    def _order(self, campaign: Campaign, item: Item, board: BoardClient) -> Order:
        step = campaign.steps[item.step]
        recipe = self._store.recipe(step.recipe)
        given = recipe.model_dump()
        given["delegate"] = recipe.delegate if board.agent.local else None
        given["verified_first"] = bool(step.verify.keys() - {item.repo})
        if item.undo:
            commits = f"{item.run.fork}..{item.run.merge_commit}" if item.run.fork else item.run.merge_commit
            run = f"git revert --no-commit --mainline 1 {shlex.quote(commits)} && git revert --quit"
            given |= {"run": run, "done_when": "", "verified_first": False, "coder": "", "delegate": None}
            title = re.sub(r"^\w+(\([^()]+\))?!?: ", "", step.title)
            return Order(f"revert: {title}"[:120], f"Undo {commits}, which was: {step.title}", Recipe(**given))
        spec = (
            step.spec
            if step.spec.strip()
            else f"{step.title}\n\nThis command makes the change:\n\n{fenced(recipe.run)}"
        )
        return Order(step.title, spec, Recipe(**given))
