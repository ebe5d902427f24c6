"""What happened on a board between two looks. Pure."""

from collections.abc import Mapping

from protoagent.sdk import Model, omitted_if_empty

from ...project_board.api import Brief, Item, LaneName

Seen = tuple[LaneName, bool, str]
"""A feature's lane, whether it was held up, and its title. A plain tuple, since there is one for every feature."""


class BoardChanges(Model):
    merged: list[Item] = omitted_if_empty(default_factory=list)
    newly_blocked: list[Item] = omitted_if_empty(default_factory=list)
    unblocked: list[Item] = omitted_if_empty(default_factory=list)
    new: list[Item] = omitted_if_empty(default_factory=list)
    cancelled: list[Item] = omitted_if_empty(default_factory=list)
    removed: list[Item] = omitted_if_empty(default_factory=list)

    def __bool__(self) -> bool:
        return any(items for _, items in self)


def snapshot_of(features: Mapping[str, Brief]) -> dict[str, Seen]:
    return {it.id: (it.board_state, it.held_up, it.title) for it in features.values()}


def compare(before: Mapping[str, Seen], features: Mapping[str, Brief]) -> BoardChanges:
    """A feature that finished in between is reported as finished, whatever else it went through."""
    changes = BoardChanges()
    for feature in features.values():
        was, was_held_up, _ = before.get(feature.id, (None, False, ""))
        if feature.finished:
            if was != feature.board_state:
                (changes.merged if feature.board_state == "done" else changes.cancelled).append(Item.of(feature))
            continue
        if was is None:
            changes.new.append(Item.of(feature))
        if _newly_blocked(was, was_held_up, feature):
            changes.newly_blocked.append(Item.of(feature))
        elif was_held_up and not feature.held_up:
            changes.unblocked.append(Item.of(feature))
    changes.removed = [
        Item(id=it, title=title, state=lane) for it, (lane, _, title) in before.items() if it not in features
    ]
    return changes


def _newly_blocked(was: LaneName | None, was_held_up: bool, feature: Brief) -> bool:
    """Being flagged is news even for a feature that was already waiting on another. Being born waiting is not."""
    if feature.board_state == "blocked":
        return was != "blocked"
    return was is not None and feature.held_up and not was_held_up
