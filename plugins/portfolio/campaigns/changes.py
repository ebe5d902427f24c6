"""What applying a file, and each of a person's commands, does to a stored campaign. Pure."""

import re
from collections.abc import Iterable

from protoagent.sdk import Model, utc_now

from .records import ACHIEVED, ENDED, Campaign, Item, Run
from .rules import ended_and_left, is_to_undo, may_retry, may_skip, unfinished, why_to_pause

# A shell or a sandbox reports the signal of its child as 128 plus its number.
_KILLED = re.compile(r"The [\w -]+ (was killed by signal (9|15)|exited with status (137|143))\b")
# A git whose own child was killed only fails. One that a remote refused has failed `on` it.
_GIT_BROKE = re.compile(r"git \S+ (failed|was killed by signal \d+) in ")

BY_A_PERSON = "A person paused it."


class Effect(Model):
    """Items, each as `step repo`."""

    add: list[str] = []
    redo: list[str] = []
    drop: list[str] = []
    stay_merged: list[str] = []
    """Their steps have changed or gone, and they are not touched."""
    paused: str = ""
    """Why nothing starts all the same."""


def apply(stored: Campaign, wanted: Campaign) -> Effect:
    effect, was_stopped = Effect(), stored.goal != "apply"

    def name(item: Item) -> str:
        return f"{item.step} {(wanted.repos.get(item.repo) or stored.repos[item.repo]).name}"

    items = {}
    for key, new in wanted.items.items():
        item = items[key] = stored.items.get(key, new)
        if item is new:
            item.left_out = "skipped" if item.repo in stored.skipped else ""
            effect.add += [name(item)] * (not item.left_out)
            continue
        item.wave, item.after = new.wave, new.after
        if item.undo:
            item.run.state = "reverted" if item.undo.state in ACHIEVED else item.run.state
            _put_aside(stored, item.undo)
            item.undos, item.undo = item.undo.number + 1, None
        changed = stored.steps[item.step].work != wanted.steps[item.step].work
        comes_back = item.left_out == "dropped" or (was_stopped and item.run.state in ("cancelled", "reverted"))
        item.left_out = "skipped" if item.left_out == "skipped" else ""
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
    stored.began = utc_now() if was_stopped or not stored.name else stored.began
    stored.name, stored.goal, stored.budget, stored.items = wanted.name, "apply", wanted.budget, items
    stored.repos, stored.steps = stored.repos | wanted.repos, wanted.steps | stored.steps | wanted.steps
    if effect.add or effect.redo or was_stopped:
        _go_on(stored)
    stored.resting, effect.paused = False, stored.paused
    return effect


def pause(campaign: Campaign) -> list[Item]:
    campaign.paused = BY_A_PERSON
    return unfinished(campaign)


def resume(campaign: Campaign) -> list[Item]:
    was_paused = bool(campaign.paused)
    _clear_the_way(campaign)
    return unfinished(campaign) if was_paused else []


def retry(campaign: Campaign, items: Iterable[Item], *, also_skipped: bool = False) -> list[Item]:
    again = []
    for item in items:
        if also_skipped and item.left_out in ("skipped", "kept"):
            item.left_out, campaign.skipped = "", [it for it in campaign.skipped if it != item.repo]
        if may_retry(campaign, item):
            _start_again(campaign, item)
            again.append(item)
    if again:
        _go_on(campaign)
    return again


def skip(campaign: Campaign, items: list[Item], *, every_step: bool = False) -> list[Item]:
    """In a revert, the repository keeps what has merged."""
    skipped = [it for it in items if may_skip(campaign, it)]
    for item in skipped:
        item.left_out = "kept" if item.undo else "skipped"
    if every_step and campaign.goal == "apply":
        campaign.skipped = sorted({*campaign.skipped, *(it.repo for it in items)})
    _end_needless_pause(campaign)
    return skipped


def not_merged(campaign: Campaign, key: str, commit: str, why: str) -> list[Item]:
    """The cause is kept only on an offer that goes on waiting for a person. A pause is a cause that shows already."""
    run = campaign.items[key].current
    if run.state == "offered" and run.commit == commit and run.needs_person and not campaign.paused:
        run.merge_error = f"The last merge failed: {why}"
    return [campaign.items[key]]


def abort(campaign: Campaign) -> list[Item]:
    campaign.goal = "abort"
    _clear_the_way(campaign)
    return unfinished(campaign)


def revert(campaign: Campaign) -> list[Item]:
    """What is unmerged is cancelled, and each merge gets its undoing as it is seen."""
    if campaign.goal != "revert":
        campaign.goal, campaign.began = "revert", utc_now()
    for item in campaign.items.values():
        if item.undo and item.undo.state == "cancelled" and item.left_out != "kept":
            _start_again(campaign, item)
    _clear_the_way(campaign)
    return [it for it in campaign.items.values() if is_to_undo(it)]


def _go_on(campaign: Campaign) -> None:
    """The forecast counts from here."""
    campaign.resting, campaign.started = False, utc_now()
    campaign.ended_before, _ = ended_and_left(campaign)
    _end_needless_pause(campaign)


def _end_needless_pause(campaign: Campaign) -> None:
    """A pause for failures ends once too few of them are left. Only a person ends a person's."""
    if campaign.paused and campaign.paused != BY_A_PERSON:
        campaign.paused = why_to_pause(campaign)


def _clear_the_way(campaign: Campaign) -> None:
    campaign.paused = ""
    for item in campaign.items.values():
        item.current.excused = item.current.state == "failed"
    _go_on(campaign)


def _had_no_fair_try(run: Run) -> bool:
    """It never reached a team, something killed its command, gate or coder, or git broke in its team's clone."""
    return run.state == "failed" and bool(not run.board or _KILLED.match(run.reason) or _GIT_BROKE.match(run.reason))


def _start_again(campaign: Campaign, item: Item) -> None:
    """A feature that has not ended is built again, so that its pull request stays. Otherwise a new one is made."""
    run = item.current
    if run.board and run.state not in ENDED:
        run.redo, run.state, run.reason, run.needs_person = True, "waiting", "", False
        run.excused, run.merge_error = False, ""
        return
    _put_aside(campaign, run)
    new = Run(number=run.number + bool(run.board))
    item.run, item.undo = (item.run, new) if item.undo else (new, None)


def _put_aside(campaign: Campaign, run: Run) -> None:
    if run.spend:
        campaign.spent_on_replaced += run.spend
