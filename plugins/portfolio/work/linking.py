"""The rules for changing the list of links. Each function gives a new list and leaves the old one as it was."""

import hashlib
from collections.abc import Mapping, Sequence

from protoagent.sdk import BadInput, NotFound, digest, find_path, shorten, validate

from ...project_board.api import Work, fold_title
from .links import WORK_FIELDS, Graph, Link, Node

MAX_LINKS = 50_000


def held_key(pm_name: str, waiter: Node, title: str) -> str:
    return f"held-{digest(pm_name, waiter.board, waiter.feature, fold_title(title))}"


def add_link(graph: Graph, new: Link) -> tuple[list[Link], Link]:
    """Add `new`, whose id is not set yet. A repeat gives the link that exists, with any new note or spec."""
    siblings = [link for link in graph.links if link.from_feature == new.from_feature and link.waiter == new.waiter]
    twin = next((link for link in siblings if link.blocker == new.blocker), None)
    new = _joined(graph, new, twin, siblings)
    if twin:
        links = [new if link is twin else link for link in graph.links]
    elif len(graph.links) >= MAX_LINKS:
        raise BadInput(f"There are already {MAX_LINKS:,} links, the limit; remove finished ones.", code="too_many")
    else:
        new = new.model_copy(update={"id": _new_id(graph.links, new)})
        links = [*graph.links, new]
    if new != twin:
        after = Graph(links)
        _check_no_cycle(after, new)
        if new.spec and not new.dispatched:
            held_work(after.waits[new.waiter])
    return links, new


def remove_link(graph: Graph, link_id: str) -> list[Link]:
    """Held work goes only with its last link, and a link to a dispatched label keeps its feature."""
    gone = next((link for link in graph.links if link.id == link_id), None)
    if gone is None:
        raise NotFound(f"There is no link {shorten(link_id, 80)}; the plan lists them.", code="unknown_link")
    links = [link for link in graph.links if link is not gone]
    siblings = [link for link in links if link.waiter == gone.waiter and link.dispatched == gone.dispatched]
    if gone.spec and siblings and not any(link.spec for link in siblings):
        heir = siblings[0].model_copy(update={name: getattr(gone, name) for name in WORK_FIELDS})
        return [heir if link is siblings[0] else link for link in links]
    if gone.dispatched_feature and not siblings and gone.waiter not in graph.held:
        pinned = {"to_feature": gone.dispatched_feature}
        return [link.model_copy(update=pinned) if link.blocker == gone.waiter else link for link in links]
    return links


def mark_dispatched(links: Sequence[Link], key: str, feature_id: str) -> list[Link]:
    """Found by key, since a board may have been renamed or a link added while the work was being sent."""
    waiters = {link.waiter for link in links if link.key == key and not link.dispatched}
    sent = {"dispatched": True, "dispatched_feature": feature_id}
    labels = {waiter.feature for waiter in waiters}
    return [
        link.model_copy(update=sent)
        if link.from_feature in labels and link.waiter in waiters and not link.dispatched
        else link
        for link in links
    ]


def rename_boards(links: Sequence[Link], names: Mapping[str, str]) -> list[Link]:
    return [
        link.model_copy(
            update={end: names.get(getattr(link, end), getattr(link, end)) for end in ("from_board", "to_board")}
        )
        for link in links
    ]


def held_work(links: Sequence[Link]) -> Work:
    """The one feature that a label's links make. Where they say different things, all of it is kept."""
    carriers = [link for link in links if link.spec]

    def joined(field: str) -> str:
        return "\n\n".join(dict.fromkeys(filter(None, (getattr(link, field) for link in carriers))))

    work = {
        "title": carriers[0].title,
        "spec": joined("spec"),
        "acceptance_criteria": joined("acceptance_criteria"),
        "files_to_modify": list(dict.fromkeys(path for link in carriers for path in link.files_to_modify)),
        "priority": min(link.priority for link in carriers),
        "foundation": any(link.foundation for link in carriers),
    }
    return validate(Work, work, f"The work held as {carriers[0].waiter} cannot be sent")


def _joined(graph: Graph, new: Link, twin: Link | None, siblings: Sequence[Link]) -> Link:
    """`new` as it fits with what is known of its label."""
    held = graph.held.get(new.waiter)
    if new.spec and held and fold_title(held.title) != fold_title(new.title):
        raise BadInput(
            f'{new.waiter} is already held as "{held.title}"; use that title, or another label.', code="title_differs"
        )
    same_title = (link for link in siblings if link.spec and fold_title(link.title) == fold_title(new.title))
    known = held or (next(same_title, None) if new.spec else graph.sent.get(new.waiter))
    if twin and (not new.spec or (twin.dispatched and known and known.dispatched)):
        return twin.model_copy(update={"note": new.note or twin.note})
    update: dict[str, object] = {"id": twin.id, "note": new.note or twin.note} if twin else {}
    if known:
        update |= {"dispatched": known.dispatched, "dispatched_feature": known.dispatched_feature}
        update |= {"key": known.key} if new.spec else {}
    return new.model_copy(update=update)


def _new_id(links: Sequence[Link], new: Link) -> str:
    """Eight digits, as other PMs make them, and more where two links would share them."""
    full = hashlib.sha1(f"{new.waiter}>{new.blocker}".encode(), usedforsecurity=False).hexdigest()
    taken = {link.id for link in links}
    candidates = (f"lnk-{(full + digest(full, str(len(links))))[:length]}" for length in range(8, 73, 4))
    return next(candidate for candidate in candidates if candidate not in taken)


def _check_no_cycle(graph: Graph, new: Link) -> None:
    waiter, blocker = graph.resolve(new.waiter), graph.resolve(new.blocker)
    if waiter == blocker:
        raise BadInput(f"{new.waiter} cannot wait for itself.", code="self_link")
    waits_for: dict[Node, list[Node]] = {}
    for link in graph.links:
        source = Node(link.from_board, link.dispatched_feature or link.from_feature)
        waits_for.setdefault(source, []).append(graph.resolve(link.blocker))
    if path := find_path(blocker, waiter, lambda node: waits_for.get(node, ())):
        steps = [str(node) for node in (waiter, *path)]
        shown = steps if len(steps) <= 30 else [*steps[:15], f"({len(steps) - 30} more)", *steps[-15:]]
        raise BadInput(f"That link would make a cycle: {' -> '.join(shown)}.", code="cycle")
