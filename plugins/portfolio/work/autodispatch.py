"""Releasing held work, exactly once.

The link, with its key, is the stored intent. The work is sent with that key, and the feature's id is then recorded.
If the PM or the team dies anywhere in between, the link is still held, the next try sends the same key, and the
team answers with the feature that it already has.
"""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress

from protoagent.sdk import Activity, Model, ProtoagentError, StorageError, cancel_all, digest, one_line

from ...project_board.api import MAX_SPEC_BYTES, CreateFeature
from ..boards.client import BoardClient
from ..boards.directory import Boards, find_board, mirrors_of, sync_all
from .link_store import LinkStore
from .linking import held_work
from .links import Graph, Link, Node
from .plan import Mirrors, is_released, released, standing

log = logging.getLogger(__name__)


class Due(Model):
    link: str
    board: str
    title: str


class Sent(Due):
    feature: str


class Failed(Model):
    link: str
    board: str
    error: str


class Autodispatched(Model):
    dispatched: list[Sent] = []
    would_dispatch: list[Due] = []
    errors: list[Failed] = []


Release = asyncio.Task[Sent | Failed | None]


class Autodispatcher:
    def __init__(self, boards: Boards, links: LinkStore, activity: Activity) -> None:
        self._activity = activity
        self._boards = boards
        self._links = links
        self._releases: dict[str, Release] = {}
        self._last_failure: dict[str, str] = {}

    async def run(self, *, dry_run: bool = False) -> Autodispatched:
        graph, known = await self._links.read(), await self._boards.all()
        await sync_all(known[name] for name in graph.blocker_boards(graph.held) if name in known)
        due = [graph.held[waiter] for waiter in released(graph, mirrors_of(known))]
        if dry_run:
            return Autodispatched(would_dispatch=[Due(link=it.id, board=it.from_board, title=it.title) for it in due])
        theirs = {link.key for link in due if self.is_releasing(link)}
        releases = [self.release(link, known) for link in due]
        outcomes = await asyncio.gather(*map(asyncio.shield, releases))
        return Autodispatched(
            # Work that an overlapping call was already sending is that call's to report.
            dispatched=[
                it for it, link in zip(outcomes, due, strict=True) if isinstance(it, Sent) and link.key not in theirs
            ],
            errors=[it for it in outcomes if isinstance(it, Failed)],
        )

    def is_releasing(self, held: Link) -> bool:
        return held.key in self._releases

    def release(self, held: Link, known: Mapping[str, BoardClient], *, confirm: bool = False) -> Release:
        """Start sending one held item, or join the send under way. With `confirm`, its blockers are read first."""
        if held.key not in self._releases:
            task = asyncio.create_task(self._release(held, known, confirm), name=f"release {held.waiter}")
            task.add_done_callback(lambda _: self._releases.pop(held.key))
            self._releases[held.key] = task
        return self._releases[held.key]

    async def close(self) -> None:
        await cancel_all(self._releases.values())

    async def _release(self, held: Link, known: Mapping[str, BoardClient], confirm: bool) -> Sent | Failed | None:
        try:
            sent = await self._send(held, known, confirm)
        except ProtoagentError as error:
            if self._last_failure.get(held.key) != error.detail:
                log.warning('"%s" is still held: %s', held.title, error.detail)
                with suppress(StorageError):
                    text = f'"{held.title}" is still held: {error.detail}'
                    await self._activity.publish("still_held", text, board=held.from_board, key=digest(held.key, text))
            self._last_failure[held.key] = error.detail
            return Failed(link=held.id, board=held.from_board, error=error.detail)
        self._last_failure.pop(held.key, None)
        return sent

    async def _send(self, held: Link, known: Mapping[str, BoardClient], confirm: bool) -> Sent | None:
        waiter, graph = held.waiter, await self._links.read()
        names = graph.blocker_boards([waiter])
        blockers = {name: known[name] for name in names if name in known}
        if confirm:
            await sync_all(blockers.values())
        mirrors = mirrors_of(blockers)
        if not is_released(graph, mirrors, waiter) or graph.held[waiter].key != held.key:
            return None

        def still_wanted() -> bool:
            return self._links.latest.waits.get(waiter) == graph.waits[waiter]

        result = await find_board(known, waiter.board).dispatch(
            _request(graph, mirrors, waiter), still_wanted, unattended=confirm
        )
        if result is None:
            return None
        text = f'Released "{held.title}" to {waiter.board} as {result.feature.id}.'
        data = result.feature.model_dump() | {"link": held.id}
        await self._activity.publish("released", text, board=waiter.board, data=data, key=f"released:{held.key}")
        await self._links.record_dispatch(held.key, result.feature.id)
        log.info("%s", text)
        return Sent(link=held.id, board=waiter.board, title=held.title, feature=result.feature.id)


def _request(graph: Graph, mirrors: Mirrors, waiter: Node) -> CreateFeature:
    work = held_work(graph.waits[waiter])
    merged, closed = [], []
    for link in graph.waits[waiter]:
        if blocker := standing(graph, mirrors, link).feature:
            named = f"- {link.to_board}: {blocker.title}"
            if blocker.ending == "closed":
                closed.append(one_line(f"{named} ({blocker.id}). {blocker.reason}"))
            else:
                facts = (blocker.id, blocker.pr_url, blocker.merge_commit and f"merge commit {blocker.merge_commit}")
                merged.append(one_line(f"{named} ({', '.join(filter(None, facts))})"))
    lists = {
        "This work was held until these had merged:": merged,
        "This work was held for these, which a person closed without a merge. Check what you need of them:": closed,
    }
    parts = [work.spec, *("\n".join([heading, *lines]) for heading, lines in lists.items() if lines)]
    # The spec itself is never cut: the list gets the room that is left.
    spec = "\n\n".join(parts).encode()[:MAX_SPEC_BYTES].decode(errors="ignore")
    return CreateFeature(**work.model_dump() | {"spec": spec, "key": graph.held[waiter].key})
