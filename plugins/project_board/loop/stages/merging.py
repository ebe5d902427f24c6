"""The steps that merge an offer, once the merged result has passed the gate, and that record a merge."""

from contextlib import AsyncExitStack

from protoagent.sdk import Conflict, listed

from ....forges.api import Merge, NotYet, Offer
from ...board import transitions
from ...board.beads.rows import Row, instant
from ...board.holds import held_by_pm
from ...board.lanes import lane_of, why_waiting
from ...board.view import View
from ...recipes.store import UNCONFIRMED
from ...records.merges import MergedWork
from ...records.work import Work
from .. import texts
from ..build import Build, Interrupted, files_named_by
from .commands import run_gate
from .screening import describe

HOLD_LABEL = "merge-hold"


class GateFailed(Conflict):
    code = "gate_failed"


def why_person_must_merge(row: Row, work: Work) -> str:
    """What a recipe's command alone has changed is the user's own doing, so protected files do not hold it."""
    if HOLD_LABEL in row.labels:
        return f"It has the label {HOLD_LABEL}."
    if work.coded and work.offer and work.screened and work.screened.head == work.offer.head:
        named = files_named_by(row)
        if unnamed := [f"{path} {why}" for path, why in work.screened.protected.items() if path not in named]:
            return f"It waits for a person to merge it, because {listed(unnamed, limit=5)}."
    return ""


def objection(view: View, row: Row, build: Build, *, automatic: bool) -> str:
    """Why an open offer may not merge now; empty if it may."""
    work, offer = build.work, build.work.offer
    assert offer
    if row.holds:
        return held_by_pm(row)
    if automatic and (reason := why_person_must_merge(row, work)):
        return reason
    if automatic and build.recipe and row.id not in build.team.recipes.confirmed:
        return UNCONFIRMED
    if build.recipe and build.recipe.verified_first and transitions.verdict_on(row, offer.head) != "passed":
        return "The gates of the repositories that use it have not passed against it yet."
    if work.built_from not in ("", texts.spec_digest(row)):
        return "Its spec has changed since it was built."
    if row.id in view.waiting:
        return why_waiting(view.rows, view.waiting[row.id])
    if offer.checks in ("pending", "failed"):
        return "Its checks are still running." if offer.checks == "pending" else "Its checks failed."
    return "A reviewer's request for changes still stands." if offer.requested_changes else ""


async def merge(build: Build, *, automatic: bool) -> None:
    """Raises `Interrupted` if anything has moved under it, so that it is looked at and worked out again."""
    team, offer, row = build.team, build.work.offer, await build.row()
    assert offer
    screened = build.work.screened
    if screened is None or (screened.head, screened.rules) != (offer.head, build.protection):
        await describe(build, offer.head, await build.base())
        raise Interrupted
    async with AsyncExitStack() as stack:
        turn = team.merges.take((row.priority, instant(row.created_at), row.id))
        await build.interruptible(stack.enter_async_context(turn))
        gated = await _gated(build, offer, await build.commit_message(screened.trailers))
        async with build.landing:
            view = await team.board.read()
            row = view.feature(build.id)
            stopped = automatic and team.work_log.paused
            if stopped or lane_of(row) != "in_review" or objection(view, row, build, automatic=automatic):
                raise Interrupted
            if await build.base() != gated.base:
                raise Interrupted
            team.reverts.expect(gated.base, gated.commit)
            build.work.offer = await build.repository.forge.merge(gated)
            await build.save()


async def record_merge(build: Build) -> None:
    """Each part is safe to repeat after a crash."""
    merged = build.work.offer
    assert merged
    await build.save()
    if not await build.team.work_log.shows_merge(build.id):
        where = f"{build.repository.base_branch} as {merged.merge_commit[:10]}".removesuffix(" as ")
        if build.work.left_out:
            await build.note("left_out", f"It merged without {listed(build.work.left_out, 10)}, which git ignores.")
        await build.note("merged", f"Merged into {where}.")
    screened = build.work.screened if build.work.screened and build.work.screened.head == merged.head else None
    commits = dict.fromkeys([merged.merge_commit, merged.head, *(screened.commits if screened else ())])
    work = MergedWork(
        feature_id=build.id, commits=list(commits), head=merged.head, branch_prefix=build.work.branch_prefix
    )
    if screened:
        work.before, work.fork = screened.before, screened.fork
    elif build.work.screened and merged.merge_commit == merged.head:  # A person added commits, and fast-forwarded.
        work.fork = build.work.screened.fork
    await build.team.reverts.add(
        work, lambda draft: transitions.mark_merged(draft, build.id, merged.url, merged.merge_commit)
    )


async def _gated(build: Build, offer: Offer, message: str) -> Merge:
    repository, method, base = build.repository, build.team.settings.merge_method, await build.base()
    trial = await build.history.trial_merge(base, offer.head)
    if not trial.clean:
        raise NotYet(f"{offer.branch} conflicts with {repository.base_branch}.")
    if trial.tree == await build.history.tree(base):
        raise NotYet(f"{offer.branch} would change nothing on {repository.base_branch}.")
    parents = [base, offer.head] if method == "merge" else [base]
    signed = repository.signs and not repository.forge.makes_merge_commits
    commit = await build.history.commit(trial.tree, parents, message, sign=signed)
    if failure := await run_gate(build, commit, f"{offer.head[:10]} merged with {repository.base_branch}"):
        build.why_it_left_review = GateFailed(f"{failure.summary} Nothing was merged.")
        await build.send_back(failure.model_copy(update={"needs_base": True}))
        raise Interrupted
    return Merge(offer, base, commit, method, message)
