"""The tools that read or change one board at a time."""

import asyncio
import base64
import heapq
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter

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
    Criteria,
    Lane,
    LaneFilter,
    Listed,
    Priority,
    Prose,
    Title,
    Work,
)
from .client import BoardClient, feature_path
from .directory import Boards, sync_all
from .dispatch import Dispatcher

MERGE_TIMEOUT_S = 3600  # A merge runs the gate.
LOG_TAIL = 4000

Place = tuple[bool, int, str]
Name = Annotated[Word, FILLED]


class OneBoard(Arguments):
    board: Name


class SomeBoards(Arguments):
    boards: TextList = Field([], description="Default: all.")


class DispatchArguments(Work, OneBoard):
    key: Word = Field("", description="The same key gives the same feature, for ever.")
    force: bool = Field(False, description="Create it even if an unfinished feature has this title.")


class ReadArguments(OneBoard):
    state: LaneFilter = ""
    limit: int = Field(100, ge=1, le=100_000)
    cursor: str = Field("", max_length=2000)


class OneFeature(OneBoard):
    feature_id: Name


class WithReason(OneFeature):
    reason: Prose = ""


class UpdateArguments(OneFeature):
    title: Title | None = None
    spec: Prose | None = None
    acceptance_criteria: Criteria | None = None
    priority: Priority | None = None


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


class TeamFeature(Model):
    """A feature as its team gives it, with whatever else the team says of it."""

    model_config = ConfigDict(extra="allow")

    id: str
    title: str
    board_state: Lane

    def model_post_init(self, _: Any) -> None:
        self.state = self.board_state


class BoardFeature(Model):
    board: str
    feature: TeamFeature


class _Progress(Model):
    timeline: list[dict[str, Any]] = []
    spend: dict[str, Any] = {}
    branch: str = ""


class _Log(Model):
    text: str


class FeatureStory(_Progress, BoardFeature):
    log: str = Field(description="The end of what the coder and the gate printed.")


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
        for reader in (self.portfolio_boards, self.portfolio_board_read, self.portfolio_feature):
            registry.register_tool(reader, read_only=True)
        for writer in (
            self.portfolio_dispatch,
            self.portfolio_cancel_feature,
            self.portfolio_unblock_feature,
            self.portfolio_merge_feature,
            self.portfolio_pause,
            self.portfolio_resume,
        ):
            registry.register_tool(writer)
        registry.register_tool(self.portfolio_update_feature, on_demand=True)
        registry.register_tool(self.portfolio_ready_feature, on_demand=True)
        registry.register_tool(self.portfolio_mark_done, for_people=True)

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
        """Send a feature to a team, which builds it. An unfinished feature with the same title is returned instead."""
        board = await self._boards.get(args.board)
        request = CreateFeature(**args.model_dump(exclude={"board", "force"}), reuse_open=not args.force)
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

    async def portfolio_feature(self, args: OneFeature) -> FeatureStory:
        """Read one feature whole, with its timeline, its spend and the end of its log."""
        board = await self._boards.get(args.board)
        feature = await board.request("GET", feature_path(args.feature_id), TeamFeature)
        progress = await board.request("GET", feature_path(args.feature_id, "progress"), _Progress)
        log = await board.request("GET", feature_path(args.feature_id, "log"), _Log)
        return FeatureStory(board=board.name, feature=feature, log=log.text[-LOG_TAIL:], **dict(progress))

    async def portfolio_cancel_feature(self, args: WithReason) -> BoardFeature:
        """Cancel a feature that has not merged. Work that waits for it stays held."""
        return await self._act(args, "cancel", {"reason": args.reason})

    async def portfolio_mark_done(self, args: WithReason) -> BoardFeature:
        """Say that nothing of a feature needs to merge. It releases dependents, and is never reported as a merge."""
        try:
            return await self._act(args, "done", {"reason": args.reason})
        except PeerError as error:
            if error.code != "no_board":
                raise
            problem = (
                f"{args.board} has no board that can mark a feature done; upgrade it, or close the issue in beads."
            )
            raise PeerError(problem, code=error.code) from None

    async def portfolio_update_feature(self, args: UpdateArguments) -> BoardFeature:
        """Change a feature that is not being built. Fields that are left out stay as they are."""
        board, change = (
            await self._boards.get(args.board),
            args.model_dump(exclude={"board", "feature_id"}, exclude_none=True),
        )
        feature = await board.request("PATCH", feature_path(args.feature_id), TeamFeature, change)
        return BoardFeature(board=board.name, feature=feature)

    async def portfolio_ready_feature(self, args: OneFeature) -> BoardFeature:
        """Ready a feature in a team's backlog, so that it is built."""
        return await self._act(args, "ready")

    async def portfolio_unblock_feature(self, args: OneFeature) -> BoardFeature:
        """Let a blocked feature go on, with fresh fix rounds."""
        return await self._act(args, "unblock")

    async def portfolio_merge_feature(self, args: OneFeature) -> BoardFeature:
        """Have a team merge an offered feature, if the merged result passes its gate."""
        return await self._act(args, "merge", timeout_s=MERGE_TIMEOUT_S)

    async def portfolio_pause(self, args: SomeBoards) -> Switched:
        """Pause teams: coders that are running finish, and no other starts and nothing auto-merges."""
        return await self._switch(args, "pause")

    async def portfolio_resume(self, args: SomeBoards) -> Switched:
        """Resume paused teams."""
        return await self._switch(args, "resume")

    async def _act(self, args: OneFeature, action: str, body: Any = None, timeout_s: float = 0) -> BoardFeature:
        board = await self._boards.get(args.board)
        feature = await board.request("POST", feature_path(args.feature_id, action), TeamFeature, body, timeout_s)
        return BoardFeature(board=board.name, feature=feature)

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
