"""What has been delivered for one repository, for ever."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import filelock

from protoagent.sdk import Document, JsonFile, Model, StorageError, digest

from ..receipts import FiledIssue

log = logging.getLogger(__name__)


class Filing(Model):
    issue: FiledIssue | None
    """None from just before the tracker is called until it has answered."""
    run: str
    """The execution that created it; empty when it was found on the tracker."""
    is_verified: bool = False
    """What was found is known to be this repository's. Without this, a board's feature may be another one's."""


class Offered(Model):
    head: str
    url: str
    """Empty from just before the push until the pull request is known."""
    run: str


class Deliveries(Document):
    repository: str = ""
    filed: dict[str, dict[str, Filing]] = {}
    """By tracker, then by follow-up id."""
    offered: dict[str, Offered] = {}
    """By branch: the last commit that was offered."""


class DeliveryLedger:
    """It saves asking the other side, which also knows. So one that cannot be used is left alone and done without."""

    def __init__(self, path: Path, repository: str) -> None:
        self.path = path
        self._file = JsonFile(path, Deliveries)
        self._repository = repository

    async def read(self) -> Deliveries:
        try:
            return await self._file.read()
        except StorageError as error:
            log.warning("%s", error.detail)
            return Deliveries()

    async def record(self, change: Callable[[Deliveries], object]) -> None:
        try:
            async with self._file.edit() as stored:
                stored.repository = self._repository
                change(stored)
        except StorageError as error:
            log.warning("%s", error.detail)


def ledger_of(folder: Path, repository: str) -> DeliveryLedger:
    return DeliveryLedger(folder / f"{digest(repository)}.json", repository)


@asynccontextmanager
async def held_ledger(folder: Path, repository: str) -> AsyncIterator[DeliveryLedger]:
    """One run at a time, in any process, delivers for a repository. The lock ends with a process that is killed."""
    ledger = ledger_of(folder, repository)
    lock = filelock.FileLock(ledger.path.with_suffix(".lock"))
    while True:
        with suppress(filelock.Timeout):
            lock.acquire(blocking=False)
            break
        await asyncio.sleep(0.1)
    try:
        yield ledger
    finally:
        lock.release()
