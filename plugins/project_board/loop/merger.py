"""Merging offers, one at a time, each only after the merged result has passed the gate."""

import asyncio
from contextlib import suppress

from protoagent.sdk import BadInput, Conflict, ProtoagentError, cancel_all, listen

from ...forges.api import Merge, NotYet, Offer, trial_merge
from ..board.beads.rows import instant
from ..board.lanes import lane_of
from . import texts
from .team import Team
from .watcher import Watcher
from .work import Feedback, Work

LOCAL_RETRY_S = 1
REMOTE_RETRY_S = 15
TRIES = 3
HOLD_LABEL = "merge-hold"


class Merger:
    def __init__(self, team: Team, watcher: Watcher) -> None:
        self._team = team
        self._watcher = watcher
        self._turn = asyncio.Lock()

    async def run(self) -> None:
        """`auto_merge`: merge each offer that nothing stands against."""
        team = self._team
        retry_s = LOCAL_RETRY_S if team.forge.kind == "local" else REMOTE_RETRY_S
        with listen(team.board.changed, team.changed) as wakeup:
            while True:
                failed = False
                for feature_id in await self._due():
                    try:
                        if feature_id in await self._due():
                            await self.merge(feature_id, automatic=True)
                    except ProtoagentError as error:
                        failed = True
                        if await team.lane(feature_id) == "in_review":
                            await team.delay(feature_id, error.detail)
                await wakeup.wait(retry_s if failed else None)

    async def merge(self, feature_id: str, *, automatic: bool = False) -> None:
        """Merge the feature's offer, or raise with the reason. One that has merged already is left as it is."""
        async with self._turn:
            for _ in range(TRIES - 1):
                with suppress(_Moved):
                    return await self._merge(feature_id, automatic)
            return await self._merge(feature_id, automatic)

    async def _due(self) -> list[str]:
        team = self._team
        if team.ledger.paused:
            return []
        rows, due = (await team.board.read()).rows, []
        for work in list(team.ledger.work.values()):
            row = rows.get(work.feature_id)
            if not row or lane_of(row) != "in_review" or row.assignee != team.assignee or not work.offer:
                continue
            if work.stage != "offered":  # A fix round has begun, and the board is about to show it.
                continue
            objection = f"It has the label {HOLD_LABEL}." if HOLD_LABEL in row.labels else _objection(work.offer)
            if objection:
                await team.delay(row.id, objection)
            elif work.offer.state == "open":
                due.append(row)
        return [row.id for row in sorted(due, key=lambda row: (row.priority, instant(row.created_at)))]

    async def _merge(self, feature_id: str, automatic: bool) -> None:
        team = self._team
        (await team.board.read()).feature(feature_id)
        offer = await self._watcher.check(feature_id)
        lane = await team.lane(feature_id)
        if lane == "done":
            return
        work = team.ledger.work.get(feature_id)
        if lane != "in_review" or work is None or offer is None or offer.state != "open":
            raise BadInput(f"{feature_id} is {lane} and has no open offer, so it cannot be merged.", code="wrong_lane")
        if objection := _objection(offer):
            raise NotYet(objection)
        merge = await self._gated(work, offer)
        async with team.landing:
            if (lane := await team.lane(feature_id)) == "done":
                return
            if lane != "in_review":
                raise Conflict(f"{feature_id} left review while its merge was being checked.", code="wrong_lane")
            if automatic and feature_id not in await self._due():
                return  # It was paused or put on hold while the gate ran.
            if await team.forge.base_commit() != merge.base:
                raise _Moved(f"{team.forge.base_branch} keeps moving while the merge is checked.")
            await team.finish(work, await team.forge.merge(merge))

    async def _gated(self, work: Work, offer: Offer) -> Merge:
        team, method = self._team, self._team.settings.merge_method
        base = await team.forge.base_commit()
        trial = await trial_merge(team.git, base, offer.head)
        if not trial.clean:
            raise _Moved(f"{offer.branch} conflicts with {team.forge.base_branch}.")
        message = texts.commit_message((await team.board.read()).feature(work.feature_id))
        parents = ("-p", base, "-p", offer.head) if method == "merge" else ("-p", base)
        commit = await team.git.run("commit-tree", trial.tree, *parents, stdin=message)
        what = f"{offer.head[:10]} merged with {team.forge.base_branch}"
        if failure := await self._gate_while_in_review(work, commit, what):
            if await team.lane(work.feature_id) == "in_review" and work.stage == "offered":
                await team.send_back(work, failure.model_copy(update={"needs_base": True}))
            raise Conflict(f"{failure.summary} Nothing was merged.", code="gate_failed")
        return Merge(offer, base, commit, method, message)

    async def _gate_while_in_review(self, work: Work, commit: str, what: str) -> Feedback | None:
        """Other merges wait for this gate, so it is ended once its result no longer matters."""
        team = self._team
        with listen(team.board.changed) as wakeup:
            gate = asyncio.create_task(team.run_gate(work, commit, what), name=f"gate {work.feature_id}")
            gate.add_done_callback(lambda _: wakeup.set())
            try:
                while await team.lane(work.feature_id) == "in_review":
                    if gate.done():
                        return gate.result()
                    await wakeup.wait()
            finally:
                await cancel_all([gate])
        raise _Moved(f"{work.feature_id} left review while its merge was being checked.")


class _Moved(NotYet):
    """Something changed under the merge, which is worth working out again at once."""


def _objection(offer: Offer) -> str:
    if offer.checks in ("pending", "failed"):
        return "Its checks are still running." if offer.checks == "pending" else "Its checks failed."
    return "A reviewer's request for changes still stands." if offer.requested_changes else ""
