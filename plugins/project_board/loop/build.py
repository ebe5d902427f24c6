"""Taking one claimed feature through coder, commit and gate, to an offer."""

import asyncio
from typing import NoReturn

from protoagent.sdk import listed, one_line

from ...delegates.api import Job, Outcome
from ...forges.api import Diverged
from ..board import transitions
from ..board.feature import Feature
from . import texts
from .budgets import feature_budget_spent
from .team import Team, with_last_words
from .work import Feedback, Work
from .worktrees import Worktree


class _GiveUp(Exception):
    """Why, and perhaps the way out. The block waits until the worktree is tidy, since a person may enter at once."""


class Build:
    """Each stage can be run again after a crash, and returns whether the build goes on."""

    def __init__(self, team: Team, work: Work, run_permit: asyncio.Lock) -> None:
        self._team = team
        self._work = work
        self._id = work.feature_id
        self._run_permit = run_permit

    async def run(self) -> None:
        if self._work.stage == "kept":  # A person reopened it.
            self._work.start_over()
        if await self._has_merged():
            return
        stages = {"code": self._code, "commit": self._commit, "gate": self._gate, "offer": self._offer}
        while await stages.get(self._work.stage, self._hand_over)():
            await self._team.ledger.save(self._work)

    async def _has_merged(self) -> bool:
        """It may have merged while the daemon was down, and the watcher may not have looked yet."""
        team, work = self._team, self._work
        if not work.offer and not await team.git.resolve(f"refs/heads/{work.branch}"):
            return False
        head, number = (work.offer.head, work.offer.number) if work.offer else (work.head, None)
        offer = await team.forge.inspect(work.branch, head, number)
        if offer is None or offer.state != "merged":
            return False
        await team.finish(work, offer)
        return True

    async def _prepare(self, base: str) -> Worktree:
        work = self._work
        worktree = await self._team.worktrees.open(self._id, base, work.start or work.head)
        merged_by_hand = not work.start and await worktree.has_resolved_merge()
        await worktree.recover(keep_merge=merged_by_hand)
        if work.start or merged_by_hand:
            await self._commit_leftovers(worktree, base)
        await worktree.catch_up(work.offer.head if work.offer and work.offer.state == "open" else base)
        return worktree

    async def _code(self) -> bool:
        try:
            return await self._code_in_worktree()
        except _GiveUp as given_up:
            await self._team.block(self._work, *given_up.args)
            return False

    async def _code_in_worktree(self) -> bool:
        team, work = self._team, self._work
        base = await team.forge.base_commit()
        worktree = await self._prepare(base)
        try:
            conflicts = await self._merge_base(worktree, base)
            run = await self._start_run()
            if run is None:
                return False
            work.start = await worktree.head()
            await team.ledger.save(work)
            before = await worktree.fingerprint() if conflicts else ""
            outcome = await self._run_coder(run, worktree, base, conflicts)
            if conflicts:
                untouched = before == await worktree.fingerprint()
                if outcome.failure or untouched or worktree.has_conflict_markers(conflicts):
                    await self._give_up_on_conflict(worktree, outcome)
                await self._commit_leftovers(worktree, base)
            elif outcome.failure:
                await self._coder_failed(worktree, base, outcome)
            elif await worktree.has_resolved_merge():
                await self._commit_leftovers(worktree, base)
        finally:
            await worktree.recover()
        work.stage = "commit"
        return True

    async def _commit(self) -> bool:
        team, work = self._team, self._work
        base = await team.forge.base_commit()
        worktree = await team.worktrees.open(self._id, base, work.start or work.head)
        head = await self._commit_leftovers(worktree, base)
        if not await self._differs_from_base(head, base):
            await team.block(work, "The coder changed nothing.", "Make the spec clearer and unblock it, or cancel it.")
            return False
        if work.rounds and work.feedback and head == work.head:
            await team.block(work, f"{with_last_words(work.feedback)} The coder changed nothing in answer.")
            return False
        work.head, work.stage = head, "gate"
        return True

    async def _gate(self) -> bool:
        work = self._work
        if failure := await self._team.run_gate(work, work.head, work.head[:10]):
            return await self._team.send_back(work, failure)
        work.stage, work.feedback = "offer", None
        return True

    async def _offer(self) -> bool:
        team, work = self._team, self._work
        if await team.git.resolve(f"refs/heads/{work.branch}") not in (work.head, None):
            work.stage = "commit"  # The branch moved while the gate ran, and only a gated commit is offered.
            return True
        feature = await self._feature()
        body = texts.offer_body(feature, team.settings.local_gate_cmd)
        try:
            work.offer = await team.forge.offer(work.branch, work.head, texts.subject(feature.title), body)
        except Diverged as diverged:
            return await self._join(diverged)
        await team.note(self._id, "offered", f"Offered {work.head[:10]} as {work.offer.url or work.branch}.")
        work.head, work.stage = work.offer.head, "offered"
        return True

    async def _join(self, diverged: Diverged) -> bool:
        """Someone pushed to the branch meanwhile. Their commits are merged in, and the result is gated."""
        team, work, tip = self._team, self._work, diverged.tip
        base = await team.forge.base_commit()
        fork = (await team.git.attempt("merge-base", tip, work.head)).stdout.strip()
        under_review = work.offer is not None and work.offer.state == "open"
        if not under_review and (not fork or await team.git.is_ancestor(fork, base)):
            way_out = "They are other work under the same name: rename or delete that branch, then unblock it."
            await team.block(work, diverged.detail, way_out)
            return False
        worktree = await team.worktrees.open(self._id, base, work.head)
        await worktree.recover()
        if conflicts := await worktree.merge(tip):
            await worktree.recover()
            way_out = f"Merge {tip[:10]} by hand in {worktree.folder}, then unblock it."
            await team.block(work, f"{diverged.detail} They conflict in {listed(conflicts, limit=10)}.", way_out)
            return False
        await team.note(self._id, "joined", f"Merged in {tip[:10]}, which someone else pushed to {work.branch}.")
        work.head, work.stage = await worktree.head(), "gate"
        return True

    async def _hand_over(self) -> bool:
        url = self._work.offer.url if self._work.offer else ""
        await self._team.delay(self._id, "")
        await self._team.board.write(lambda draft: transitions.send_to_review(draft, self._id, url))
        return False

    async def _merge_base(self, worktree: Worktree, base: str) -> list[str]:
        work = self._work
        if not (work.feedback and work.feedback.needs_base):
            return []
        before = await self._commit_leftovers(worktree, base)
        conflicts = await worktree.merge(base)
        if work.feedback.kind == "gate" and before == work.head:
            work.head = await worktree.head()  # The merge alone is not the coder's answer.
        return conflicts

    async def _start_run(self) -> int | None:
        """Budgets are checked and the run is booked in one turn, so that builds side by side cannot overspend."""
        team = self._team
        async with self._run_permit:
            if spent := feature_budget_spent(team.settings.budget, await team.ledger.spent_on(self._id)):
                way_out = f"Raise it and unblock the feature, or finish and merge {self._work.branch} by hand."
                raise _GiveUp(f"Its budget is used up: {spent}.", way_out)
            return None if await team.hold() else await team.ledger.start_run(self._id)

    async def _run_coder(self, run: int, worktree: Worktree, base: str, conflicts: list[str]) -> Outcome:
        team = self._team
        assert team.coder
        await team.board.write(lambda draft: transitions.count_attempt(draft, self._id))
        view = await team.board.read()
        row = view.feature(self._id)
        feature = Feature.of(view, row)
        instructions = await texts.repo_instructions(team.git, base)
        heading = f"Coder run {feature.attempts[-1]}"
        await team.note(self._id, "coder_started", f"{heading} started in {worktree.folder}.")
        job = Job(
            prompt=texts.brief(row, feature, self._work, team.settings.local_gate_cmd, instructions, conflicts),
            folder=worktree.folder,
            env={"PROTOAGENT_FEATURE_ID": row.id, "PROTOAGENT_FEATURE_TITLE": row.title.replace("\0", "")},
            timeout_s=team.settings.coder_timeout_s,
            subject=row.id,
            on_waiting=lambda reason: team.delay(self._id, reason),
            on_output=team.logs.writer(self._id, heading),
        )
        outcome = await team.coder.run(job)
        await team.ledger.end_run(run, outcome.failure, outcome.tokens, outcome.cost_usd)
        await team.note(self._id, "coder_ended", f"{heading} {outcome.failure or 'finished'}.")
        return outcome

    async def _coder_failed(self, worktree: Worktree, base: str, outcome: Outcome) -> NoReturn:
        work = self._work
        await worktree.recover(keep_merge=await worktree.has_resolved_merge())
        head = await self._commit_leftovers(worktree, base)
        if await self._differs_from_base(head, base):
            work.head = head
        failure = Feedback(kind="coder", id="coder", summary=f"The coder {outcome.failure}.", detail=outcome.text)
        work.feedback = work.feedback if work.feedback and work.feedback.kind != "coder" else failure
        raise _GiveUp(with_last_words(failure))

    async def _give_up_on_conflict(self, worktree: Worktree, outcome: Outcome) -> NoReturn:
        await worktree.go_back_to(self._work.start)  # The coder may have committed the markers.
        self._work.start = ""
        how = one_line(outcome.failure) or "did not resolve it"
        base = self._team.forge.base_branch
        way_out = f"Merge {base} into {self._work.branch} by hand in {worktree.folder}, then unblock it."
        raise _GiveUp(f"The branch conflicts with {base}, and the coder {how}.", way_out)

    async def _commit_leftovers(self, worktree: Worktree, base: str) -> str:
        row = (await self._team.board.read()).feature(self._id)
        head = await worktree.commit_all(texts.commit_message(row), self._work.start or await worktree.head(), base)
        self._work.start = ""
        return head

    async def _differs_from_base(self, head: str, base: str) -> bool:
        return bool(await self._team.git.run("diff", "--name-only", f"{base}...{head}"))

    async def _feature(self) -> Feature:
        view = await self._team.board.read()
        return Feature.of(view, view.feature(self._id))
