"""The tools that read and steer one piece of work: a feature on its board, or held work by its label."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from protoagent.sdk import FILLED, BadInput, Conflict, Model, PeerError, Registry, StorageError, TextList, shorten

from ...project_board.api import CommitName, Criteria, Diff, Lane, PmHold, Priority, Prose, RetryMode, Title
from ..boards.client import BoardClient, feature_path
from ..boards.directory import Boards, find_board, mirrors_of
from ..boards.tools import Name, OneBoard
from . import editing
from .autodispatch import Autodispatcher, Failed
from .holder import Holder
from .link_store import LinkStore
from .records import Node, WorkItem
from .shipped import read_blockers
from .views import held_work

M = TypeVar("M", bound=BaseModel)

MERGE_TIMEOUT_S = 3600  # A merge runs the gate.
LOG_TAIL = 4000


class OneFeature(OneBoard):
    feature_id: Name = Field(description="Its id, or the label of held work.")


class WithReason(OneFeature):
    reason: Prose = ""


class WithComment(OneFeature):
    comment: Annotated[Prose, FILLED] = Field(description="What the coder should change.")


class RetryArguments(OneFeature):
    mode: RetryMode = "continue"
    comment: Prose = Field("", description="What the coder should do differently.")


class MergeArguments(OneFeature):
    commit: CommitName = ""


class DiffArguments(OneFeature):
    offset: int = Field(0, ge=0)


class UpdateArguments(OneFeature):
    title: Title | None = None
    spec: Prose | None = None
    acceptance_criteria: Criteria | None = None
    files_to_modify: TextList | None = None
    priority: Priority | None = None
    foundation: bool | None = None


class AnyFeature(Model):
    """A feature as its team gives it, with whatever else the team says of it. Held work has the state `held`."""

    model_config = ConfigDict(extra="allow")

    id: str
    title: str
    board_state: str

    def model_post_init(self, _: Any) -> None:
        self.state = self.board_state


class TeamFeature(AnyFeature):
    board_state: Lane


class BoardFeature(Model):
    board: str
    feature: AnyFeature


class _Progress(Model):
    timeline: list[dict[str, Any]] = []
    spend: dict[str, Any] = {}
    branch: str = ""


class _Log(Model):
    text: str = ""


class FeatureStory(_Progress, BoardFeature):
    log: str = Field("", description="The end of what the coder and the gate printed.")


class SteeringTools:
    def __init__(self, boards: Boards, links: LinkStore, sender: Autodispatcher, holder: Holder) -> None:
        self._boards = boards
        self._links = links
        self._sender = sender
        self._holder = holder

    def register(self, registry: Registry) -> None:
        registry.register_tool(self.portfolio_feature, read_only=True)
        registry.register_tool(self.portfolio_feature_diff, read_only=True, on_demand=True)
        for writer in (self.portfolio_cancel_feature, self.portfolio_unblock_feature, self.portfolio_merge_feature):
            registry.register_tool(writer)
        for rare_writer in (
            self.portfolio_update_feature,
            self.portfolio_ready_feature,
            self.portfolio_block_feature,
            self.portfolio_request_changes,
            self.portfolio_retry_feature,
            self.portfolio_release,
        ):
            registry.register_tool(rare_writer, on_demand=True)
        registry.register_tool(self.portfolio_mark_done, for_people=True)

    async def portfolio_feature(self, args: OneFeature) -> FeatureStory:
        """Read one feature whole, with its timeline, its spend and the end of its log."""
        node, item = await self._find(args, settle=False)
        if item:
            return FeatureStory(**dict(await self._show(item)))
        board, progress, log = await self._boards.get(node.board), _Progress(), _Log()
        feature = await board.request("GET", feature_path(node.feature), TeamFeature)
        with suppress(NoSuchRoute):
            progress = await _ask(board, "GET", node, "progress", _Progress)
            log = await _ask(board, "GET", node, "log", _Log)
        return FeatureStory(board=board.name, feature=feature, log=log.text[-LOG_TAIL:], **dict(progress))

    async def portfolio_feature_diff(self, args: DiffArguments) -> Diff:
        """Read all that a feature changes, also after it has merged."""
        node = await self._on_board(args)
        return await _ask(await self._boards.get(node.board), "GET", node, f"diff?offset={args.offset}", Diff)

    async def portfolio_update_feature(self, args: UpdateArguments) -> BoardFeature:
        """Change a feature or held work. What was built from another spec is built again before it merges."""
        node, item = await self._find(args)
        if not (change := args.model_dump(exclude=set(OneFeature.model_fields), exclude_none=True)):
            raise BadInput("Nothing was named to change; give a title, spec, criteria, files or priority.")
        if item:
            return await self._show(await self._links.edit(lambda draft: editing.edit_item(draft, node, change)))
        return await self._act(node, "", change | {"force": True}, method="PATCH")

    async def portfolio_cancel_feature(self, args: WithReason) -> BoardFeature:
        """Cancel a feature that has not merged, or drop held work. Work that waits for it stays held."""
        node, item = await self._find(args)
        if item is None:
            return await self._act(node, "cancel", {"reason": args.reason})
        shown = await self._show(item, "cancelled")
        await self._links.edit(lambda draft: editing.drop_item(draft, node))
        return shown

    async def portfolio_release(self, args: OneFeature) -> BoardFeature:
        """Send held work now, or lift the hold on a feature, whatever it waits for. Its open links become advice."""
        (node, _), known = await self._find(args), await self._boards.all()
        board, graph = find_board(known, node.board), await self._links.read()
        await asyncio.gather(board.sync(), read_blockers(graph, known, [node]))
        await self._links.edit(lambda draft: editing.release(draft, mirrors_of(known), node))
        while item := (await self._links.read()).held.get(node):
            if isinstance(failed := await self._sender.release(item, known), Failed):
                raise PeerError(f"{node} is released, and goes out as soon as it can: {failed.error}")
            if not item.released:
                raise Conflict(f"{node} was given another blocker meanwhile, and waits for that.")
        node = (await self._links.read()).resolve(node)
        await self._holder.tell(node, known)
        if (feature := (await board.fresh_features()).get(node.feature)) and feature.holds:
            await board.hold(node.feature, PmHold(), None)  # Such as one from a PM whose links are lost.
        return await self._act(node, "", method="GET")

    async def portfolio_mark_done(self, args: WithReason) -> BoardFeature:
        """Say that nothing of a feature needs to merge. It releases dependents, and is never reported as a merge."""
        return await self._act(await self._on_board(args), "done", {"reason": args.reason})

    async def portfolio_ready_feature(self, args: OneFeature) -> BoardFeature:
        """Ready a feature in a team's backlog, so that it is built."""
        return await self._act(await self._on_board(args), "ready")

    async def portfolio_block_feature(self, args: WithReason) -> BoardFeature:
        """Stop work on a feature, as before taking it over by hand."""
        return await self._act(await self._on_board(args), "block", {"reason": args.reason})

    async def portfolio_unblock_feature(self, args: OneFeature) -> BoardFeature:
        """Let a blocked feature go on, with fresh fix rounds."""
        return await self._act(await self._on_board(args), "unblock")

    async def portfolio_request_changes(self, args: WithComment) -> BoardFeature:
        """Send an offer back to the coder, with a comment."""
        return await self._act(await self._on_board(args), "request-changes", {"comment": args.comment})

    async def portfolio_retry_feature(self, args: RetryArguments) -> BoardFeature:
        """Build an unfinished feature again. What `fresh` discards is kept in the team's clone."""
        return await self._act(await self._on_board(args), "requeue", {"mode": args.mode, "findings": args.comment})

    async def portfolio_merge_feature(self, args: MergeArguments) -> BoardFeature:
        """Have a team merge an offered feature, if the merged result passes its gate."""
        node = await self._on_board(args)
        if args.commit and not hasattr((await self._act(node, "", method="GET")).feature, "commit"):
            raise Conflict(f"{node.board} would not check the commit; upgrade it, or merge without naming one.")
        return await self._act(
            node, "merge", {"commit": args.commit} if args.commit else None, timeout_s=MERGE_TIMEOUT_S
        )

    async def _find(self, args: OneFeature, *, settle: bool = True) -> tuple[Node, WorkItem | None]:
        """The feature that is meant, or the label with its item, whose board may have left the fleet."""
        known = await self._boards.all()
        try:
            graph = await self._links.read()
        except StorageError:  # A feature can be steered without the links.
            return Node(find_board(known, args.board).name, args.feature_id), None
        node = Node(args.board, args.feature_id)
        node = node if node in graph.held else Node(find_board(known, args.board).name, args.feature_id)
        if settle and node.board in known:
            await self._sender.settle([node], known)
            graph = await self._links.read()
        return graph.resolve(node), graph.held.get(node)

    async def _on_board(self, args: OneFeature) -> Node:
        node, item = await self._find(args)
        if item:
            problem = f"{shorten(str(node), 160)} is held, and is not on its board yet; release, edit or cancel it."
            raise Conflict(problem, code="held")
        return node

    async def _show(self, item: WorkItem, state: str = "held") -> BoardFeature:
        graph, known = await self._links.read(), await self._boards.all()
        await read_blockers(graph, known, [item.node])
        shown = held_work(graph, mirrors_of(known), item).model_dump(mode="json", exclude={"board"})
        return BoardFeature(board=item.board, feature=AnyFeature(id=item.label, board_state=state, **shown))

    async def _act(
        self, node: Node, action: str, body: Any = None, *, method: str = "POST", timeout_s: float = 0
    ) -> BoardFeature:
        board = await self._boards.get(node.board)
        return BoardFeature(
            board=board.name, feature=await _ask(board, method, node, action, TeamFeature, body, timeout_s)
        )


class NoSuchRoute(PeerError):
    code = "no_board"


async def _ask(
    board: BoardClient, method: str, node: Node, action: str, reply: type[M], body: Any = None, timeout_s: float = 0
) -> M:
    try:
        return await board.request(method, feature_path(node.feature, action), reply, body, timeout_s)
    except PeerError as error:
        if error.code != "no_board" or not action:
            raise
        problem = f"{board.name} has no board that offers {action.partition('?')[0]}; upgrade it, or do that there."
        raise NoSuchRoute(problem) from None
