"""A team's loop: it passes news to each feature's owner, and decides which features may be built now."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count
from typing import TypeVar

from protoagent.sdk import ProtoagentError, Signal, listen, supervise

from ..board.beads.rows import Row, instant
from ..board.holds import NEVER
from ..board.lanes import ending_of, lane_of
from ..board.sole_builder import TeamName
from ..board.transitions import how_to_resume
from ..board.view import View
from ..records.work import branch_of
from .owner import Owner
from .team import Team

log = logging.getLogger(__name__)

T = TypeVar("T")

RECHECK_S = 30
REVERT_WATCH = timedelta(days=30)
IDLE_POLLS = 10


class Loop:
    def __init__(self, team: Team, name: TeamName) -> None:
        self.team = team
        self._name = name
        self._owners: dict[str, Owner] = {}
        self._told: dict[str, object] = {}
        """What each owner was last woken for."""
        self._in_checkout: set[str] = set()
        self._on_forge: set[str] = set()
        self._branches_changed = Signal()

    @property
    def building(self) -> list[str]:
        return sorted(feature_id for feature_id, owner in self._owners.items() if owner.admission)

    async def run(self) -> None:
        repository = self.team.repository
        services = {"The loop": self._run}
        if repository.checkout:
            services["Watching the checkout"] = self._watch_checkout
        if repository.kind != "local" and not repository.lack:
            services["Watching the forge"] = self._watch_forge
        try:
            async with asyncio.TaskGroup() as group:
                for name, service in services.items():
                    group.create_task(supervise(name, service), name=name)
        finally:
            await self._stop_owners()

    async def merge(self, feature_id: str, commit: str) -> None:
        """Merge the feature's offer, or raise with the reason. One that has merged already is left as it is."""
        (await self.team.board.read()).feature(feature_id)
        await self._owner(feature_id).merge(commit)

    async def unless_merged(self, feature_id: str, change: Callable[[], Awaitable[T]]) -> T:
        return await self._owner(feature_id).unless_merged(change)

    def look_again(self, feature_id: str) -> None:
        self._owner(feature_id).wake(news=True)

    async def close(self) -> None:
        await self._stop_owners()
        self.team.repository.close()
        self._name.release()

    async def show_warnings(self) -> None:
        """What a person should know about the repository, whether or not there is work."""
        repository, board = self.team.repository, self.team.board
        if repository.lack:
            self._say(repository.lack)
        if repository.checkout and repository.kind == "local":
            board.set_notice("base", await repository.checkout.lag_warning())

    async def _stop_owners(self) -> None:
        await asyncio.gather(*(owner.close() for owner in self._owners.values()))

    def _owner(self, feature_id: str) -> Owner:
        if feature_id not in self._owners:
            present = self.team.settings.branch_prefix
            self._owners[feature_id] = Owner(self.team, feature_id, self._prefix_of(feature_id) or present)
        return self._owners[feature_id]

    def _prefix_of(self, feature_id: str) -> str:
        """That of a branch which is named for the feature; empty if none is."""
        named = {branch_of(feature_id, it): it for it in self.team.repository.prefixes}
        return next((it for name, it in named.items() if name in self._in_checkout or name in self._on_forge), "")

    async def _run(self) -> None:
        team = self.team
        shared = (team.shared.budget.changed, team.shared.outages.changed)
        with listen(team.board.changed, team.work_log.changed, self._branches_changed, *shared) as wakeup:
            while True:
                try:
                    hold = await team.hold()
                    # Nothing is awaited from here on, so the view and the owners' admissions are of one moment.
                    view = await team.board.read()
                except ProtoagentError as error:
                    self._say(f"No work can start: {error.detail}")
                    await wakeup.wait(1)
                    continue
                self._tell_owners(view)
                await wakeup.wait(RECHECK_S if self._admit(view, hold) else None)

    def _tell_owners(self, view: View) -> None:
        """Work in hand has an owner, and so has an unfinished feature whose branch someone else made."""
        team, has_branches = self.team, bool(self._in_checkout or self._on_forge)
        owned = {it for it, work in team.work_log.work.items() if work.stage != "kept"}
        for row in view.features():
            made_by_hand = "in-review" in row.labels or (has_branches and not row.closed and self._prefix_of(row.id))
            may_yet_merge = row.id in team.work_log.work and ending_of(row) == "closed_unmerged"
            if may_yet_merge or (made_by_hand and not row.closed):
                owned.add(row.id)
        for feature_id in self._owners.keys() - owned:
            if not self._owners[feature_id].busy:
                del self._owners[feature_id]
                self._told.pop(feature_id, None)
        for feature_id in owned | self._owners.keys():
            owner, stored = self._owner(feature_id), view.rows.get(feature_id)
            owner.on_forge = owner.branch in self._on_forge
            state = (stored and stored.line, view.waiting.get(feature_id), team.work_log.paused)
            if self._told.get(feature_id) != state:
                self._told[feature_id] = state
                owner.wake()

    def _admit(self, view: View, hold: str) -> bool:
        """Resume claimed features, then start ready ones. Says whether any is waiting for the clock."""
        team, building = self.team, set(self.building)
        claimed, ready = _claimed_and_ready(view, team)
        lacking, notice = _without_a_free_coder(team, claimed, ready)
        team.board.set_notice("coder", notice)
        for row in claimed:
            work, can_start = team.work_log.work.get(row.id), team.can_build(row) and row.id not in lacking
            can_go_on = (work and work.stage not in ("code", "kept")) or (can_start and not hold)
            if can_go_on and row.id not in building and len(building) < team.settings.max_concurrent:
                building.add(row.id)
                self._owner(row.id).admit("build")
        ready = [row for row in ready if team.can_build(row) and row.id not in lacking]
        if team.crew.coder is None and not (ready or any(row.recipe for row in claimed)):
            self._say(team.repository.lack)
            return False
        offered = {it for it in team.work_log.work if it in view.rows and lane_of(view.rows[it]) == "in_review"}
        now, most = team.work_log.clock(), team.settings.max_pending_reviews
        for row in ready:
            if hold or len(building) >= team.settings.max_concurrent:
                break
            if len(offered | building) >= most:  # Builds in hand count too, since each becomes an offer.
                hold = f"Nothing new starts until an offer merges: max_pending_reviews is {most}."
            elif row.id not in building and instant(row.defer_until) <= now:
                building.add(row.id)
                self._owner(row.id).admit("claim")
        self._say(hold)
        return bool(lacking or ((ready or claimed) and (hold or any(instant(row.defer_until) > now for row in ready))))

    def _say(self, notice: str) -> None:
        if self.team.board.set_notice("loop", notice) and notice:
            log.info("%s", notice)

    def _spread_news(self) -> None:
        for owner in self._owners.values():
            owner.wake(news=True)
        self._branches_changed.notify()

    async def _watch_checkout(self) -> None:
        repository = self.team.repository
        assert repository.checkout
        while True:
            self._in_checkout = await repository.checkout.feature_branches()
            await self.show_warnings()
            self._spread_news()
            if repository.kind == "local":
                await self.team.reverts.look()
            await repository.checkout.wait_for_change()

    async def _watch_forge(self) -> None:
        """The forge is polled while a feature is unfinished and, for reverts, less often for a while after a merge."""
        team = self.team
        with listen(team.board.changed) as wakeup:
            for poll in count():
                rows = list((await team.board.read()).features())
                unfinished = {row.id for row in rows if not row.closed or ending_of(row) == "closed_unmerged"}
                lately = team.work_log.clock() - REVERT_WATCH
                with suppress(ProtoagentError):  # A feature that needs the forge says that it is down.
                    if unfinished or poll % IDLE_POLLS == 0:
                        await team.reverts.look()
                    if unfinished - team.work_log.work.keys():
                        await team.repository.open()
                        self._on_forge = await team.repository.forge.feature_branches(team.repository.prefixes)
                if unfinished:
                    self._spread_news()
                if unfinished or any(row.merge_commit and instant(row.updated_at) > lately for row in rows):
                    await team.repository.forge.wait_for_news()
                else:
                    await wakeup.wait()


