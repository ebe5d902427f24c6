"""Putting what happens on the boards into the activity feed, once each.

The feed has its own baseline of each board, which `portfolio.follow` and every scheduled diff share, and which no
reader's `portfolio_diff` moves. News is published before that baseline moves, under keys made from the baseline's
mark. After a crash in between, the same news gets the same keys, and the feed drops it.
"""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from protoagent.sdk import Activity, Event, JsonFile, News, StorageError, digest, safe_name

from ...project_board.api import Brief, Item
from ..boards.client import BoardClient
from ..boards.directory import Boards, mirrors_of
from ..work.link_store import LinkStore
from ..work.plan import at_risk
from .baselines import Diff, Snapshot
from .diff import BoardChanges, compare, snapshot_of

# The kind of event, and the list of a diff that it stands for.
CHANGES = {
    "merged": "merged",
    "closed": "closed",
    "closed_unmerged": "closed_unmerged",
    "reverted": "reverted",
    "new": "new",
    "blocked": "newly_blocked",
    "unblocked": "unblocked",
    "cancelled": "cancelled",
    "removed": "removed",
}
BASELINES_AT_ONCE = 4  # Each is a copy of a whole board, and memory that has been taken is seldom given back.
KINDS = (*CHANGES, "at_risk", "unreachable", "reachable")


class FeedBaseline(Snapshot):
    mark: str = ""
    down: bool = False


@dataclass(frozen=True)
class Look:
    """A board at one moment."""

    id: str
    name: str
    features: Mapping[str, Brief]
    error: str = ""


class Spawned(Protocol):
    async def began_empty(self, name: str) -> bool: ...
    def disposed(self) -> Collection[str]: ...
    def last_look(self, board_id: str) -> Look: ...


class BoardFeed:
    spawned: Spawned
    """`register_teams` sets this, because the team tools are built after the feed."""

    def __init__(self, activity: Activity, folder: Path, boards: Boards, links: LinkStore) -> None:
        self._boards = boards
        self._links = links
        self._activity = activity
        self._folder = folder
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._reported: dict[str, tuple[BoardClient, int, bool]] = {}
        """How each mirror stood when it was last reported. While it stands so, the baseline is not even opened."""
        self._ended: set[str] = set()
        self._places = asyncio.Semaphore(BASELINES_AT_ONCE)

    @property
    def has_begun(self) -> bool:
        return self._folder.exists()

    async def report(self, boards: Sequence[BoardClient]) -> None:
        """Publish what the mirrors, and the archives of disposed teams, show that is new."""
        behind = [it for it in boards if self._reported.get(it.agent.id) != _standing(it)]
        ended = [it for it in self.spawned.disposed() if it not in self._ended and self._file(it).path.exists()]
        # Before the feed has begun, a spawned team's past is no more news than any other's.
        begun = self.has_begun
        with suppress(OSError):  # Writing a baseline names the cause.
            self._folder.mkdir(parents=True, exist_ok=True)
        reports = [*(self._report_live(it, begun=begun) for it in behind), *map(self._report_last, ended)]
        for failure in await asyncio.gather(*reports, return_exceptions=True):
            if failure:
                raise failure

    async def start(self, boards: Sequence[BoardClient]) -> None:
        """Baseline the boards that have no baseline. Others' changes wait for whoever looks next."""
        read = [board for board in boards if not board.error]
        await self.report([it for it in read if (await self._file(it.agent.id).read()).features is None])

    async def _report_live(self, board: BoardClient, *, begun: bool) -> None:
        board_id = board.agent.id
        async with self._turns[board_id], self._places:
            if board_id in self.spawned.disposed():
                return  # Its archive is newer than its mirror.
            file = self._file(board_id)
            before = await file.read()
            if before.features is None and begun and await self.spawned.began_empty(board.name):
                before = before.model_copy(update={"features": {}})
            standing, look = _standing(board), Look(board_id, board.name, board.features, board.error)
            # A run that was cut short may have spent this mark's keys on changes that have since been undone.
            await self._advance(file, before, look, new_mark=self._reported.pop(board_id, None) is None)
            self._reported[board_id] = standing

    async def _report_last(self, board_id: str) -> None:
        async with self._turns[board_id]:
            file = self._file(board_id)
            before = (await file.read()).model_copy(update={"down": False})
            await self._advance(file, before, self.spawned.last_look(board_id))
            self._reported.pop(board_id, None)
            self._ended.add(board_id)

    async def _advance(
        self, file: JsonFile[FeedBaseline], before: FeedBaseline, look: Look, *, new_mark: bool = False
    ) -> None:
        news, features = list(_news(look, before)), before.features if look.error else snapshot_of(look.features)
        await self._activity.publish_all([*news, *await self._at_risk(news)])
        if news or new_mark or features != before.features:
            async with file.edit() as stored:
                stored.features, stored.down, stored.mark = features, bool(look.error), secrets.token_hex(8)

    async def _at_risk(self, news: Sequence[News]) -> list[News]:
        """The work that had gone out on the strength of the merges that `news` has as reverted."""
        reverts = {f"{it.board}:{it.data['id']}": it.key for it in news if it.kind == "reverted"}
        if not reverts:
            return []
        try:
            graph = await self._links.read()
        except StorageError:  # The revert itself is still news, and the plan names what is wrong with the links.
            return []
        return [
            News(
                kind="at_risk",
                text=f"{it.board} {it.feature} went out before {it.blocker} was reverted; check that it still works.",
                board=it.board,
                data={"id": it.feature, "blocker": it.blocker},
                key=digest(str(reverts[it.blocker]), it.board, it.feature),
            )
            for it in at_risk(graph, mirrors_of(await self._boards.all()))
            if it.blocker in reverts
        ]

    def _file(self, board_id: str) -> JsonFile[FeedBaseline]:
        return JsonFile(self._folder / f"{safe_name(board_id)}.json", FeedBaseline)


def _standing(board: BoardClient) -> tuple[BoardClient, int, bool]:
    return board, board.revision, bool(board.error)


def _news(board: Look, before: FeedBaseline) -> Iterator[News]:
    def news(kind: str, text: str, item: Item | None = None) -> News:
        key = digest("portfolio", board.id, before.mark, kind, item.id if item else "")
        return News(kind=kind, text=text, board=board.name, key=key, data=item.model_dump() if item else {})

    if board.error:
        if not before.down:
            yield news("unreachable", board.error)
        return
    if before.down:
        yield news("reachable", f"{board.name} answers again.")
    if before.features is not None:
        changes = compare(before.features, board.features)
        for kind, name in CHANGES.items():
            yield from (news(kind, item.headline(board.name), item) for item in getattr(changes, name))
        for it in board.features.values():
            if it.board_state == "in_review" and before.features.get(it.id, (None,))[0] != "in_review":
                yield news("offered", (item := Item.of(it)).headline(board.name), item)


def diff_of(events: Iterable[Event], boards: Sequence[str]) -> Diff:
    """Events in the shape of `portfolio_diff`'s result."""
    diff, wanted = Diff(), {name.lower() for name in boards}
    for event in events:
        if wanted and event.board.lower() not in wanted:
            continue
        if event.kind in CHANGES:
            changes = diff.changes.setdefault(event.board, BoardChanges())
            getattr(changes, CHANGES[event.kind]).append(Item.model_validate(event.data))
        elif event.kind == "unreachable":
            diff.errors[event.board] = event.text
        elif event.kind == "reachable":
            diff.errors.pop(event.board, None)
    return diff
