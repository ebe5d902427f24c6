"""Keeping each campaign's items moving. It stores what the boards show, and starts the one thing that each item needs.

Every such chore is safe to repeat, so after a crash the same comparison simply finds it undone.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from protoagent.sdk import (
    BadInput,
    Host,
    Model,
    StorageError,
    Wakeup,
    backoff,
    cancel_all,
    digest,
    explained,
    listen,
    utc_now,
)

from ....project_board.api import UNCONFIRMED, PmHold
from ...boards.client import BoardClient, feature_path
from ...boards.directory import Boards, mirrors_of
from ...boards.following import Following
from ...work.editing import forget
from ...work.graph import Graph
from ...work.link_store import LinkStore
from ...work.records import Node
from ..records import ENDED, UNDER_WAY, Campaign, Item, Run, Wait
from ..rules import Sequence, is_unwanted, why_held, why_to_pause
from ..status import status_of
from ..store import CampaignStore
from ..teams import CampaignTeams
from . import waiting
from .first_command import FIRST_COMMAND
from .observing import brief_of, news, stamp_of
from .reading import Reader
from .sending import Sender

log = logging.getLogger(__name__)

LONGEST_RETRY_S = 30
REREAD_S = 15
TRIES_BEFORE_REST = 6
ARCHIVES_AT_ONCE = 4
REST_PER_PASS, SHORTEST_REST_S, LONGEST_REST_S = 10, 0.05, 1

Fields = Mapping[str, object]
Chore = Callable[[], Awaitable[Fields | None]]
"""It gives what to store of its item's run, or None if it must be tried again."""
Key = tuple[str, str]


@dataclass
class _Retry:
    tries: int
    at: float


