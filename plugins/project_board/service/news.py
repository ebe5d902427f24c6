"""Putting this board's merges, closes, reverts and blocks into the activity feed, once each, whoever made them."""

import secrets
from pathlib import Path

from protoagent.sdk import Document, Host, JsonFile, News, digest, listen

from ..board.board import Board, for_features
from ..board.wire import Changes, Item

_NOT_NEWS = (("merged", "closed"), ("merged", "closed_unmerged"))
"""A merge does not turn into a close by hand. Such a pair comes from a file that has every close as a merge."""


class Announced(Document):
    kinds: dict[str, str] | None = None
    """The features that are done or blocked. None until the board is first read: its past is not news."""
    mark: str = ""
    """News is published before this file changes, under keys made from the mark, so a crash cannot repeat it."""


class Announcer:
    def __init__(self, host: Host, board: Board, path: Path) -> None:
        self._host = host
        self._board = board
        self._file = JsonFile(path, Announced)

    async def run(self) -> None:
        cursor = ""
        with listen(self._board.changed) as wakeup:
            while True:
                changes = await self._board.changes(cursor)
                await self._announce(changes)
                cursor = changes.cursor
                await wakeup.wait()

    async def _announce(self, changes: Changes) -> None:
        before = await self._file.read()
        kinds, news = await for_features(len(changes.features), lambda: _compare(before, changes, self._host.name))
        await self._host.activity.publish_all(news)
        if changes.reset or kinds != before.kinds:
            async with self._file.edit() as stored:
                stored.kinds, stored.mark = kinds, secrets.token_hex(8)


def _compare(before: Announced, changes: Changes, name: str) -> tuple[dict[str, str], list[News]]:
    kinds = {} if changes.reset else dict(before.kinds or {})
    for feature_id in (*changes.removed, *(it.id for it in changes.features)):
        kinds.pop(feature_id, None)
    news = []
    for feature in changes.features:
        if kind := feature.ending or ("blocked" if feature.blocked else ""):
            kinds[feature.id], was = kind, (before.kinds or {}).get(feature.id)
            if before.kinds is not None and was != kind and (was, kind) not in _NOT_NEWS:
                item, key = Item.of(feature), digest("board", before.mark, kind, feature.id)
                news.append(News(kind=kind, text=item.headline(name), board=name, data=item.model_dump(), key=key))
    return kinds, news
