"""Which features are being built: claims ready ones, resumes claimed ones, and stops the ones taken away."""

import asyncio
import logging
from functools import partial

from protoagent.sdk import GitError, OwnFault, ProtoagentError, cancel_all, explained, listen

from ..board import transitions
from ..board.beads.rows import Row, instant
from ..board.lanes import lane_of
from ..board.view import View
from .build import Build
from .team import Team
from .work import Work

log = logging.getLogger(__name__)

RECHECK_S = 30
GIT_TRIES = 3
LONGEST_RETRY_S = 60


class Scheduler:
    def __init__(self, team: Team) -> None:
        self._team = team
        self._builds: dict[str, asyncio.Task[None]] = {}
        self._run_permit = asyncio.Lock()

    async def run(self) -> None:
        team = self._team
        with listen(team.board.changed, team.changed) as wakeup:
            try:
                while True:
                    try:
                        waiting_on_the_clock = await self._tick()
                    except ProtoagentError as error:
                        # Not raised: coders that are running must outlast a broken board or a full disk.
                        if team.board.set_notice("loop", f"No work can start: {error.detail}"):
                            log.error("No work can start: %s", error.detail)
                        await wakeup.wait(1)
                    else:
                        await wakeup.wait(RECHECK_S if waiting_on_the_clock else None)
            finally:
                await cancel_all(self._builds.values())

    async def _tick(self) -> bool:
        team = self._team
        if self._builds:
            claimed, _ = _claimed_and_ready(await team.board.read(), team.assignee)
            await cancel_all(task for feature_id, task in self._builds.items() if feature_id not in claimed)
        hold = await team.hold()
        # Read last: a build that ends during a wait must not be started again from an older view.
        view = await team.board.read()
        claimed, ready = _claimed_and_ready(view, team.assignee)
        for feature_id in claimed:
            work = team.ledger.work.get(feature_id) or Work(feature_id=feature_id)
            if feature_id not in self._builds and self._has_room() and not (hold and work.stage == "code"):
                self._start(work)
        hold = hold or (self._too_many_offers(view) if ready else "")
        if team.board.set_notice("loop", hold) and hold:
            log.info("%s", hold)
        now = team.ledger.clock()
        for row in ready:
            # Read again: during the last claim, a build may have ended and become an offer.
            if hold or not self._has_room() or self._too_many_offers(await team.board.read()):
                break
            if row.id not in self._builds and instant(row.defer_until) <= now:
                await self._claim(row)
        return bool(hold or ready)

    def _has_room(self) -> bool:
        return len(self._builds) < self._team.settings.max_concurrent

    def _too_many_offers(self, view: View) -> str:
        """Builds in hand count too, since each becomes an offer."""
        team = self._team
        offered = {it for it in team.ledger.work if it in view.rows and lane_of(view.rows[it]) == "in_review"}
        if offered and len(offered | self._builds.keys()) >= team.settings.max_pending_reviews:
            return (
                f"Nothing new starts until an offer merges: max_pending_reviews is {team.settings.max_pending_reviews}."
            )
        return "" if len(self._builds) < team.settings.max_pending_reviews else "Every place for an offer is taken."

    async def _claim(self, row: Row) -> None:
        team = self._team
        work = team.ledger.work.get(row.id)
        if work and work.offer and work.offer.state == "merged":
            return  # The watcher is about to mark it done, or to clear up after it.
        if work:
            work.start_over()
            await team.ledger.save(work)
        if await team.board.write(lambda draft: transitions.claim(draft, row.id, team.assignee)):
            await team.note(row.id, "claimed", f"Claimed: {row.title}")
            self._start(work or Work(feature_id=row.id))

    def _start(self, work: Work) -> None:
        task = asyncio.create_task(self._build(work), name=f"build {work.feature_id}")
        self._builds[work.feature_id] = task
        self._team.building.add(work.feature_id)
        task.add_done_callback(partial(self._ended, work.feature_id))

    def _ended(self, feature_id: str, task: asyncio.Task[None]) -> None:
        del self._builds[feature_id]
        self._team.building.discard(feature_id)
        if not task.cancelled() and task.exception():
            log.error("The build of %s failed", feature_id, exc_info=task.exception())
        self._team.changed.notify()

    async def _build(self, work: Work) -> None:
        """A forge that is down or a disk that is full is waited out. git failing again and again needs a person."""
        team, failures, git_failures, hopeless = self._team, 0, 0, ""
        while True:
            try:
                if hopeless:
                    await team.block(work, hopeless)
                else:
                    await team.ledger.save(work)
                    await Build(team, work, self._run_permit).run()
                await team.delay(work.feature_id, "")
                return
            except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
                error = explained(failure, f"The build of {work.feature_id}")
            git_failures += isinstance(error, GitError)
            if not hopeless and (git_failures >= GIT_TRIES or isinstance(error, OwnFault)):
                hopeless = error.detail
            if await team.board.set_delay(work.feature_id, error.detail):
                log.warning("%s: %s", work.feature_id, error.detail)
            await asyncio.sleep(min(0.5 * 2**failures, LONGEST_RETRY_S))
            failures = min(failures + 1, 10)


def _claimed_and_ready(view: View, assignee: str) -> tuple[list[str], list[Row]]:
    """The ids that this team has claimed, and the rows that it may claim, the most urgent and then oldest first."""
    claimed, ready = [], []
    for row in view.rows.values():
        if row.closed or not row.is_feature:
            continue
        if row.assignee == assignee and lane_of(row) == "in_progress":
            claimed.append(row.id)
        elif "ready" in row.labels and row.buildable and lane_of(row) == "ready" and row.id not in view.waiting:
            ready.append(row)
    return claimed, sorted(ready, key=lambda row: (row.priority, instant(row.created_at), row.id))
