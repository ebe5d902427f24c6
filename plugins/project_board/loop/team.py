"""What the parts of the loop share, and the steps that more than one of them takes."""

import asyncio
import logging
from dataclasses import dataclass, field

from protoagent.sdk import (
    CannotStart,
    Finished,
    Git,
    Signal,
    digest,
    environment_without_secrets,
    one_line,
    run_command,
    shorten,
)

from ...delegates.api import Delegate
from ...forges.api import Forge, Offer
from ..board import transitions
from ..board.beads.draft import Draft
from ..board.board import Board
from ..board.lanes import lane_of
from ..board.wire import LaneName
from ..settings import BoardSettings
from .budgets import daily_budget_spent
from .logs import FeatureLogs
from .work import Feedback, Work
from .work_log import WorkLog
from .worktrees import Worktrees

log = logging.getLogger(__name__)

_ROUND_LIMITS = {
    "gate": "local_gate_max",
    "ci": "ci_fix_max",
    "review": "review_fix_max",
    "conflict": "conflict_fix_max",
}


@dataclass
class Team:
    assignee: str
    """What the board shows on the features that this team has claimed. It leaves all others alone."""
    settings: BoardSettings
    board: Board
    ledger: WorkLog
    logs: FeatureLogs
    git: Git
    forge: Forge
    worktrees: Worktrees
    coder: Delegate | None
    changed: Signal = field(default_factory=Signal)
    """Sent when something that the board does not show has changed: an offer, a build's end, the pause switch."""
    landing: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a merge lands, and while a feature is cancelled, so that only one of the two can happen."""
    building: set[str] = field(default_factory=set)
    _finishing: asyncio.Lock = field(default_factory=asyncio.Lock)
    """The watcher often sees a merge while the merger is still recording it."""

    async def lane(self, feature_id: str) -> LaneName | None:
        row = (await self.board.read()).rows.get(feature_id)
        return lane_of(row) if row and row.is_feature else None

    async def note(self, feature_id: str, kind: str, text: str) -> None:
        log.log(logging.WARNING if kind == "blocked" else logging.INFO, "%s: %s", feature_id, text)
        await self.ledger.add_event(feature_id, kind, text)

    async def delay(self, feature_id: str, reason: str) -> None:
        """Say once what the feature is waiting for. An empty reason ends the wait."""
        if await self.board.set_delay(feature_id, reason) and reason:
            await self.note(feature_id, "waiting", reason)

    async def hold(self) -> str:
        """Why no coder may start now; empty if one may."""
        if self.ledger.paused:
            return "The team is paused; `protoagent resume` lets it go on."
        if spent := daily_budget_spent(self.settings.budget, await self.ledger.spent_today()):
            return f"Today's budget is used up: {spent}. Work goes on at midnight UTC, or once it is raised."
        return ""

    async def run_gate(self, work: Work, commit: str, what: str) -> Feedback | None:
        """Gate `commit` in a checkout of its own. A tree that has passed once is not run again."""
        command, tree = self.settings.local_gate_cmd.strip(), await self.git.run("rev-parse", f"{commit}^{{tree}}")
        if not command or digest(command, tree) in work.passed_trees:
            return None
        async with self.worktrees.scratch(f"{work.feature_id}.{commit[:8]}", commit) as folder:
            try:
                finished = await run_command(
                    ["/bin/sh", "-c", command],
                    cwd=folder,
                    env=environment_without_secrets(self.settings.env_passthrough),
                    timeout_s=self.settings.local_gate_timeout_s,
                    on_output=self.logs.writer(work.feature_id, f"gate on {what}"),
                )
            except CannotStart as error:
                finished = Finished(127, error.detail)
        if not finished.ok:
            summary = f"The gate {finished.ending} on {what}."
            await self.note(work.feature_id, "gate_failed", summary)
            return Feedback(kind="gate", id=f"gate:{commit}", summary=summary, detail=finished.output)
        work.note_passed(digest(command, tree))
        if self.ledger.work.get(work.feature_id) is work:  # It may have been merged by hand and forgotten meanwhile.
            await self.ledger.save(work)
        await self.note(work.feature_id, "gate_passed", f"The gate passed on {what}.")
        return None

    async def send_back(self, work: Work, feedback: Feedback) -> bool:
        """Give the coder a round to answer `feedback`. With none left, block the feature and return False."""
        limit_key = _ROUND_LIMITS[feedback.kind]
        used = work.rounds.get(feedback.kind, 0)
        work.feedback = feedback
        if self.coder is None:
            await self.block(work, f"{with_last_words(feedback)} This team has no coder.")
            return False
        if used >= (limit := getattr(self.settings, limit_key)):
            await self.block(work, f"{with_last_words(feedback)} No fix round is left ({limit_key} is {limit}).")
            return False
        work.stage, work.rounds[feedback.kind] = "code", used + 1
        work.answered.append(feedback.id)
        await self.ledger.save(work)
        await self.board.set_delay(work.feature_id, "")
        told = "" if feedback.kind == "gate" else f"{feedback.summary} "  # The gate has an event of its own.
        await self.note(work.feature_id, "sent_back", f"{told}Fix round {used + 1} starts.")
        await self.board.write(lambda draft: transitions.take_back_from_review(draft, work.feature_id, self.assignee))
        return True

    async def block(self, work: Work, why: str, way_out: str = "") -> None:
        way_out = way_out or f"Mend the cause or the spec and unblock it, or finish and merge {work.branch} by hand."
        await self.ledger.save(work)
        await self.note(work.feature_id, "blocked", f"{why} {way_out}")
        await self.board.set_delay(work.feature_id, "")

        def block_unless_finished(draft: Draft) -> None:
            if not draft.feature(work.feature_id).closed:
                transitions.block(draft, work.feature_id, f"{why} {way_out}", back_to_ready=True)

        await self.board.write(block_unless_finished)

    async def finish(self, work: Work, merged: Offer) -> None:
        """Record a merge, or what an earlier try left unrecorded. The worktree is removed later, by the watcher."""
        feature_id = work.feature_id
        async with self._finishing:
            known = work.offer is not None and work.offer.state == "merged"
            if known and await self.lane(feature_id) == "done":
                return
            work.offer = merged
            await self.ledger.save(work)
            if not (known and await self.ledger.shows_merge(feature_id)):
                where = f"{self.forge.base_branch} as {merged.merge_commit[:10]}".removesuffix(" as ")
                await self.note(feature_id, "merged", f"Merged into {where}.")
            await self.board.write(
                lambda draft: transitions.mark_merged(draft, feature_id, merged.url, merged.merge_commit)
            )
            await self.board.set_delay(feature_id, "")
        self.changed.notify()


def with_last_words(feedback: Feedback) -> str:
    last = one_line(" / ".join(line.strip("=-_ ") for line in feedback.detail.strip().splitlines()[-3:]))
    return f"{feedback.summary} It said: {shorten(last, 300)}".rstrip(".") + "." if last else feedback.summary
