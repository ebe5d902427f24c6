"""The fleet at a glance. The local teams are asked directly, so this works while their PM is dead too."""

import asyncio
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from protoagent.sdk import (
    Agent,
    Fleet,
    Host,
    HostStatus,
    Model,
    Peer,
    PeerError,
    Peers,
    ProtoagentError,
    Sandbox,
    Shared,
    load_config,
    omitted_if_empty,
    open_sandbox,
    running_daemon,
)

from ...project_board.api import ROUTES
from ..boards.client import BoardClient
from ..boards.directory import Boards
from ..boards.tools import SomeBoards
from .commands import CommandChecks
from .config import coder_in

TEAMS_AT_ONCE = 32  # They share a process, so asking more at once only spends each one's timeout on waiting.


class TeamStatus(Model):
    team: str
    kind: Literal["standing", "on_demand", "remote"]
    state: Literal["running", "paused", "down"] = "down"
    url: str = ""
    counts: dict[str, int] = {}
    repo: str = ""
    forge: str = ""
    base: str = ""
    gate: str = ""
    auto_merge: bool = False
    has_coder: bool = False
    sandbox: str = omitted_if_empty(default="")
    """The kind that confines its jobs, or `none` if no job can start. A team that runs no job has neither."""
    missing: dict[str, str] = omitted_if_empty(default_factory=dict)
    """For its coder, setup or gate, why that will not start."""
    warnings: list[str] = omitted_if_empty(default_factory=list)
    error: str = omitted_if_empty(default="")


class Process(Model):
    pid: int
    url: str = omitted_if_empty(default="")


class Coders(Model):
    in_use: int
    waiting: int
    max: int | None


class Used(Model):
    used: int | float
    budget: int | float | None


class FleetStatus(Model):
    pm: Process | None
    team_host: Process | None = None
    coders: Coders | None = None
    today: dict[Literal["runs", "tokens", "usd"], Used] = {}
    teams: list[TeamStatus]
    sandboxes: dict[str, str] = omitted_if_empty(default_factory=dict)
    """What each kind that is in force stops."""
    warnings: list[str] = omitted_if_empty(default_factory=list)


class _BoardStatus(Model):
    repo: str
    forge: str
    base_branch: str
    paused: bool
    warnings: list[str]


class _Merging(Model):
    auto_merge: bool | None = None


class _Summary(Model):
    counts: dict[str, int]


class StatusTool:
    def __init__(self, host: Host, boards: Boards, timeout_s: float) -> None:
        self._host = host
        self._boards = boards
        self._reader = StatusReader(host.fleet, host.peers, timeout_s)

    async def portfolio_status(self, args: SomeBoards) -> FleetStatus:
        """Show each team's state, repo and lane counts, the coder slots in use, and today's spend and budget."""
        boards = await self._boards.pick(args.boards)
        status, remotes = await asyncio.gather(
            self._reader.read([it.agent for it in boards if it.agent.local]),
            asyncio.gather(*(_remote(it) for it in boards if not it.agent.local)),
        )
        status.pm = Process(pid=os.getpid(), url=self._host.url)
        status.teams += remotes
        return status


class StatusReader:
    def __init__(self, fleet: Fleet, peers: Peers, timeout_s: float) -> None:
        self._members = fleet.members
        self._peers = peers
        self._timeout_s = timeout_s
        self._places = asyncio.Semaphore(TEAMS_AT_ONCE)
        self._shared = Shared()

    async def read(self, local: Sequence[Agent]) -> FleetStatus:
        checks = CommandChecks()
        configured = await asyncio.to_thread(lambda: [self._configured(it, checks) for it in local])
        status = FleetStatus(pm=None, teams=(teams := [team for team, _ in configured]))
        for team, sandbox in configured:
            if sandbox:
                await _add_sandbox(status, team, sandbox)
        try:
            async with asyncio.timeout(self._timeout_s):
                host = await self._members.host_status()
        except TimeoutError:
            status.warnings = [f"The team host did not answer within {self._timeout_s:g} s; it may be suspended."]
            for team in teams:
                team.error = "Its team host does not answer."
            return status
        await asyncio.gather(*map(self._ask, local, teams))
        if host:
            _add_host(status, host)
        return status

    def _configured(self, agent: Agent, checks: CommandChecks) -> tuple[TeamStatus, Sandbox | None]:
        workspace, sandbox = self._members.workspace(agent.name), None
        team = TeamStatus(team=agent.name, kind="on_demand" if agent.spawned else "standing")
        team.url = address.url if (address := running_daemon(workspace)) else ""
        with suppress(ProtoagentError):  # The team reads the same files as it starts, and then names the mistake.
            config = load_config(workspace)
            board = config.section("project_board", dict[str, Any], {})
            team.has_coder = bool(board.get("coder") or coder_in(config))
            team.repo, team.gate = str(board.get("repo") or ""), str(board.get("local_gate_cmd") or "")
            team.auto_merge = bool(config.section("project_board", _Merging, {}).auto_merge)
            team.missing = checks.missing(config, workspace)
            if team.has_coder or team.gate:
                sandbox = open_sandbox(workspace, config, self._shared)
        return team, sandbox

    async def _ask(self, agent: Agent, team: TeamStatus) -> None:
        if not team.url:
            team.error = "It is not running."
            return
        peer = Peer(agent.name, team.url, agent.token)
        try:
            async with self._places:
                said = await self._peers.request(
                    peer, "GET", f"{ROUTES}/status", _BoardStatus, timeout_s=self._timeout_s
                )
                team.repo, team.forge, team.base = said.repo or team.repo, said.forge, said.base_branch
                team.state = "paused" if said.paused else "running"
                team.warnings += said.warnings
                if team.repo and not said.forge:
                    team.warnings.append(
                        "git cannot work in its repo, so it is only a board (`protoagent doctor` says why)."
                    )
                board = await self._peers.request(peer, "GET", f"{ROUTES}/summary", _Summary, timeout_s=self._timeout_s)
                team.counts = {lane: count for lane, count in board.counts.items() if count}
        except PeerError as error:
            team.error = error.detail


async def _add_sandbox(status: FleetStatus, team: TeamStatus, sandbox: Sandbox) -> None:
    found = await sandbox.status()
    team.sandbox = found.kind or "none"
    if found.kind:
        status.sandboxes[found.kind] = found.detail
    else:
        team.warnings.append(found.detail)


def _add_host(status: FleetStatus, host: HostStatus) -> None:
    spent, limits = host.spent_today, host.limits
    status.team_host = Process(pid=host.pid)
    status.coders = Coders(in_use=host.coders.in_use, waiting=host.coders.waiting, max=host.coders.size)
    status.today = {
        "runs": Used(used=spent.runs, budget=limits.runs_per_day),
        "tokens": Used(used=spent.tokens, budget=limits.tokens_per_day),
        "usd": Used(used=spent.usd, budget=limits.usd_per_day),
    }
    status.warnings = [host.objection] if host.objection else []
    for team in status.teams:
        if team.state == "down":
            team.error = host.problems.get(team.team, team.error)


async def _remote(board: BoardClient) -> TeamStatus:
    board.wants_today = True
    await board.sync()
    team = TeamStatus(team=board.name, kind="remote", url=board.agent.url, error=board.error)
    if not board.error:
        team.state, team.warnings = "paused" if board.today and board.today.paused else "running", board.warnings
        team.counts = dict(Counter(it.board_state for it in board.features.values()))
    return team
