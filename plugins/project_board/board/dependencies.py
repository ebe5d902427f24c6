"""Edges between features on one board."""

from collections.abc import Sequence

from protoagent.sdk import BadInput, find_path

from .beads.draft import Draft
from .lanes import BLOCKING_EDGES, PARENT_EDGE, blockers_of, parent_of


def add_dependency(draft: Draft, feature_id: str, blocker_id: str) -> None:
    row = draft.feature(feature_id)
    if blocker_id in blockers_of(row):
        return
    if blocker_id not in draft.rows or not draft.rows[blocker_id].is_feature:
        raise BadInput(
            f"{feature_id} cannot wait for {blocker_id}, which is not on this board.", code="unknown_feature"
        )

    def parents(child: str) -> list[str]:
        return [parent_of(draft.rows[child])] if child in draft.rows else []

    if find_path(parent_of(row), blocker_id, parents):
        raise BadInput(f"{feature_id} cannot wait for {blocker_id}, which it is a part of.", code="cycle")

    def waited_for(waiter: str) -> list[str]:
        edges = draft.rows[waiter].edges if waiter in draft.rows else ()
        return [target for kind, target in edges if kind in (*BLOCKING_EDGES, PARENT_EDGE)]

    if path := find_path(blocker_id, feature_id, waited_for):
        raise BadInput(f"That would make a cycle: {' -> '.join([feature_id, *path])}.", code="cycle")
    with draft.edit(feature_id) as issue:
        issue.edge(blocker_id, "blocks")


def remove_dependency(draft: Draft, feature_id: str, blocker_id: str) -> None:
    if blocker_id in blockers_of(draft.feature(feature_id)):
        with draft.edit(feature_id) as issue:
            issue.edge(blocker_id, None)


def set_dependencies(draft: Draft, feature_id: str, blocker_ids: Sequence[str]) -> None:
    for blocker_id in set(blockers_of(draft.feature(feature_id))) - set(blocker_ids):
        remove_dependency(draft, feature_id, blocker_id)
    for blocker_id in blocker_ids:
        add_dependency(draft, feature_id, blocker_id)