class Engine:
    def __init__(
        self, host: Host, store: CampaignStore, boards: Boards, links: LinkStore, teams: CampaignTeams, sender: Sender
    ) -> None:
        self._host = host
        self._store = store
        self._boards = boards
        self._links = links
        self._teams = teams
        self._sender = sender
        self._reader = Reader(store, teams)
        self._running: dict[Key, asyncio.Task[bool]] = {}
        self._retries: dict[Key, _Retry] = {}
        self._read_at: dict[Key, float] = {}
        self._archiving = asyncio.Semaphore(ARCHIVES_AT_ONCE)
        self._problems: dict[str, str] = {}

    async def run(self) -> None:
        if command_given := FIRST_COMMAND.get():
            await command_given.wait()
        following = Following()
        with listen(self._store.changed, self._boards.changed, self._links.changed, self._host.fleet.changed) as wakeup:
            try:
                while True:
                    campaigns, known = await self._campaigns(), await self._boards.all()
                    began = time.thread_time()
                    for campaign in campaigns:
                        await self._advance(campaign.name, campaigns, wakeup)
                    cost_s = time.thread_time() - began
                    if not self._boards.settings.follow:
                        await following.only(known[it] for it in _boards_in_use(campaigns) if it in known)
                    times = [it.at for key, it in self._retries.items() if key not in self._running]
                    times += [at + REREAD_S for key, at in self._read_at.items() if key not in self._running]
                    # A pass reads every item, so in a large campaign many changes share one.
                    await asyncio.sleep(min(max(cost_s * REST_PER_PASS, SHORTEST_REST_S), LONGEST_REST_S))
                    await wakeup.wait(max(min(times) - time.monotonic(), 0.05) if times else None)
            finally:
                await cancel_all(self._running.values())
                await following.only([])

    async def _campaigns(self) -> list[Campaign]:
        found = []
        for name in self._store.names():
            try:
                found.append(await self._store.get(name))
            except StorageError as error:
                if self._problems.get(name) != error.detail:
                    log.error("%s", error.detail)
                self._problems[name] = error.detail
        return found

    async def _advance(self, name: str, campaigns: list[Campaign], wakeup: Wakeup) -> None:
        graph, known = await self._links.read(), await self._boards.all()
        if self._catch_up(await self._store.get(name), graph, known, write=False):
            async with self._store.edit(name) as stored:
                self._catch_up(stored, graph, known, write=True)
        campaign = await self._store.get(name)
        wanted = waiting.wanted_links(Sequence(campaign))
        is_stored = all(it.key in campaign.waits for it in wanted)
        if is_stored and {(it.waiter, it.blocker) for it in wanted} != waiting.links_of(campaign, graph).keys():
            await self._links.edit(partial(waiting.set_links, campaign=campaign, wanted=wanted))

        campaign, now, edits = await self._store.get(name), time.monotonic(), self._store.edits
        chores = dict(self._chores(campaign, campaigns, graph, known))
        for key in [it for it in self._retries if it[0] == name and it[1] not in chores]:
            del self._retries[key]
        for subject, chore in chores.items():
            retry = self._retries.get(key := (name, subject))
            if key not in self._running and (retry is None or retry.at <= now):
                self._running[key] = asyncio.create_task(self._do(campaign, subject, chore), name=f"campaign {name}")
                self._running[key].add_done_callback(partial(self._ended, key, wakeup))
        busy = any(self._retries.get((name, it), _Retry(0, 0)).tries < TRIES_BEFORE_REST for it in chores)
        waits = any(not campaign.waits.get(it.key, Wait()).needs_person for it in wanted) and not campaign.paused
        moving = any(_moves(campaign, it, graph, known) for it in campaign.items.values())
        resting = not (busy or waits or moving or self._catch_up(campaign, graph, known, write=False))
        if campaign.resting != resting:
            await self._note_rest(name, edits, resting=resting)

    def _catch_up(self, campaign: Campaign, graph: Graph, known: Mapping[str, BoardClient], *, write: bool) -> bool:
        """Whether the record is behind. With `write`, it is brought up to date."""
        mirrors = mirrors_of(known)
        found = [(it, fields) for it, fields in news(campaign, graph, mirrors) if self._is_idle(campaign, it, fields)]
        for item, fields in found if write else ():
            _set(item.current, fields)
        merged = (it for it in campaign.items.values() if it.run.state == "merged" and it.undo is None)
        to_undo = (
            [it for it in merged if (campaign.name, it.key) not in self._running] if campaign.goal == "revert" else []
        )
        waits = waiting.waits_now(campaign, waiting.wanted_links(Sequence(campaign)), graph, mirrors)
        pause = "" if campaign.paused else why_to_pause(campaign)
        behind = bool(found or to_undo or pause or waits != campaign.waits)
        if write:
            for item in to_undo:
                item.undo = Run(number=item.undos)
            campaign.waits, campaign.paused = waits, campaign.paused or pause
        return behind

    def _is_idle(self, campaign: Campaign, item: Item, fields: Fields) -> bool:
        """An item whose team is being found, or told of a recipe, is not judged by what was there before."""
        run = item.current
        return (
            (campaign.name, item.key) not in self._running or bool(run.feature and not run.redo) or "feature" in fields
        )

    def _chores(
        self, campaign: Campaign, campaigns: list[Campaign], graph: Graph, known: Mapping[str, BoardClient]
    ) -> Iterator[tuple[str, Chore]]:
        room = 2 * self._boards.settings.max_coders
        starting = {it.key for it in Sequence(campaign).may_start(room)}
        for key, item in campaign.items.items():
            if chore := self._chore_of(campaign, item, key in starting, graph, known):
                yield key, chore
        if campaign.teams:
            needed = {repo for it in campaigns for repo in _repos_in_use(campaign if it.name == campaign.name else it)}
            needed |= {it.repo for it in campaign.items.values() if (campaign.name, it.key) in self._running}
            for repo in campaign.teams.keys() - needed:
                yield f"team {repo}", partial(self._archive, campaign, repo)

    def _chore_of(
        self, campaign: Campaign, item: Item, starts: bool, graph: Graph, known: Mapping[str, BoardClient]
    ) -> Chore | None:
        run, step, key = item.current, campaign.steps[item.step], (campaign.name, item.key)
        label, board = Node(run.board, campaign.label_of(item)) if run.board else None, known.get(run.board)
        brief = board.features.get(run.feature) if board and not board.error else None
        if run.state != "offered" or not step.verify:
            self._read_at.pop(key, None)
        if label is None:
            return partial(self._sender.find_team, campaign, item) if starts or run.state == "building" else None
        if run.state not in ENDED and is_unwanted(campaign, item):
            return partial(self._cancel, campaign, run, label, known)
        if not run.feature:
            return None if run.state in ENDED else partial(self._sender.send, campaign, item)
        if run.redo and starts:
            return partial(self._sender.tell_recipe, campaign, item, redo=True)
        if board and brief:
            reason = "" if brief.finished else why_held(campaign, item)
            if bool(reason) != (campaign.hold_id in brief.holds) and not brief.finished:
                return partial(self._hold, board, run, PmHold(id=campaign.hold_id, reason=reason))
            if not (brief.finished or run.redo) and (run.recipe != step.recipe or brief.reason == UNCONFIRMED):
                return partial(self._sender.tell_recipe, campaign, item, redo=False)
            is_old = key in self._read_at and self._read_at[key] + REREAD_S <= time.monotonic()
            if not run.redo and (run.read_at != stamp_of(brief) or is_old):
                return partial(self._read, campaign, item, board)
            if run.state == "offered" and step.verify:
                self._read_at.setdefault(key, time.monotonic())
        if run.state in ENDED and label in graph.items:
            return partial(self._forget, label)
        return None

    async def _do(self, campaign: Campaign, subject: str, chore: Chore) -> bool:
        """What the chore found is stored only if its item has the run that it began with."""
        item, name = campaign.items.get(subject), campaign.name
        began = (campaign.label_of(item), campaign.steps[item.step].work) if item else None
        try:
            if item and item.current.state == "waiting" and not item.current.board:
                await self._store_fields(name, subject, began, {"state": "building"})
            fields = await chore()
            mended = {"trouble": ""} if item and item.current.trouble else {}
            await self._store_fields(name, subject, began, {**mended, **(fields or {})})
        except Exception as failure:  # noqa: BLE001 - `explained` logs a bug
            problem = explained(failure, f"The campaign {name}").detail
            if self._problems.get(subject) != problem:
                log.warning("%s of the campaign %s is held up: %s", subject, name, problem)
                with suppress(StorageError):
                    await self._store_fields(name, subject, began, {"trouble": problem})
            self._problems[subject] = problem
            return False
        self._problems.pop(subject, None)
        return fields is not None

    async def _store_fields(self, name: str, key: str, began: tuple[str, str] | None, fields: Fields) -> None:
        if began and fields:
            async with self._store.edit(name) as stored:
                if stored.label_of(item := stored.items[key]) == began[0]:
                    is_newer = stored.steps[item.step].work != began[1]
                    _set(item.current, {k: it for k, it in fields.items() if not (is_newer and k == "redo")})

    def _ended(self, key: Key, wakeup: Wakeup, task: asyncio.Task[bool]) -> None:
        del self._running[key]
        tries = self._retries.pop(key, _Retry(0, 0)).tries + 1
        if not task.cancelled() and not task.result():
            self._retries[key] = _Retry(tries, time.monotonic() + backoff(tries, 0.25, LONGEST_RETRY_S))
        wakeup.set()

    async def _read(self, campaign: Campaign, item: Item, board: BoardClient) -> Fields:
        self._read_at.pop((campaign.name, item.key), None)
        brief = board.features.get(item.current.feature)
        return await self._reader.read(campaign, item, board, brief) if brief else {}

    async def _hold(self, board: BoardClient, run: Run, hold: PmHold) -> Fields | None:
        with suppress(BadInput):  # It has just merged.
            await board.hold(run.feature, hold, None)
            return {}
        return None

    async def _cancel(
        self, campaign: Campaign, run: Run, label: Node, known: Mapping[str, BoardClient]
    ) -> Fields | None:
        if not run.feature:
            return {"state": "cancelled", "redo": False} if await self._sender.withdraw(label, known) else None
        board = await self._boards.get(run.board)
        try:
            await board.request(
                "POST", feature_path(run.feature, "cancel"), Model, {"reason": f"by the campaign {campaign.name}"}
            )
        finally:
            await board.sync()
        where = (
            self._host.fleet.members.workspace(board.name)
            if board.agent.local
            else f"the instance root of {board.name}"
        )
        return {"state": "cancelled", "redo": False, "reason": _kept_in(run, str(where))}

    async def _forget(self, label: Node) -> Fields:
        await self._links.edit(partial(forget, node=label))
        return {}

    async def _archive(self, campaign: Campaign, repo: str) -> Fields | None:
        team = campaign.teams[repo]
        async with self._archiving:
            archive = await self._teams.archive(team)
        if archive is None:
            return None
        async with self._store.edit(campaign.name) as stored:
            stored.teams.pop(repo, None)
            for run in (it.current for it in stored.items.values() if it.repo == repo):
                if archive and run.state == "cancelled" and run.feature and run.board == team:
                    run.reason = _kept_in(run, f"{archive}/workspace")
        return {}

    async def _note_rest(self, name: str, edits: int, *, resting: bool) -> None:
        """An edit since it was looked at may have given it more to do."""
        async with self._store.edit(name) as stored:
            stored.resting = resting and self._store.edits == edits + 1
        if stored.resting:
            status = status_of(stored)
            counts = ", ".join(f"{count} {state}" for state, count in status.counts.items())
            subject = "The revert of" if status.reverting and status.state != "reverted" else "The campaign"
            text = " ".join([f"{subject} {status.name} is {status.state}: {counts}.", *status.reasons])
            await self._host.activity.publish("campaign", text, key=digest(text, stored.started.isoformat()))


