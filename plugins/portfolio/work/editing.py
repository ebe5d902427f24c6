"""The rules for changing items and links. Pure: each works on a draft, which its caller stores whole or not at all."""

import hashlib
import secrets
from collections.abc import Mapping
from itertools import count
from typing import Any

from protoagent.sdk import BadInput, Conflict, NotFound, digest, shorten, validate

from ...project_board.api import Work, fold_title
from ..boards.directory import Mirrors
from .cycles import check_no_cycle
from .draft import Draft
from .plan import feature_at, is_waiting, standing
from .records import Hold, Link, Node, Until, WorkItem

MAX_LINKS = 50_000
Fields = Mapping[str, Any]
"""Those fields of `Work` that the caller gave."""


def spec_digest(spec: str, criteria: str) -> str:
    return digest(*(" ".join(text.split()) for text in (spec, criteria)))[:12]


def _digest_of(work: Fields) -> str:
    return spec_digest(work["spec"], work.get("acceptance_criteria", ""))


def hold_work(draft: Draft, mirrors: Mirrors, pm_name: str, node: Node, work: Fields) -> WorkItem:
    """Hold `work` under a label. More for a label that is held joins it, and a repeat changes nothing."""
    graph, given = draft.graph, _digest_of(work)
    old = graph.items.get(node)
    if node not in graph.held and (node in graph.holds or node.feature in (mirrors.get(node.board) or ())):
        raise Conflict(
            f"{node} is a feature on that board, so it cannot be the label of new work. Link it without a title and a "
            "spec, and edit those (`protoagent edit`).",
            code="label_taken",
        )
    same_title = old is not None and fold_title(old.title) == fold_title(work["title"])
    if old and old.state != "sent" and not same_title:
        problem = f'{node} is already held as "{old.title}"; use that title or another label, or edit it.'
        raise BadInput(problem, code="title_differs")
    if old and old.state == "held":
        return edit_item(draft, node, _joined(old, work, given), given=list(dict.fromkeys([*old.given, given])))
    if old and same_title and given in old.given:
        return old
    if old and (old.state == "sending" or (same_title and not _has_finished(draft, mirrors, old))):
        raise Conflict(
            f"{node} has been sent{f' as {old.feature}' if old.feature else ''} and has not finished, so this spec "
            "would be dropped. Edit that feature (`protoagent edit`), or use another label.",
            code="label_taken",
        )
    if old:
        _give_up_label(draft, old, keep_item=True)
    key = f"held-{digest(pm_name, *node, fold_title(work['title']), given, old.key if old else '')}"
    return draft.put_item(WorkItem(board=node.board, label=node.feature, key=key, given=[given], **work))


def replace_spec(draft: Draft, node: Node, blockers: list[Node], work: Fields) -> None:
    """The very links that gave an item its one spec, given again with another, replace that spec."""
    graph = draft.graph
    item, linked = graph.held.get(node), {graph.resolve(link.blocker) for link in graph.links_from(node)}
    given = _digest_of(work)
    has_one_other = item and item.state == "held" and len(item.given) == 1 and given not in item.given
    if has_one_other and linked >= set(map(graph.resolve, blockers)):
        texts = {"spec": work["spec"], "acceptance_criteria": work.get("acceptance_criteria", "")}
        edit_item(draft, node, texts, given=[given])


def edit_item(draft: Draft, node: Node, fields: Fields, **more: object) -> WorkItem:
    item = _held(draft, node).changed(**fields, **more)
    validate(Work, item.model_dump(include=set(Work.model_fields)), f"The work held as {node} cannot be changed so")
    return draft.put_item(item)


def drop_item(draft: Draft, node: Node) -> WorkItem:
    """What waits for its label stays held, and its links dangle."""
    item = _held(draft, node)
    forget(draft, node)
    return item


def forget(draft: Draft, node: Node) -> None:
    """Remove an item in any state, with its own links."""
    for link in draft.graph.links_from(node):
        draft.remove_link(link.id)
    draft.remove_item(node)


def release(draft: Draft, mirrors: Mirrors, node: Node) -> None:
    """A person's word that it need not wait. Its open links stay, as advice."""
    graph = draft.graph
    for link in graph.binding_links(node):
        if standing(graph, mirrors, link).status != "satisfied":
            draft.put_link(link.changed(advisory=True))
    if item := graph.held.get(node):
        draft.put_item(item.changed(released=True))


