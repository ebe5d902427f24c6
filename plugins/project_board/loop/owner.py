"""The state machine of one feature. Its owner alone acts on it; everything else only sends it events.

It has a task only while there is something to do. Each step is safe to repeat, after a failure or a crash.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from protoagent.sdk import (
    BadInput,
    GitError,
    OwnFault,
    ProtoagentError,
    Wakeup,
    backoff,
    cancel_all,
    explained,
)

from ...forges.api import NotYet, PushRefused, Sighting, current_sighting, needs_person_to_mend
from ..board.lanes import ending_of, lane_of
from ..board.wire import LaneName, OpenOffer, in_words
from . import texts
from .build import Build, GiveUp, Interrupted
from .stages import claiming, coding, commands, ending, holds, merging, offering, reviewing, screening, scripting
from .steps import BUILD_STEPS, Admission, Facts, Step, next_step
from .team import Team

log = logging.getLogger(__name__)

T = TypeVar("T")

GIT_TRIES = 3
LONGEST_RETRY_S = 60
LONGEST_MERGE_RETRY_S = {"local": 2}
FAILURES_UNTIL_STUCK = 3  # An offer is still tried after that, but a person is told of it.
MERGE_TRIES = 3


@dataclass
class _Failure:
    step: Step
    count: int = 0
    git_count: int = 0
    retry_at: float = 0
    is_stuck: bool = False


class Owner:
    def __init__(self, team: Team, feature_id: str, branch_prefix: str) -> None:
        self.admission: Admission = None
        self.on_forge = False
        """The forge lists a branch with this feature's name."""
        self._team = team
        self._build = Build(team, feature_id, branch_prefix, self._interruptible)
        self._sighting = Sighting([team.repository.base_branch, self._build.work.branch])
        self._wakeup = Wakeup()
        self._woken = False
        self._task: asyncio.Task[None] | None = None
        self._news = False
        self._must_look = True
        self._just_looked = False
        """News then waits for one step, or a forge that is slower than its polls would leave time for nothing else."""
        self._looked_in: LaneName | None = None
        self._lane: LaneName | None = None
        self._failure: _Failure | None = None
        self._given_up: GiveUp | None = None
        self._merge_tries = 0

    @property
    def branch(self) -> str:
        return self._build.work.branch

    @property
    def busy(self) -> bool:
        return self._task is not None or self._build.landing.locked()

    # Events.

    def wake(self, *, news: bool = False) -> None:
        """Its line on the board has changed or, with `news`, its branch, its offer or the base may have."""
        if news or self._task is None:
            self._sighting.forget()
        self._news |= news
        self._woken = True
        self._wakeup.set()
        self._task = self._task or asyncio.create_task(self._run(), name=f"feature {self._build.id}")

    def admit(self, admission: Admission) -> None:
        self.admission = admission
        self._sighting.forget()
        self.wake()

    async def merge(self, commit: str) -> None:
        """Return once it has merged, or raise with the reason why it cannot now. `commit` is what was seen."""
        request = asyncio.get_running_loop().create_future()
        self._build.merge_requests[request] = commit
        self._merge_tries, self._must_look = 0, True
        self.wake(news=True)
        await request

    async def unless_merged(self, change: Callable[[], Awaitable[T]]) -> T:
        """Make a change that must not meet a merge: one that has just happened is noticed, and none lands meanwhile."""
        async with self._build.landing:
            if not await self._has_merged():
                return await change()
        self._must_look = True
        self.wake(news=True)
        raise BadInput(f"{self._build.id} has merged, so it is too late for that.", code="wrong_lane")

    async def close(self) -> None:
        await cancel_all([self._task] if self._task else [])
        self._build.refuse_merge(NotYet("The team is stopping; ask again once it is back."))

    # The machine.

    async def _run(self) -> None:
        current_sighting.set(self._sighting)
        try:
            while self._woken:
                self._woken = False
                while await self._advance():
                    await asyncio.sleep(0)
        finally:
            self._task = None

    async def _advance(self) -> bool:
        """Take one step, and say whether there may be another."""
        step, just_looked = Step.REST, self._just_looked
        try:
            await self._show_offer()
            facts = await self._facts()
            step = next_step(facts)
            self._just_looked = step is Step.LOOK
            self._settle(facts, step)
            if not await self._is_time_for(step):
                return True
            await self._attempt(step, facts)
        except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
            await self._failed(step, explained(failure, f"The work on {self._build.id}"))
            if step is Step.REST:  # The board itself cannot be read.
                await self._wakeup.wait(1)
            return True
        if self._failure and self._failure.step is step:
            self._failure = None
            await self._team.board.set_delay(self._build.id, "")
        return step is not Step.REST or just_looked

    async def _attempt(self, step: Step, facts: Facts) -> None:
        try:
            if self._given_up is None or step is Step.LOOK:
                await self._take(step, facts)
        except Interrupted:
            self._release()
            self._must_look = True
        except GiveUp as given_up:
            self._given_up = given_up
        if self._given_up:
            if not (facts.finished or facts.merged):
                with suppress(ProtoagentError):
                    await ending.show(self._build)  # First, since a person may enter as soon as it shows as blocked.
                await self._build.block(self._given_up)
            self._given_up = None
            self._release()

    def _take(self, step: Step, facts: Facts) -> Awaitable[None]:
        build = self._build
        match step:
            case Step.REST:
                return self._rest(facts)
            case Step.LOOK:
                return self._look(facts)
            case Step.CLAIM:
                return self._claim()
            case Step.MERGE:
                return self._merge()
            case Step.KEEP:
                return ending.keep(build, facts)
        return _PLAIN_STEPS[step](build)

    async def _show_offer(self) -> None:
        """The board never has it as offered without its commit: neither as it is handed over, nor as it merges."""
        team, build, work = self._team, self._build, self._build.work
        row, shown = (await team.board.read()).rows.get(build.id), None
        if row and work.offer and work.offer.state in ("open", "merged") and not row.closed:
            build.recipe = team.recipes.of(row)
            by_itself = build.merges_by_itself and team.claimant_of(row) == "this team"
            is_stuck = self._failure is not None and self._failure.is_stuck
            shown = OpenOffer(work.offer.head, needs_person=is_stuck or not by_itself or holds.needs_person(row, work))
        await team.board.set_offer(build.id, shown)

    async def _facts(self) -> Facts:
        team, build, work = self._team, self._build, self._build.work
        row = (await team.board.read()).rows.get(build.id)
        build.recipe = team.recipes.of(row)
        self._lane = lane = lane_of(row) if row and row.is_feature else None
        offered = lane == "in_review" and work.offer is not None and work.offer.state == "open"
        claimant = team.claimant_of(row)
        if offered and not self._must_look:
            build.refuse_merges_of_other_commits()
        wanted = bool(build.merge_requests) or (claimant == "this team" and build.merges_by_itself)
        return Facts(
            lane=lane,
            stage=work.stage if build.recorded else None,
            claimant=claimant,
            admission=self.admission,
            news=self._must_look or lane != self._looked_in or (self._news and not self._just_looked),
            merged=work.offer is not None and work.offer.state == "merged",
            merge_due=offered and wanted and not await self._objection(),
            unshown=work.unshown,
            spec_changed=row is not None and work.built_from not in ("", texts.spec_digest(row)),
            closed_unmerged=row is not None and ending_of(row) == "closed_unmerged",
            cancelled=row is not None and lane_of(row) == "cancelled",
        )

    def _settle(self, facts: Facts, step: Step) -> None:
        """Give up a place that is no longer needed, and answer those who asked for a merge if the answer is known."""
        needed = "ready" if self.admission == "claim" else "in_progress"
        if facts.lane != needed or facts.claimant == "another team":
            self._release()
        if facts.lane == "done":
            self._build.grant_merge()
        elif facts.lane != "in_review" and step not in (Step.LOOK, Step.RECORD_MERGE):
            self._refuse_for_lane()

    async def _rest(self, facts: Facts) -> None:
        build = self._build
        objection = await self._objection() if facts.lane == "in_review" else ""
        if self._must_look and facts.claimant != "another team" and not facts.finished:
            return  # A request has just come, and is answered after the next look.
        if facts.claimant == "another team":
            claimed = f"{build.id} is claimed by {(await build.row()).assignee}, so only that team merges it."
            build.refuse_merge(BadInput(claimed, code="other_team"))
        elif objection:
            is_in_its_status = objection == holds.what_holds_a_persons_merge(build.work)
            build.refuse_merge(NotYet(objection, code="held_by_forge" if is_in_its_status else None))
        else:
            self._refuse_for_lane()
        self._failure = None
        if facts.lane == "in_review" and not build.merges_by_itself:
            objection = holds.what_holds_a_persons_merge(build.work)
        await build.delay(objection if facts.claimant == "this team" else "")

    async def _look(self, facts: Facts) -> None:
        self._news, self._must_look, self._looked_in = False, False, facts.lane
        try:
            await offering.look(self._build, facts, on_forge=self.on_forge)
        except (ProtoagentError, OSError):
            self._must_look = True
            raise

    async def _claim(self) -> None:
        await claiming.claim(self._build)
        self.admission = "build"

    async def _merge(self) -> None:
        """A request is given a few tries. Unattended, it goes on for as long as the base keeps moving."""
        build = self._build
        self._merge_tries += 1
        if build.merge_requests and self._merge_tries > MERGE_TRIES:
            build.refuse_merge(NotYet(f"{build.repository.base_branch} keeps moving while the merge is checked."))
            return
        try:
            await merging.merge(build, automatic=not build.merge_requests)
        except ProtoagentError:
            self._must_look = True
            raise

    async def _objection(self) -> str:
        build, view = self._build, await self._team.board.read()
        if build.work.offer is None or build.id not in view.rows:
            return ""
        return holds.objection(view, view.rows[build.id], build, automatic=not build.merge_requests)

    async def _has_merged(self) -> bool:
        offer = self._build.work.offer
        if offer is None or offer.state != "merged":
            offer = await offering.find_offer(self._build, on_forge=self.on_forge)
        return offer is not None and offer.state == "merged"

    async def _interruptible(self, waiting: Coroutine[Any, Any, T]) -> T:
        lane, task = self._lane, asyncio.create_task(waiting, name=f"a step of {self._build.id}")
        task.add_done_callback(lambda _: self._wakeup.set())
        try:
            while not task.done():
                with suppress(ProtoagentError):  # A coder must outlast a broken board, or a forge that is down.
                    await self._check_still_wanted(lane)
                if lane != "in_review":
                    self._refuse_for_lane()
                await self._wakeup.wait()
            return task.result()
        finally:
            self._sighting.forget()
            await cancel_all([task])

    async def _check_still_wanted(self, lane: LaneName | None) -> None:
        facts = await self._facts()
        if facts.lane != lane or facts.claimant == "another team":
            raise Interrupted
        if self._news or self._build.merge_requests:
            self._news, self._must_look = False, True
            if await self._has_merged():
                raise Interrupted

    def _release(self) -> None:
        if self.admission:
            self.admission = None
            self._team.work_log.changed.notify()

    def _refuse_for_lane(self) -> None:
        state = in_words(self._lane) if self._lane else "not on the board"
        problem = f"{self._build.id} is {state} and has no open offer, so it cannot be merged."
        if self._lane == "in_progress" and (work := self._build.work).offer and work.feedback:
            problem = f"{self._build.id} went back to the coder, so it cannot be merged yet. {work.feedback.summary}"
        self._build.refuse_merge(self._build.why_it_left_review or BadInput(problem, code="wrong_lane"))
        self._build.why_it_left_review = None

    async def _is_time_for(self, step: Step) -> bool:
        """A step that failed waits before its next try, unless someone asks for it."""
        failure = self._failure
        left = failure.retry_at - time.monotonic() if failure and failure.step is step else 0
        if left <= 0 or self._build.merge_requests:
            return True
        await self._wakeup.wait(left)
        return False

    async def _failed(self, step: Step, error: ProtoagentError) -> None:
        """A forge that is down or a disk that is full is waited out. git failing again and again needs a person."""
        build = self._build
        failure = self._failure = self._failure if self._failure and self._failure.step is step else _Failure(step)
        self._sighting.forget()
        failure.count += 1
        failure.is_stuck = failure.count >= FAILURES_UNTIL_STUCK and needs_person_to_mend(error)
        is_locked_out = "lock" in error.detail and build.repository.clone.clear_locks()
        failure.git_count += isinstance(error, GitError) and not is_locked_out
        longest_s = LONGEST_MERGE_RETRY_S.get(build.repository.kind, 15) if step is Step.MERGE else LONGEST_RETRY_S
        failure.retry_at = time.monotonic() + backoff(failure.count, 0.5, longest_s)
        is_broken = step in BUILD_STEPS.values() and (failure.git_count >= GIT_TRIES or isinstance(error, OwnFault))
        is_refused = isinstance(error, PushRefused) and failure.count >= GIT_TRIES
        if is_broken or is_refused:
            self._given_up = self._given_up or GiveUp(error.detail, "Mend the cause and unblock it.")
        build.refuse_merge(error)
        with suppress(ProtoagentError):
            await build.delay(error.detail)


_PLAIN_STEPS = {
    Step.SCRIPT: scripting.script,
    Step.CODE: coding.code,
    Step.COMMIT: coding.commit,
    Step.SCREEN: screening.screen,
    Step.GATE: commands.gate,
    Step.REVIEW: reviewing.second_read,
    Step.REBUILD: coding.rebuild,
    Step.OFFER: offering.offer,
    Step.HAND_OVER: offering.hand_over,
    Step.TAKE_BACK: offering.take_back,
    Step.RECORD_MERGE: merging.record_merge,
    Step.SHOW: ending.show,
    Step.CLEAR_UP: ending.clear_up,
}