def _without_a_free_coder(team: Team, claimed: list[Row], ready: list[Row]) -> tuple[set[str], str]:
    """The features whose next step needs a coder that may not run now, and what a person should know of that."""
    by_recipe: dict[str, list[Row]] = {}
    for row in (*claimed, *ready):
        by_recipe.setdefault(row.recipe, []).append(row)
    lacking, notices, unclaimed = set[str](), [], {row.id for row in ready}
    for rows in by_recipe.values():
        recipe = team.recipes.of(rows[0])
        if not (choices := team.coders_for(recipe)):
            continue
        notices.append(team.crew.notice_about(choices))
        if team.crew.first_free(choices) is None:
            starts_without = {it.id for it in rows if (recipe and recipe.run) or how_to_resume(it) == "as_is"}
            lacking |= {row.id for row in rows} - (starts_without & unclaimed)
    return lacking, next(filter(None, notices), "")


def _claimed_and_ready(view: View, team: Team) -> tuple[list[Row], list[Row]]:
    """The rows that this team has claimed, and those that it may claim, the most urgent and then oldest first."""
    claimed, ready = [], []
    for row in view.features():
        if row.closed:
            continue
        if lane_of(row) == "in_progress" and team.claimant_of(row) == "this team":
            claimed.append(row)
        elif "ready" in row.labels and row.buildable and lane_of(row) == "ready" and row.id not in view.waiting:
            hold = view.holds.get(row.id)
            if hold is None:
                ready.append(row)
            elif hold.until < NEVER:  # The caller waits for this date, which may be an ancestor's.
                ready.append(replace(row, defer_until=hold.until.isoformat()))
    return claimed, sorted(ready, key=lambda row: (row.priority, instant(row.created_at), row.id))
