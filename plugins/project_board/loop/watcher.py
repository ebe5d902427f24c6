"""Watching offers: a merge makes the feature done, and feedback sends it back to the coder."""

import asyncio
import logging
from collections import defaultdict

from protoagent.sdk import ProtoagentError, Wakeup, listed, listen, supervise

from ...forges.api import Offer, trial_merge
from ..board import transitions
from ..board.lanes import lane_of
from ..board.view import View
from .team import Team
from .work import Feedback, Work, branch_of

log = logging.getLogger(__name__)

RETRY_S = 5
CHECKS_AT_ONCE = 4
_FINISHED = ("done", "cancelled", None)


class Watcher:
    def __init__(self, team: Team) -> None:
        self._team = team
        self._checked: dict[str, object] = {}
        """The state in which each feature was last checked. News from the forge empties it."""
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._places = asyncio.Semaphore(CHECKS_AT_ONCE)
        self._branches: set[str] | None = None

    async def run(self) -> None:
        team = self._team
        with listen(team.board.changed, team.changed) as wakeup:
            news = asyncio.create_task(
                supervise("The forge's news", lambda: self._hear_news(wakeup)), name="forge news"
            )
            try:
                while True:
                    view = await team.board.read()
                    due = {
                        it: state for it, state in (await self._watched(view)).items() if self._checked.get(it) != state
                    }
                    succeeded = await asyncio.gather(*map(self._check_once, due, due.values()))
                    await wakeup.wait(None if all(succeeded) else RETRY_S)
            finally:
                news.cancel()

    async def check(self, feature_id: str) -> Offer | None:
        """Ask the forge about the feature now, and act on the answer."""
        team = self._team
        async with self._turns[feature_id]:
            work = team.ledger.work.get(feature_id) or Work(feature_id=feature_id)
            known, stage = work.offer, work.stage
            finished = await team.lane(feature_id) in _FINISHED
            offer = await self._latest(work)
            lane = await team.lane(feature_id)
            if lane in _FINISHED:
                if not finished:  # It may have merged since the forge answered, and would then be kept for ever.
                    offer = await self._latest(work)
                await self._clear_up(work, offer, withdraw=lane != "done")
            elif offer and offer.state == "merged":
                await team.finish(team.ledger.work.get(feature_id, work), offer)
            elif offer and feature_id not in team.building and (work.offer, work.stage) == (known, stage):
                await self._follow(work, offer, in_review=lane == "in_review")
            return offer

    async def _hear_news(self, wakeup: Wakeup) -> None:
        while True:
            await self._team.forge.wait_for_news()
            self._checked.clear()
            self._branches = None
            wakeup.set()

    async def _watched(self, view: View) -> dict[str, object]:
        """Work in hand, and unfinished features that have a branch which someone else made."""
        team = self._team
        if (branches := self._branches) is None:
            self._branches = branches = set()  # Set first, so that news during the listing drops it again.
            try:
                listing = await team.git.run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/feat")
            except ProtoagentError:
                self._branches = None
                raise
            branches.update(listing.split())
        watched = {it for it, work in team.ledger.work.items() if work.stage != "kept"}
        for row in view.features():
            if not row.closed and ((branches and branch_of(row.id) in branches) or "in-review" in row.labels):
                watched.add(row.id)
        self._checked = {it: state for it, state in self._checked.items() if it in watched}
        return {it: (lane_of(view.rows[it]) if it in view.rows else None, it in team.building) for it in watched}

    async def _check_once(self, feature_id: str, state: object) -> bool:
        self._checked[feature_id] = state
        try:
            async with self._places:
                await self.check(feature_id)
        except ProtoagentError as error:
            self._checked.pop(feature_id, None)
            if await self._team.board.set_delay(feature_id, f"Its offer cannot be checked: {error.detail}"):
                log.warning("%s: its offer cannot be checked: %s", feature_id, error.detail)
            return False
        if (await self._team.board.read()).delays.get(feature_id, "").startswith("Its offer cannot be checked"):
            await self._team.board.set_delay(feature_id, "")
        return True

    async def _latest(self, work: Work) -> Offer | None:
        return work.offer if work.offer and work.offer.state == "merged" else await self._inspect(work)

    async def _inspect(self, work: Work) -> Offer | None:
        if work.offer:
            return await self._team.forge.inspect(work.branch, work.offer.head, work.offer.number)
        if work.feature_id in self._team.building and not work.head:
            return None
        return await self._team.forge.inspect(work.branch, work.head)

    async def _follow(self, work: Work, offer: Offer, *, in_review: bool) -> None:
        team = self._team
        if team.ledger.work.get(work.feature_id, work) is not work:
            return  # It was claimed while the forge was being asked.
        if work.feature_id not in team.ledger.work:
            work.stage = "offered" if in_review else "code"
        if offer != work.offer:
            work.offer, work.head = offer, offer.head if work.stage == "offered" else work.head
            await team.ledger.save(work)
            team.changed.notify()
        if not in_review:
            return
        if work.stage != "offered":  # The daemon died between saving a fix round and starting it.
            await team.board.write(
                lambda draft: transitions.take_back_from_review(draft, work.feature_id, team.assignee)
            )
        elif offer.state == "closed":
            what = f"{offer.url} was closed" if offer.url else f"{offer.branch} was deleted or reset"
            await team.block(work, f"{what} without being merged.", "Unblock it to offer it again, or cancel it.")
        elif (feedback := await self._new_feedback(work, offer)) and work.stage == "offered":
            await team.send_back(work, feedback)

    async def _new_feedback(self, work: Work, offer: Offer) -> Feedback | None:
        forge = self._team.forge
        found = []
        if reviews := [it for it in offer.requested_changes if f"review:{it.id}" not in work.answered]:
            work.answered += [f"review:{it.id}" for it in reviews[1:]]
            text = "\n\n".join(it.text for it in reviews)
            return Feedback(kind="review", id=f"review:{reviews[0].id}", summary="Changes were requested.", detail=text)
        trial = await trial_merge(self._team.git, await forge.base_commit(), offer.head)
        if not trial.clean:
            summary = f"The branch conflicts with {forge.base_branch} in {listed(trial.conflicts, limit=10)}."
            found.append(Feedback(kind="conflict", id=f"conflict:{offer.head}", summary=summary, needs_base=True))
        if offer.checks == "failed":
            summary = f"CI failed on {offer.head[:10]}."
            found.append(Feedback(kind="ci", id=f"ci:{offer.head}", summary=summary, detail=offer.failed_checks))
        return next((it for it in found if it.id not in work.answered), None)

    async def _clear_up(self, work: Work, offer: Offer | None, *, withdraw: bool) -> None:
        team = self._team
        if work.feature_id in team.building or work.feature_id not in team.ledger.work:
            return
        if offer and offer.state == "merged":
            ours = team.worktrees.path(work.feature_id).exists() or await team.ledger.runs(work.feature_id)
            if ours and (kept := await team.worktrees.remove_merged(work.feature_id, offer.head, offer.merge_commit)):
                await team.note(work.feature_id, "kept", kept)
            await team.ledger.forget(work.feature_id)
            team.changed.notify()
        elif work.stage != "kept":
            if withdraw and offer and offer.state == "open":
                await team.forge.withdraw(offer)
            work.stage = "kept"
            await team.ledger.save(work)
            if (folder := team.worktrees.path(work.feature_id)).exists():
                await team.note(work.feature_id, "kept", f"It did not merge, so {work.branch} and {folder} are kept.")
        await team.board.set_delay(work.feature_id, "")  # Last, or each failure above would wake the watcher at once.
