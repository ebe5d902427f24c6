"""A team's intake of issues: its two tools, and what runs in the background."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from protoagent.sdk import FILLED, Arguments, Conflict, ProtoagentError, Registry, backoff, listen

from ...forges.api import Forges, IssueInbox, NoForge
from ..board.creation import FeatureFields
from ..board.wire import Created, TakeIssue
from ..habits import Label
from ..service.service import BoardService, created
from .answering import Answerer
from .records import IssueRecord, IssueRecords
from .taking import Taker
from .watching import Look, Watcher

log = logging.getLogger(__name__)

LONGEST_RETRY_S = 300


class LookArguments(Arguments):
    label: Annotated[Label, FILLED]


@dataclass(frozen=True)
class _Parts:
    inbox: IssueInbox
    taker: Taker
    watcher: Watcher
    answerer: Answerer


@dataclass(frozen=True)
class _Failure:
    problem: str
    count: int
    retry_at: float


class Intake:
    def __init__(self, service: BoardService, forges: Forges, label: str) -> None:
        self._service = service
        self._board = service.board
        self._forges = forges
        self._label = label
        self._records = IssueRecords(service.work_log.database)
        self._failures: dict[str, _Failure] = {}
        self._parts: _Parts | None = None
        self._lack = "it has no repository"

    def register(self, registry: Registry) -> None:
        for tool in (self.board_take_issue, self.board_take_labelled):
            registry.register_tool(tool, on_demand=True)
        registry.register_service("Watching for labelled issues", self._watch)
        registry.register_service("Answering issues", self._answer)

    async def open(self) -> None:
        """Once the loop is there."""
        if self._service.loop:
            team = self._service.loop.team
            self._lack = f"its forge is {team.repository.kind}, which has none"
            try:
                inbox = self._forges.inbox(team.repository.kind, team.repository.place.url)
            except NoForge as lack:
                inbox, self._lack = None, lack.detail
            if inbox:
                await self._records.open()
                taker = Taker(team, inbox, self._records)
                watcher, answerer = Watcher(inbox, taker, self._board), Answerer(team, inbox, self._records)
                self._parts = _Parts(inbox, taker, watcher, answerer)
        if self._label and not self._parts:  # No error, since one host-config.yaml may serve teams of every kind.
            warning = f"issue_label is set, but this team cannot take issues: {self._lack}."
            self._board.set_notice("issues", warning)
            log.warning("%s", warning)

    async def board_take_issue(self, args: TakeIssue) -> Created:
        """Make a ready feature of an issue of this board's repository, as it stands now. Each issue gives one."""
        parts = self._needed()
        fields = FeatureFields(**args.model_dump(exclude={"issue"}))
        return created(await parts.taker.take(await parts.inbox.at(args.issue), fields))

    async def board_take_labelled(self, args: LookArguments) -> Look:
        """Make a feature of each open issue that someone with write access has given this label."""
        return await self._needed().watcher.look(args.label)

    def _needed(self) -> _Parts:
        if self._parts is None:
            raise Conflict(f"This team cannot take issues: {self._lack}.", code="no_issues")
        return self._parts

    async def _watch(self) -> None:
        heard = 0
        while self._label and self._parts and self._service.loop:
            repository = self._service.loop.team.repository
            with suppress(ProtoagentError):  # The board's warnings have it.
                await self._parts.watcher.look(self._label)
            heard = await self._forges.wait_for_poll(repository.kind, repository.place.url, heard)

    async def _answer(self) -> None:
        if (parts := self._parts) is None:
            return
        with listen(self._board.changed, parts.taker.changed) as wakeup:
            while True:
                for key in [key for key, it in self._records.by_key.items() if not it.finished]:
                    await self._try(parts, self._records.by_key[key])
                problem = next((it.problem for it in self._failures.values()), "")
                if self._board.set_notice("issues", problem) and problem:
                    log.warning("%s", problem)
                now = time.monotonic()
                await wakeup.wait(min((max(it.retry_at - now, 0) for it in self._failures.values()), default=None))

    async def _try(self, parts: _Parts, record: IssueRecord) -> None:
        """Do what is owed to one issue, unless it is too soon after a failure."""
        failure = self._failures.get(record.key)
        if failure and failure.retry_at > time.monotonic():
            return
        try:
            if record.pending:
                await parts.taker.resume(record.key)
            elif await parts.answerer.is_owed(record, view := await self._board.read()):
                await parts.answerer.answer(record, view)
        except ProtoagentError as error:
            count = failure.count + 1 if failure else 1
            problem = f"{record.url} could not be updated, which is tried again: {error.detail}"
            self._failures[record.key] = _Failure(
                problem, count, time.monotonic() + backoff(count, 0.5, LONGEST_RETRY_S)
            )
        else:
            self._failures.pop(record.key, None)