def _set(run: Run, fields: Fields) -> None:
    if fields.get("state", run.state) != run.state:
        run.changed_at, run.merge_error = utc_now(), ""
    if fields.get("commit") not in (None, "", run.commit):
        run.merge_error = ""
    for name, value in fields.items():
        setattr(run, name, value)


def _kept_in(run: Run, root: str) -> str:
    return f"Any commits are kept under refs/kept/{run.feature}/ in {root}/boards/*/clone.git."


def _moves(campaign: Campaign, item: Item, graph: Graph, known: Mapping[str, BoardClient]) -> bool:
    """Whether its team is at work on it, or will merge it unasked."""
    run = item.current
    if run.state not in UNDER_WAY or not run.feature:
        return False
    if campaign.paused:
        brief = brief_of(run, graph, mirrors_of({run.board: known[run.board]} if run.board in known else {}))
        return brief is not None and brief.board_state == "in_progress"
    return run.state == "building" or not run.needs_person


def _boards_in_use(campaigns: list[Campaign]) -> set[str]:
    return {
        it.current.board for campaign in campaigns for it in campaign.items.values() if it.current.state not in ENDED
    }


def _repos_in_use(campaign: Campaign) -> set[str]:
    """Those with an item to come, and those whose gates or tags such an item will need."""
    unfinished = [
        it for it in campaign.items.values() if it.current.state not in ENDED or _is_to_be_undone(campaign, it)
    ]
    steps = [campaign.steps[it] for it in {item.step for item in unfinished}]
    tagged = {need.step for step in steps for need in step.needs if need.tag}
    repos = {it.repo for it in unfinished} | {repo for step in steps for repo in step.verify}
    return repos | {it.repo for it in campaign.items.values() if it.step in tagged}


def _is_to_be_undone(campaign: Campaign, item: Item) -> bool:
    return campaign.goal == "revert" and item.run.state == "merged" and item.undo is None
