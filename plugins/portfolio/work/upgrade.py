"""Reading version 1 of portfolio_links.json, and upstream's bare array. In both, held work is stored on its links."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from protoagent.sdk import Model, TextList, digest, validate

from ...project_board.api import fold_title
from .editing import spec_digest
from .records import Link, Node, WorkItem


class _OldLink(Model):
    id: str
    from_board: str
    from_feature: str
    to_board: str
    to_feature: str
    note: str = ""
    title: str = ""
    spec: str = ""
    acceptance_criteria: str = ""
    files_to_modify: TextList = []
    priority: int = 2
    foundation: bool = False
    key: str = ""
    dispatched: bool = False
    dispatched_feature: str | None = None


class _OldFile(Model):
    links: list[_OldLink] = []
    boards: dict[str, str] = {}


def to_version_2(stored: Any, pm_name: str, what: str) -> dict[str, Any]:
    """Each item keeps its key, so what had been sent and not yet recorded is not made a second time."""
    old = validate(_OldFile, {"links": stored} if isinstance(stored, list) else stored, what)
    by_label: dict[Node, list[_OldLink]] = {}
    ids: Counter[str] = Counter()
    for it in old.links:
        ids[it.id] += 1
        it.id += f"-{ids[it.id]}" if ids[it.id] > 1 else ""
        by_label.setdefault(Node(it.from_board, it.from_feature), []).append(it)
    items, links = [], {}
    for label, own in by_label.items():
        features = _by_feature(own)
        for number, group in enumerate(features, 1):
            carriers = [it for it in group if it.spec]
            feature = next((it.dispatched_feature for it in group if it.dispatched_feature), None)
            # The label stands for its latest use, and the earlier ones go by their features.
            name = label.feature if number == len(features) else feature or f"{label.feature}-{number}"
            sent = any(it.dispatched for it in group)
            if carriers or sent:
                items.append(_item(Node(label.board, name), carriers or group, pm_name, sent=sent, feature=feature))
            for it in group:
                advisory = sent or not carriers
                links[id(it)] = Link(**vars(it) | {"from_feature": name, "advisory": advisory})
    return {"version": 2, "boards": old.boards, "items": items, "links": [links[id(it)] for it in old.links]}


def _by_feature(own: Sequence[_OldLink]) -> list[list[_OldLink]]:
    """A label's links, by the feature that they made, and last those that have made none."""
    groups: dict[str, list[_OldLink]] = {}
    for it in (it for it in own if it.dispatched):
        groups.setdefault(it.dispatched_feature or fold_title(it.title), []).append(it)
    sent_titles = {fold_title(it.title): group for group in groups.values() for it in group}
    waiting: list[_OldLink] = []
    for it in (it for it in own if not it.dispatched):
        # A PM that kept no keys sent work link by link, and what it sent once is sent.
        sent_before = sent_titles.get(fold_title(it.title)) if it.spec and not it.key else None
        (waiting if sent_before is None else sent_before).append(it)
    return [*groups.values(), *([waiting] if waiting else [])]


def _item(node: Node, carriers: Sequence[_OldLink], pm_name: str, *, sent: bool, feature: str | None) -> WorkItem:
    def joined(field: str) -> str:
        return "\n\n".join(dict.fromkeys(filter(None, (getattr(it, field) for it in carriers))))

    first = carriers[0]
    title = first.title or first.from_feature
    return WorkItem(
        board=node.board,
        label=node.feature,
        title=title,
        spec=joined("spec"),
        acceptance_criteria=joined("acceptance_criteria"),
        files_to_modify=list(dict.fromkeys(path for it in carriers for path in it.files_to_modify)),
        priority=min(it.priority for it in carriers),
        foundation=any(it.foundation for it in carriers),
        key=first.key or f"held-{digest(pm_name, first.from_board, first.from_feature, fold_title(title))}",
        given=list(dict.fromkeys(spec_digest(it.spec, it.acceptance_criteria) for it in carriers)),
        state="sent" if sent else "held",
        feature=feature,
        has_waited=True,
    )
