"""`portfolio_watch`, and what a job does for a diff and for an autodispatch."""

from itertools import chain, count
from typing import Any

from pydantic import Field

from protoagent.sdk import (
    BadInput,
    Host,
    JobRequest,
    JobRow,
    Model,
    Registry,
    Routine,
    Topics,
    digest,
    omitted_if_empty,
)

from ..boards.directory import Boards, sync_all
from ..boards.tools import SomeBoards
from ..work.autodispatch import Autodispatcher
from ..work.tools import AutodispatchArguments
from .baselines import Baselines
from .feed import KINDS, BoardFeed

PROMPT = "Run portfolio_diff and report any board changes; if none, do nothing."


class WatchArguments(SomeBoards):
    interval_min: int = Field(15, ge=1, le=527_040)
    schedule: bool = Field(False, description="Install the job too.")


class WatchCall(Model):
    prompt: str = PROMPT
    when: str
    tool: str = "portfolio_diff"
    arguments: dict[str, Any]


class Watching(Model):
    baselined: list[str]
    schedule_task: WatchCall
    job: JobRow | None = omitted_if_empty(default=None)
    errors: dict[str, str] = omitted_if_empty(default_factory=dict)


class Watch:
    def __init__(
        self, host: Host, boards: Boards, baselines: Baselines, feed: BoardFeed, autodispatcher: Autodispatcher
    ) -> None:
        self._host = host
        self._boards = boards
        self._baselines = baselines
        self._feed = feed
        self._autodispatcher = autodispatcher

    def register(self, registry: Registry) -> None:
        registry.register_tool(self.portfolio_watch)
        registry.register_routine(
            Routine(
                "portfolio_diff",
                self._diff,
                self._diff_topics,
                only_looks=True,
                title="Watch the boards",
                also_for=["portfolio_watch"],
            )
        )
        registry.register_routine(
            Routine(
                "portfolio_autodispatch",
                self._autodispatch,
                self._autodispatch_topics,
                title="Send held work that is due",
            )
        )

    async def portfolio_watch(self, args: WatchArguments) -> Watching:
        """Baseline the boards, and give the schedule_task call that reports their changes."""
        boards = await self._boards.pick(args.boards)
        names = sorted(board.name for board in boards) if args.boards else []
        call = WatchCall(when=every(args.interval_min), arguments={"boards": names} if names else {})
        started = await self._baselines.start(boards, "default")
        watching = Watching(baselined=started.baselined, errors=started.errors, schedule_task=call)
        if args.schedule:
            request = JobRequest(**dict(call), job_id=await self._job_id(names))
            watching.job = (await self._host.scheduler.add(request, retime=True)).job
        else:
            await self._feed.start(boards)
        return watching

    async def _job_id(self, names: list[str]) -> str:
        """A job keeps its id when one of its boards is renamed, so it is looked for by its boards."""
        if not names:
            return "watch"
        watches = {it.id: it.arguments for it in await self._host.scheduler.jobs() if it.id.startswith("watch-")}
        same = (job_id for job_id, arguments in watches.items() if arguments == {"boards": names})
        unused = (job_id for n in count() if (job_id := f"watch-{digest(*names, str(n))[:8]}") not in watches)
        return next(chain(same, unused))

    async def _diff(self, args: SomeBoards) -> None:
        boards = await self._boards.pick(args.boards)
        await sync_all(boards)
        await self._feed.report(boards)

    async def _diff_topics(self, args: SomeBoards) -> Topics:
        return Topics(KINDS, [board.name for board in await self._boards.pick(args.boards)] if args.boards else ())

    async def _autodispatch(self, _: AutodispatchArguments) -> None:
        await self._autodispatcher.run()

    async def _autodispatch_topics(self, args: AutodispatchArguments) -> Topics:
        if args.dry_run:
            raise BadInput("A dry run cannot be scheduled; schedule the plan (portfolio_plan) to hear what is ready.")
        return Topics(("released", "still_held"))


def every(minutes: int) -> str:
    """Crontab where it gives exactly this interval: `*/45` would fire at :00 and :45."""
    hours, rest = divmod(minutes, 60)
    if not hours and 60 % minutes == 0:
        return f"*/{minutes} * * * *"
    if not rest and 24 % hours == 0:
        return {1: "0 * * * *", 24: "0 0 * * *"}.get(hours, f"0 */{hours} * * *")
    return f"every {minutes}m"
