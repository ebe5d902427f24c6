"""The steps that offer a branch, and that follow what becomes of the offer."""

import asyncio
from contextlib import suppress

from protoagent.sdk import Conflict, listed

from ....forges.api import ContentRefused, Diverged, Offer, PullOptions
from ...board import transitions
from ...records.work import Feedback
from .. import texts
from ..build import Build, GiveUp
from ..steps import Facts
from .branch import show_in_checkout, take_from_people, take_in, work_in_checkout
from .holds import HOLD_LABEL, own_objection
from .proof import proved

_IN_PART = "Unblock it to have the rest built again, or say that it is done (`protoagent done`)."


async def offer(build: Build) -> None:
    """Only a gated commit is offered, so a branch that has moved since goes round again."""
    work, base = build.work, await build.base()
    if await build.workspace.has_new_commits():
        work.stage = "commit"
    elif await take_from_people(build, base):
        work.stage = "screen"
    else:
        await _publish(build, base)
    await build.save()


async def hand_over(build: Build) -> None:
    url = build.work.offer.url if build.work.offer else ""
    await build.team.board.write(lambda draft: transitions.send_to_review(draft, build.id, url))


async def take_back(build: Build) -> None:
    await build.team.board.write(lambda draft: transitions.take_back_from_review(draft, build.id, build.team.assignee))


async def find_offer(build: Build, *, on_forge: bool) -> Offer | None:
    """Ask the forge about the feature, and change nothing. `on_forge` says that it lists a branch of that name."""
    work, repository = build.work, build.repository
    in_checkout = repository.checkout is not None and work.branch in await repository.checkout.feature_branches()
    if not (work.offer or work.head or on_forge or in_checkout):
        return None
    base = await repository.base_commit()
    if work.offer:
        found = await repository.forge.inspect(work.branch, work.offer.head, work.offer.number)
    else:
        by_hand = await work_in_checkout(build, base) if repository.kind != "local" else None
        found = await repository.forge.inspect(work.branch, work.head or by_hand or "")
    return found and await proved(build, found)


async def look(build: Build, facts: Facts, *, on_forge: bool) -> None:
    """Record how the offer stands. One that is in review may go back to the gate or the coder, or be blocked."""
    work, in_review = build.work, facts.lane == "in_review"
    before = work.model_copy(deep=True)
    found = await find_offer(build, on_forge=on_forge or in_review)
    if work.stage == "kept" and not facts.finished:  # A person reopened it.
        work.start_over()
    if found and (found.state != "closed" or work.offer):
        work.offer = found
        if in_review and (facts.claimant == "no team" or not build.recorded) and not work.rounds:
            work.stage, work.head = "offered", found.head  # A person made it, so it is theirs to gate.
    is_queued = found is not None and found.state == "open" and work.queued == found.head
    if found and is_queued and await _must_leave_queue(build, found, in_review=in_review):
        await build.repository.forge.dequeue(found)
        work.queued = ""
    if work != before:
        await build.save()
    if found and found.state != "merged" and in_review and work.stage == "offered":
        await _review(build, found, ours=facts.claimant == "this team")


async def _must_leave_queue(build: Build, found: Offer, *, in_review: bool) -> bool:
    """The queue would merge it in spite of what has come up since it went in."""
    if not in_review or found.requested_changes or found.checks == "failed":
        return True
    view = await build.team.board.read()
    row = view.feature(build.id)
    return HOLD_LABEL in row.labels or bool(own_objection(view, row, build, automatic=False))


async def _publish(build: Build, base: str) -> None:
    work, feature = build.work, await build.feature()
    body = await asyncio.to_thread(texts.offer_body, feature, build.settings.local_gate_cmd, work.left_out)
    habits = build.settings.pull_request
    options = habits.joined_with(build.recipe.pull_request if build.recipe else PullOptions())
    title = habits.title_of(build.id, feature.title)
    body = "\n\n".join(filter(None, (options.body, body)))
    try:
        made = await build.repository.forge.offer(work.branch, work.head, title, body, options)
    except Diverged as diverged:
        await _join(build, diverged, base)
        return
    except ContentRefused as refusal:
        work.push_refused, summary = True, "The remote refused the push for what it holds."
        await build.send_back(Feedback(kind="screen", id=f"push:{work.head}", summary=summary, detail=refusal.said))
        return
    work.offer, work.seen["forge"] = await proved(build, made), work.head
    with suppress(Conflict):  # The offer stands even if the user's checkout cannot take the branch just now.
        await show_in_checkout(build)
    await build.note("offered", f"Offered {work.head[:10]} as {work.offer.url or work.branch}.")
    work.stage, work.as_is, work.push_refused = "offered", False, False


