"""What applying a file, and each of a person's commands, does to a stored campaign. Pure."""

import re
from collections.abc import Iterable

from protoagent.sdk import Model, utc_now

from .records import ACHIEVED, ENDED, Campaign, Item, Run
from .rules import why_to_pause

# A shell or a sandbox reports the signal of its child as 128 plus its number.
_KILLED = re.compile(r"The [\w -]+ (was killed by signal (9|15)|exited with status (137|143))\b")


class Effect(Model):
    """Items, each as `step repo`."""

    add: list[str] = []
    redo: list[str] = []
    drop: list[str] = []
    stay_merged: list[str] = []
    """Their steps have changed or gone, and they are not touched."""


def apply(stored: Campaign, wanted: Campaign) -> Effect:
    effect, was_stopped = Effect(), stored.goal != "apply"

    def name(item: Item) -> str:
        return f"{item.step} {(wanted.repos.get(item.repo) or stored.repos[item.repo]).name}"

    items = {}
    for key, new in wanted.items.items():
        item = items[key] = stored.items.get(key, new)
        if item is new:
            effect.add.append(name(item))
            continue
        item.wave, item.after = new.wave, new.after
        if item.undo:
            item.run.state = "reverted" if item.undo.state in ACHIEVED else item.run.state
            _put_aside(stored, item.undo)
            item.undos, item.undo = item.undo.number + 1, None
        changed = stored.steps[item.step].work != wanted.steps[item.step].work
        comes_back = item.left_out == "dropped" or (was_stopped and item.run.state in ("cancelled", "reverted"))
        item.left_out = "" if item.left_out == "dropped" else item.left_out
        if item.run.state == "merged":
            effect.stay_merged += [name(item)] * changed
        elif not item.run.board and new.run.state == "failed":
            item.run.state, item.run.reason = "failed", new.run.reason
        elif not item.left_out and (changed or comes_back or _had_no_fair_try(item.run)):
            effect.redo += [name(item)] * (item.run.state != "waiting")
            _start_again(stored, item)
    for key, item in stored.items.items():
        if key not in wanted.items:
            if item.left_out != "dropped":
                (effect.stay_merged if item.run.state == "merged" else effect.drop).append(name(item))
            item.left_out = "dropped"
            items[key] = item
    stored.name, stored.goal, stored.budget, stored.items = wanted.name, "apply", wanted.budget, items
    stored.repos, stored.steps = stored.repos | wanted.repos, wanted.steps | stored.steps | wanted.steps
    if effect.add or effect.redo or was_stopped:
        resume(stored)
    stored.resting = False
    return effect


def pause(campaign: Campaign) -> list[Item]:
    campaign.paused = campaign.paused or "A person paused it."
    return _unfinished(campaign)


def resume(campaign: Campaign) -> list[Item]:
    campaign.paused, campaign.resting, campaign.started = "", False, utc_now()
    campaign.ended_before = sum(it.current.state in ENDED for it in campaign.items.values())
    for item in campaign.items.values():
        item.current.excused = item.current.state == "failed"
    return _unfinished(campaign)


def retry(campaign: Campaign, items: Iterable[Item]) -> list[Item]:
    again = [it for it in items if it.current.state in ("failed", "cancelled") and not it.left_out]
    again = [it for it in again if it.undo or campaign.goal == "apply"]
    for item in again:
        _start_again(campaign, item)
    if again:
        resume(campaign)
    return again


def skip(campaign: Campaign, items: Iterable[Item]) -> list[Item]:
    """A pause for failures ends once too few of them are left."""
    skipped = [it for it in items if it.run.state not in ("merged", "unchanged", "reverted") and not it.left_out]
    paused_itself = campaign.paused and why_to_pause(campaign)
    for item in skipped:
        item.left_out = "skipped"
    if paused_itself and not why_to_pause(campaign):
        campaign.paused = ""
    return skipped


def abort(campaign: Campaign) -> list[Item]:
    campaign.goal = "abort"
    return resume(campaign)


def revert(campaign: Campaign) -> list[Item]:
    """What is unmerged is cancelled, and each merge gets its undoing as it is seen."""
    campaign.goal = "revert"
    for item in campaign.items.values():
        if item.undo and item.undo.state == "cancelled":
            _start_again(campaign, item)
    resume(campaign)
    return [it for it in campaign.items.values() if it.run.state == "merged"]


def _had_no_fair_try(run: Run) -> bool:
    """It never reached a team, or something killed its command, gate or coder."""
    return run.state == "failed" and (not run.board or bool(_KILLED.match(run.reason)))


def _unfinished(campaign: Campaign) -> list[Item]:
    return [it for it in campaign.items.values() if it.current.state not in ENDED]


def _start_again(campaign: Campaign, item: Item) -> None:
    """A feature that has not ended is built again, so that its pull request stays. Otherwise a new one is made."""
    run = item.current
    if run.board and run.state not in ENDED:
        run.redo, run.state, run.reason, run.needs_person = True, "waiting", "", False
        return
    _put_aside(campaign, run)
    new = Run(number=run.number + bool(run.board))
    item.run, item.undo = (item.run, new) if item.undo else (new, None)


def _put_aside(campaign: Campaign, run: Run) -> None:
    if run.spend:
        campaign.spent_on_replaced += run.spend
