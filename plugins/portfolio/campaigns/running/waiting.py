"""A step's waits for a tag, a command or a person. Each is a link, which the PM checks as it does any other. Pure."""

from collections.abc import Iterator
from typing import NamedTuple

from ...boards.directory import Mirrors
from ...work import editing
from ...work.draft import Draft
from ...work.graph import Graph
from ...work.plan import standing
from ...work.records import NO_BLOCKER, Link, Node, Until
from ..records import Campaign, Wait, wait_key
from ..rules import Sequence

BOARD = "(campaign)"


class Wanted(NamedTuple):
    key: str
    repo: str
    waiter: Node
    blocker: Node
    until: Until


def wanted_links(sequence: Sequence) -> list[Wanted]:
    return list(_wanted(sequence)) if sequence.campaign.goal == "apply" else []


def links_of(campaign: Campaign, graph: Graph) -> dict[tuple[Node, Node], Link]:
    return {(it.waiter, it.blocker): it for key in campaign.waits for it in graph.links_from(_waiter(campaign, key))}


def set_links(draft: Draft, campaign: Campaign, wanted: list[Wanted]) -> None:
    present, ends = links_of(campaign, draft.graph), {(it.waiter, it.blocker) for it in wanted}
    for pair in present.keys() - ends:
        draft.remove_link(present[pair].id)
    for it in wanted:
        if (it.waiter, it.blocker) not in present:
            editing.add_link(draft, it.waiter, it.blocker, "", advisory=False, until=it.until)


def ask_again(draft: Draft, campaign: Campaign) -> bool:
    declined = [
        it for it in links_of(campaign, draft.graph).values() if it.progress and it.progress.approval == "declined"
    ]
    for link in declined:
        editing.add_link(draft, link.waiter, link.blocker, "", advisory=False, until=link.until)
    return bool(declined)


def waits_now(campaign: Campaign, wanted: list[Wanted], graph: Graph, mirrors: Mirrors) -> dict[str, Wait]:
    """A wait is stored before its link is added, so that the link is always found again."""
    waits, present = {key: Wait(met=list(it.met)) for key, it in campaign.waits.items()}, links_of(campaign, graph)
    for it in wanted:
        wait, link = waits.setdefault(it.key, Wait()), present.get((it.waiter, it.blocker))
        now = standing(graph, mirrors, link) if link else None
        if now and now.status == "satisfied":
            wait.met.append(it.repo)
        elif now and link:
            wait.declined = now.to_state == "declined"
            wait.reason = f'"{it.until.approval}" was declined; retry asks again.' if wait.declined else now.reason
            wait.needs_person = wait.declined or bool(it.until.approval and link.id in graph.checks)
    return waits


def _wanted(sequence: Sequence) -> Iterator[Wanted]:
    """A command or a question comes after the steps that are needed, and after the waits that are listed before it."""
    campaign = sequence.campaign
    for step in campaign.steps.values():
        waiting = [it for it in sequence.by_step[step.id] if it.run.state == "waiting" and not it.left_out]
        for number, need in enumerate(step.needs if waiting else ()):
            key = wait_key(step, need)
            met, waiter = set(campaign.waits.get(key, Wait()).met), _waiter(campaign, key)
            for item in sequence.by_step[need.step] if need.tag else ():
                if item.run.state == "merged" and item.repo not in met and not item.left_out:
                    yield Wanted(key, item.repo, waiter, Node(item.run.board, item.run.feature), Until(tag=need.tag))
            before = [it for place, it in enumerate(step.needs) if it.step or place < number]
            if not (need.step or met) and any(all(sequence.is_met(step, n, it.repo) for n in before) for it in waiting):
                yield Wanted(key, "", waiter, NO_BLOCKER, Until(command=need.command, approval=need.approval))


def _waiter(campaign: Campaign, key: str) -> Node:
    return Node(BOARD, f"{campaign.name}/{key}")