async def _join(build: Build, diverged: Diverged, base: str) -> None:
    """Someone pushed to the branch meanwhile. Their commits are merged in, and the result is gated."""
    work, fork = build.work, await build.history.fork(diverged.tip, build.work.head)
    under_review = work.offer is not None and work.offer.state == "open"
    if not under_review and (not fork or await build.history.contains(base, fork)):
        way_out = "They are other work under the same name: rename or delete that branch, then unblock it."
        raise GiveUp(diverged.detail, way_out)
    work.seen.pop("forge", None)
    await take_in(build, "forge", diverged.tip, base)
    work.stage = "screen"


async def _review(build: Build, found: Offer, *, ours: bool) -> None:
    work, base = build.work, await build.base()
    if found.state == "closed":
        what = f"{found.url} was closed" if found.url else f"{found.branch} was deleted or reset"
        if not found.url and await build.history.contains(base, found.head):
            raise GiveUp(f"{found.branch} was merged, but some of its files were left out.", _IN_PART)
        raise GiveUp(f"{what} without being merged.", "Unblock it to offer it again, or cancel it.")
    if ours and await take_from_people(build, base):
        work.stage = "screen"
        await build.save()
    elif feedback := await _new_feedback(build, found, base):
        await build.send_back(feedback)


def _new_objections(build: Build, found: Offer) -> Feedback | None:
    """Mere comments that no coder can be given go on holding the offer, and do not block it."""
    work = build.work
    reviews = [it for it in found.requested_changes if f"review:{it.id}" not in work.answered]
    only_comments = all(it.kind == "comment" for it in reviews)
    has_round = build.coder and not work.as_is and work.rounds.get("review", 0) < build.settings.review_fix_max
    if not reviews or (only_comments and not has_round):
        return None
    work.answered += [f"review:{it.id}" for it in reviews[1:]]
    return Feedback(
        kind="review",
        id=f"review:{reviews[0].id}",
        summary="It has new comments, which may ask for no change." if only_comments else "Changes were requested.",
        detail="\n\n".join(it.text for it in reviews),
        may_need_nothing=only_comments,
    )


async def _new_feedback(build: Build, found: Offer, base: str) -> Feedback | None:
    work = build.work
    if feedback := _new_objections(build, found):
        return feedback
    problems = []
    trial = await build.history.trial_merge(base, found.head)
    if not trial.clean:
        summary = f"The branch conflicts with {build.repository.base_branch} in {listed(trial.conflicts, limit=10)}."
        problems.append(Feedback(kind="conflict", id=f"conflict:{found.head}", summary=summary, needs_base=True))
    elif trial.tree == await build.history.tree(base):
        summary = (
            f"{build.repository.base_branch} has gained the very same change from other work, so this would add "
            "nothing. Do what the spec asks on top of that."
        )
        problems.append(Feedback(kind="conflict", id=f"overtaken:{found.head}", summary=summary, needs_base=True))
    if build.recipe and transitions.verdict_on(row := await build.row(), found.head) == "failed":
        summary, detail = texts.last_comment(row, transitions.BROKE_COMMENT).partition("\n")[::2]
        problems.append(Feedback(kind="ci", id=f"verify:{found.head}", summary=summary, detail=detail))
    if found.checks == "failed":
        summary = f"CI failed on {found.head[:10]}."
        problems.append(Feedback(kind="ci", id=f"ci:{found.head}", summary=summary, detail=found.failed_checks))
    return next((it for it in problems if it.id not in work.answered), None)
