"""What happened on a board between two looks. Pure."""

from collections.abc import Mapping
from typing import Literal

from protoagent.sdk import Model, omitted_if_empty

from ...project_board.api import ENDINGS, Brief, Ending, Item, LaneName

State = Literal[LaneName, Ending]
"""A feature's ending, or else its lane. `done` is an end of which the team did not say more."""
Seen = tuple[State, bool, str]
"""A feature's state, whether it was held up, and its title. A plain tuple, since there is one for every feature."""


class BoardChanges(Model):
    merged: list[Item] = omitted_if_empty(default_factory=list)
    closed: list[Item] = omitted_if_empty(default_factory=list)
    closed_unmerged: list[Item] = omitted_if_empty(default_factory=list)
    reverted: list[Item] = omitted_if_empty(default_factory=list)
    newly_blocked: list[Item] = omitted_if_empty(default_factory=list)
    unblocked: list[Item] = omitted_if_empty(default_factory=list)
    new: list[Item] = omitted_if_empty(default_factory=list)
    cancelled: list[Item] = omitted_if_empty(default_factory=list)
    removed: list[Item] = omitted_if_empty(default_factory=list)

    def __bool__(self) -> bool:
        return any(items for _, items in self)


def snapshot_of(features: Mapping[str, Brief]) -> dict[str, Seen]:
    return {it.id: (it.ending or it.board_state, it.held_up, it.title) for it in features.values()}


def compare(before: Mapping[str, Seen], features: Mapping[str, Brief]) -> BoardChanges:
    """A feature that finished in between is reported as finished, whatever else it went through."""
    changes = BoardChanges()
    for feature in features.values():
        was, was_held_up, _ = before.get(feature.id, (None, False, ""))
        if feature.finished:
            now = feature.ending or feature.board_state
            if _ended_anew(was, feature):
                getattr(changes, "merged" if now == "done" else now).append(Item.of(feature))
            continue
        if was is None:
            changes.new.append(Item.of(feature))
        if _newly_blocked(was, was_held_up, feature):
            changes.newly_blocked.append(Item.of(feature))
        elif was_held_up and not feature.held_up:
            changes.unblocked.append(Item.of(feature))
    changes.removed = [
        Item(id=it, title=title, state="done" if state in ENDINGS else state)
        for it, (state, _, title) in before.items()
        if it not in features
    ]
    return changes


def _ended_anew(was: State | None, feature: Brief) -> bool:
    """Learning how a feature that was already done had ended is not news, unless its merge was undone.

    A cancelled feature has a reason only if the words of its close cancel it, which an older team showed as `done`.
    """
    now = feature.ending or feature.board_state
    if was == "done":
        return now == "reverted" or (now == "cancelled" and not feature.reason)
    return was != now and not (now == "done" and was in ENDINGS)


def _newly_blocked(was: State | None, was_held_up: bool, feature: Brief) -> bool:
    """Being flagged is news even for a feature that was already waiting on another. Being born waiting is not."""
    if feature.board_state == "blocked":
        return was != "blocked"
    return was is not None and feature.held_up and not was_held_up
