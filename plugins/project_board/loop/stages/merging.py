"""The steps that merge an offer, once the merged result has passed the gate, and that record a merge."""

from collections.abc import Sequence
from contextlib import AsyncExitStack

from protoagent.sdk import Conflict, listed

from ....forges.api import Merge, NotYet, Offer
from ...board import transitions
from ...board.beads.rows import instant
from ...board.lanes import lane_of
from ...records.merges import MergedWork
from ..build import Build, Interrupted
from .branch import move_head
from .commands import run_gate
from .holds import is_behind, objection
from .screening import describe


class GateFailed(Conflict):
    code = "gate_failed"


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
        if is_behind(build.work):
            if objection(await team.board.read(), row, build, automatic=automatic):
                raise Interrupted
            await _catch_up(build, offer)
            return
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
            build.work.offer = answer = await build.repository.forge.merge(gated)
            build.work.queued = answer.head if answer.hold and answer.hold.kind == "queued" else ""
            await build.save()
            if answer.hold and not is_behind(build.work):
                build.refuse_merge(NotYet(answer.hold.text, code="queued" if build.work.queued else None))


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
        if fork := await _rebased_from(build, screened.commits, merged):
            work.fork, work.head = fork, merged.merge_commit
    elif build.work.screened and merged.merge_commit == merged.head:  # A person added commits, and fast-forwarded.
        work.fork = build.work.screened.fork
    await build.team.reverts.add(
        work, lambda draft: transitions.mark_merged(draft, build.id, merged.url, merged.merge_commit)
    )


async def _catch_up(build: Build, offer: Offer) -> None:
    """Merge the base into the branch, as the forge demands. The result is gated and offered like any other."""
    work, base, name = build.work, await build.base(), build.repository.base_branch
    if work.head != offer.head or build.team.claimant_of(await build.row()) != "this team":
        raise NotYet(f"The forge wants {offer.branch} up to date with {name}; merge {name} into it.")
    trial = await build.history.trial_merge(offer.head, base)
    if not trial.clean or await build.history.contains(offer.head, base):
        raise NotYet(f"{name} moved while {offer.branch} was being brought up to date.")
    message = f"Merge {name} into {work.branch}\n"
    await move_head(
        build, await build.history.commit(trial.tree, [offer.head, base], message, sign=build.repository.signs)
    )
    work.stage, work.caught_up = "screen", work.head
    await build.save()
    await build.note("joined", f"Merged in {name}, since the forge wants the branch up to date.")


async def _rebased_from(build: Build, commits: Sequence[str], merged: Offer) -> str:
    """Where a forge's copies of several commits begin on the base; empty if it did not merge by a rebase."""
    history, git = build.history, build.history.git
    if len(commits) < 2 or not build.repository.forge.makes_merge_commits:
        return ""
    await build.base()
    if not await history.has(merged.merge_commit) or await history.contains(merged.merge_commit, merged.head):
        return ""
    log = ("log", "--no-show-signature", "--format=%s")
    copies = await git.run(*log, "--first-parent", f"-{len(commits)}", merged.merge_commit)
    if copies != await git.run(*log, "--no-walk=unsorted", *commits):
        return ""
    return await git.resolve(f"{merged.merge_commit}~{len(commits)}") or ""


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