def add_link(draft: Draft, waiter: Node, blocker: Node, note: str, *, advisory: bool, until: Until | None) -> Link:
    """A repeat gives the link that exists, with any new note or wait. It also asks a declined question again."""
    graph = draft.graph
    fewer = min(graph.links_from(waiter), graph.links_to(blocker), key=len)
    ends = graph.resolve(waiter), graph.resolve(blocker)
    link = next((it for it in fewer if (graph.resolve(it.waiter), graph.resolve(it.blocker)) == ends), None)
    link = link or Link(
        id=_new_id(graph.links, waiter, blocker),
        from_board=waiter.board,
        from_feature=waiter.feature,
        to_board=blocker.board,
        to_feature=blocker.feature,
    )
    if until and (until != link.until or (link.progress and link.progress.approval == "declined")):
        link = link.changed(until=until, progress=None, asking=secrets.token_hex(4))
    return draft.put_link(link.changed(note=note or link.note, advisory=advisory))


def remove_link(draft: Draft, link_id: str) -> Link:
    if (link := draft.graph.links.get(link_id)) is None:
        raise NotFound(f"There is no link {shorten(link_id, 80)}; the plan lists them.", code="unknown_link")
    draft.remove_link(link_id)
    return link


def finish(draft: Draft, mirrors: Mirrors) -> None:
    """Check an edit as a whole, and bring what follows from its links in line with them."""
    graph, changed = draft.graph, draft.changed_links()
    check_no_cycle(graph, mirrors, [it for it in changed if draft.links_before[it.id] is None])
    newly_bound = {graph.resolve(link.waiter) for link in changed if not link.advisory}
    for node in draft.touched():
        item, feature = graph.items.get(node), graph.resolve(node)
        if item and item.state != "sent":
            has_waited = bool(graph.binding_links(node)) and (item.has_waited or is_waiting(graph, mirrors, node))
            draft.put_item(item.changed(has_waited=has_waited, released=item.released and node not in newly_bound))
        elif feature in newly_bound and feature not in graph.holds:
            found = feature_at(graph, mirrors, feature)
            if found and not found.finished:
                draft.set_hold(feature, new_hold(feature))
    if len(graph.items) > MAX_LINKS:  # Until then, a label goes on standing for its feature.
        for item in [it for it in graph.items.values() if it.state == "sent" and not graph.links_from(it.node)]:
            _give_up_label(draft, item, keep_item=False)
    for name, records, before in (
        ("links", graph.links, draft.links_before),
        ("items", graph.items, draft.items_before),
    ):
        if len(records) > MAX_LINKS and None in before.values():
            raise BadInput(f"That would pass {MAX_LINKS:,} {name}, the limit; remove finished ones.", code="too_many")


def new_hold(node: Node) -> Hold:
    return Hold(board=node.board, feature=node.feature, id=secrets.token_hex(6))


def _held(draft: Draft, node: Node) -> WorkItem:
    item = draft.graph.held.get(node)
    if item is None:
        raise NotFound(f"No work is held as {shorten(str(node), 160)}; the plan lists what is.", code="unknown_label")
    if item.state == "sending":
        raise Conflict(f"{node} is being sent to its board; try again in a moment.", code="being_sent")
    return item


def _joined(item: WorkItem, work: Fields, given: str) -> Fields:
    joined = {name: work[name] for name in ("priority",) if name in work}
    joined["foundation"] = item.foundation or work.get("foundation", False)
    joined["files_to_modify"] = list(dict.fromkeys([*item.files_to_modify, *work.get("files_to_modify", ())]))
    for name in ("spec", "acceptance_criteria") if given not in item.given else ():
        had, new = getattr(item, name), work.get(name, "")
        if f"\n\n{new}\n\n" not in f"\n\n{had}\n\n":
            joined[name] = "\n\n".join(filter(None, (had, new)))
    return joined


def _has_finished(draft: Draft, mirrors: Mirrors, item: WorkItem) -> bool:
    """A feature that is gone from a board which can be read counts as finished."""
    feature = feature_at(draft.graph, mirrors, draft.graph.resolve(item.node))
    return feature.finished if feature else mirrors.get(item.board) is not None


def _give_up_label(draft: Draft, item: WorkItem, *, keep_item: bool) -> None:
    """Have the links of a sent item name its feature, so that the label is free."""
    graph = draft.graph
    own, dependents = graph.links_from(item.node), graph.links_to(item.node)
    draft.remove_item(item.node)
    if item.feature is None:  # Upstream's PM did not record which feature it made.
        for link in own:
            draft.remove_link(link.id)
        return
    for link in own:
        draft.put_link(link.changed(from_feature=item.feature))
    for link in dependents:
        draft.put_link(link.changed(to_feature=item.feature))
    if keep_item and own:
        draft.put_item(item.changed(label=item.feature))


def _new_id(taken: Mapping[str, Link], waiter: Node, blocker: Node) -> str:
    """Eight digits, as other PMs make them, and a number after them where two links would share those."""
    short = "lnk-" + hashlib.sha1(f"{waiter}>{blocker}".encode(), usedforsecurity=False).hexdigest()[:8]
    return next(it for n in count(1) if (it := short if n == 1 else f"{short}-{n}") not in taken)
