"""The tools that list, read and pause boards, and send them work."""

import asyncio
import base64
import heapq
from typing import Annotated, Self

from pydantic import Field, TypeAdapter, model_validator

from protoagent.sdk import (
    FILLED,
    Arguments,
    BadInput,
    Model,
    NoArguments,
    PeerError,
    ProtoagentError,
    Registry,
    TextList,
    Word,
    omitted_if_empty,
)

from ...project_board.api import (
    Brief,
    Created,
    CreateFeature,
    LaneFilter,
    Listed,
    Prose,
    TakeIssue,
    Work,
)
from .client import BoardClient
from .directory import Boards, sync_all
from .dispatch import Dispatcher

ISSUE_TIMEOUT_S = 50

Place = tuple[bool, int, str]
Name = Annotated[Word, FILLED]


class OneBoard(Arguments):
    board: Name


class SomeBoards(Arguments):
    boards: TextList = Field([], description="Default: all.")


class DispatchArguments(Work, OneBoard):
    title: Word = ""
    spec: Prose = Field("", description="What to build.")
    issue: Word = Field("", description="In place of title and spec: the URL of an issue of the board's repository.")
    key: Word = Field("", description="The same key gives the same feature, for ever.")
    force: bool = Field(False, description="Create it even if an unfinished feature has this title.")

    @model_validator(mode="after")
    def _says_what_to_build(self) -> Self:
        if self.issue and (given := [it for it in ("title", "spec", "key", "force") if getattr(self, it)]):
            raise ValueError(f"{given[0]} cannot go with issue, which has its own text and becomes one feature")
        if not self.issue and (lacking := [it for it in ("title", "spec") if not getattr(self, it).strip()]):
            raise ValueError("; ".join(f"{it} is required" for it in lacking))
        return self


class ReadArguments(OneBoard):
    state: LaneFilter = ""
    limit: int = Field(100, ge=1, le=100_000)
    cursor: str = Field("", max_length=2000)


class BoardRow(Model):
    board: str
    url: str
    reachable: bool
    spawned: bool
    error: str = omitted_if_empty(default="")


class BoardList(Model):
    boards: list[BoardRow]


class Dispatched(Created):
    board: str


class BoardPage(Model):
    board: str
    total: int
    features: list[Listed]
    next_cursor: str | None
    warnings: list[str] = omitted_if_empty(default_factory=list)


class _Status(Model):
    paused: bool


class Switched(Model):
    paused: list[str] = []
    resumed: list[str] = []
    errors: dict[str, str] = {}


class BoardTools:
    def __init__(self, boards: Boards, dispatcher: Dispatcher) -> None:
        self._boards = boards
        self._dispatcher = dispatcher

    def register(self, registry: Registry) -> None:
        for reader in (self.portfolio_boards, self.portfolio_board_read):
            registry.register_tool(reader, read_only=True)
        for writer in (self.portfolio_dispatch, self.portfolio_pause, self.portfolio_resume):
            registry.register_tool(writer)

    async def portfolio_boards(self, _: NoArguments) -> BoardList:
        """List the team boards, and whether each answers now."""
        boards = await self._boards.pick([])
        await sync_all(boards)
        rows = [
            BoardRow(board=it.name, url=it.agent.url, reachable=not it.error, spawned=it.agent.spawned, error=it.error)
            for it in boards
        ]
        return BoardList(boards=rows)

    async def portfolio_dispatch(self, args: DispatchArguments) -> Dispatched:
        """Send a feature to a team, which builds it. If an unfinished one is the same, that is returned instead."""
        board = await self._boards.get(args.board)
        if args.issue:
            body = args.model_dump(include=set(TakeIssue.model_fields))
            return Dispatched(board=board.name, **dict(await _send_issue(board, body)))
        request = CreateFeature(**args.model_dump(exclude={"board", "force", "issue"}), reuse_open=not args.force)
        return Dispatched(board=board.name, **dict(await self._dispatcher.send(board, request)))

    async def portfolio_board_read(self, args: ReadArguments) -> BoardPage:
        """List one board's features, unfinished first and then by priority, a page at a time."""
        after = _read_cursor(args.cursor) if args.cursor else None
        board = await self._boards.get(args.board)
        matching = [it for it in (await board.fresh_features()).values() if args.state in ("", it.board_state)]
        page = heapq.nsmallest(args.limit + 1, (it for it in matching if not after or _place(it) > after), key=_place)
        return BoardPage(
            board=board.name,
            total=len(matching),
            features=[Listed.of(it) for it in page[: args.limit]],
            next_cursor=_cursor_at(page[-2]) if len(page) > args.limit else None,
            warnings=board.warnings,
        )

    async def portfolio_pause(self, args: SomeBoards) -> Switched:
        """Pause teams: coders that are running finish, and no other starts and nothing auto-merges."""
        return await self._switch(args, "pause")

    async def portfolio_resume(self, args: SomeBoards) -> Switched:
        """Resume paused teams."""
        return await self._switch(args, "resume")

    async def _switch(self, args: SomeBoards, switch: str) -> Switched:
        result = Switched()

        async def one(board: BoardClient) -> None:
            try:
                status = await board.request("POST", f"/{switch}", _Status)
                (result.paused if status.paused else result.resumed).append(board.name)
            except ProtoagentError as error:
                result.errors[board.name] = error.detail

        await asyncio.gather(*map(one, await self._boards.pick(args.boards)))
        result.paused.sort()
        result.resumed.sort()
        return result


async def _send_issue(board: BoardClient, body: object) -> Created:
    """The team reads the issue, so the PM needs no token for its forge."""
    try:
        return await board.request("POST", "/issues", Created, body, ISSUE_TIMEOUT_S)
    except PeerError as error:
        if error.code == "no_board":
            raise PeerError(f"{board.name} cannot take issues; upgrade it, or send a title and a spec.") from None
        raise


def _place(feature: Brief) -> Place:
    return feature.finished, feature.priority, feature.id


def _cursor_at(feature: Brief) -> str:
    """A cursor names a place in the order and not a count, so a change to the board does not shift the pages."""
    return base64.urlsafe_b64encode(TypeAdapter(Place).dump_json(_place(feature))).decode()


def _read_cursor(cursor: str) -> Place:
    try:
        return TypeAdapter(Place).validate_json(base64.urlsafe_b64decode(cursor))
    except ValueError:
        raise BadInput("That cursor is not one that this tool gave; pass next_cursor as it is.") from None
