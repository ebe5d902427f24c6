"""What a PM adds to the fleet's and the schedules' pages."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from protoagent.sdk import (
    Agent,
    Concern,
    Conflict,
    Context,
    Host,
    Page,
    Pages,
    ProtoagentError,
    Query,
    SandboxKind,
    counted,
    digest,
    listed,
    load_config,
    page_url,
)

from ...forges.api import Source
from ...project_board.api import in_words
from ..boards.client import BoardClient
from ..teams.commands import CommandChecks
from ..teams.config import board_config, coder_in, typed_coder
from ..teams.problems import in_plain_words

NO_CODER = "It has no coder, so it builds only what a campaign sends it."
RECHECK_COMMANDS_S = 10
SANDBOXES = get_args(SandboxKind)
OPEN_LANES = ("in_review", "in_progress", "blocked", "ready", "backlog")


@dataclass(frozen=True)
class TeamRow:
    """How a team that is up stands."""

    tone: str
    word: str
    remarks: list[str]
    paused: bool | None = None
    """None for a team that cannot be paused from here."""


class FleetPages:
    def __init__(self, host: Host, current: Callable[[], Awaitable[Mapping[str, BoardClient]]]) -> None:
        self._host = host
        self._current = current
        self._missing: dict[str, dict[str, str]] = {}
        self._repos: dict[str, str] = {}
        self._checked: tuple[float, Sequence[Agent]] = (0, ())

    def pages(self) -> Pages:
        pages = [
            Page("fleet", "portfolio/fleet.html", self.fleet, "Fleet", 100, extends=True),
            Page("fleet/team", "portfolio/team_settings.html", self.settings, "Fleet"),
            Page("fleet/drained", "portfolio/drained.html", self.drained, "Fleet"),
            Page("schedules", "portfolio/schedules.html", self.schedules, "Schedules", 110, extends=True),
        ]
        return Pages(pages, concerns=self.concerns)

    async def fleet(self, _: Query) -> Context:
        known = await self._current()
        await self._check([it.agent for it in known.values() if it.agent.local])
        return {
            "agents": [it.agent for it in known.values()],
            "rows": {name: row_of(it, will_not_start(self._missing.get(name, {}))) for name, it in known.items()},
            "repos": self._repos,
            "open_work": {name: open_work(it) for name, it in known.items()},
            "in_plain_words": lambda name, problem: in_plain_words(problem, self._host.fleet.members.workspace(name)),
            "sandboxes": SANDBOXES,
        }

    async def settings(self, query: Query) -> Context:
        """Settings are shown as they are in force, with those that the team inherits from the box's config."""
        self._checked = (0, ())  # Whoever comes here may change a command next.
        member = await self._host.fleet.members.get(query.get("name", ""))
        workspace = self._host.fleet.members.workspace(member.name)
        config = await asyncio.to_thread(load_config, workspace)
        board = config.section("project_board", dict[str, Any], {})
        if member.spawned or not board.get("repo"):
            raise Conflict(f"{member.name} is not the standing team of a repo, so it has no settings here.")
        status: Any = await self._host.tools.get("portfolio_status").call({"boards": [member.name]})
        return {
            "status": status,
            "faults": [in_plain_words(status.teams[0].error, workspace), *will_not_start(status.teams[0].missing)],
            "repo": Source.of(str(board["repo"]), workspace).location,
            "coder": typed_coder(coder_in(config)),
            "setup": board.get("setup_cmd") or "",
            "sandbox": config.settings.sandbox.kind,
            "sandboxes": SANDBOXES,
        }

    async def drained(self, _: Query) -> Context:
        return {"preview": await self._host.tools.get("portfolio_autodispose").call({"dry_run": True})}

    async def schedules(self, _: Query) -> Context:
        return {"names": sorted((it.name for it in await self._host.fleet.agents()), key=str.lower)}

    async def concerns(self) -> list[Concern]:
        answering = [it for it in (await self._current()).values() if not it.error]
        warned: dict[str, list[str]] = defaultdict(list)
        for board in answering:
            for text in board.warnings:
                warned[text].append(board.name)
        return [
            *(_no_coder(it, it.today.unbuildable) for it in answering if it.today and it.today.unbuildable),
            *(_warning(text, names) for text, names in warned.items()),
        ]

    async def _check(self, local: Sequence[Agent]) -> None:
        """The page is drawn at every change of any board, which is too often to read each team's config."""
        when, teams = self._checked
        if teams != local or time.monotonic() - when > RECHECK_COMMANDS_S:
            self._repos, self._missing = await asyncio.to_thread(self._read_configs, local)
            self._checked = time.monotonic(), local

    def _read_configs(self, local: Sequence[Agent]) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
        """Each team's repo, and its commands that will not start."""
        checks, repos, missing = CommandChecks(), {}, {}
        for agent in local:
            workspace = self._host.fleet.members.workspace(agent.name)
            with suppress(ProtoagentError):  # The team names the mistake in its config as it starts.
                if repo := board_config(self._host.fleet, agent.name).get("repo"):
                    repos[agent.name] = Source.of(str(repo), workspace).location
                missing[agent.name] = checks.missing(load_config(workspace), workspace)
        return repos, missing


def open_work(board: BoardClient) -> str:
    """What a person is told before a team is removed or torn down."""
    counts = Counter[str](it.board_state for it in board.features.values())
    lanes = ", ".join(f"{counts[lane]:,} {in_words(lane)}" for lane in OPEN_LANES if counts[lane])
    if not board.error:
        return f"It has open work: {lanes}." if lanes else "It has no open work."
    known = f"; when it last was, it had open work: {lanes}" if lanes else ", so it may have open work"
    return f"Its board cannot be read now{known}."


def will_not_start(missing: Mapping[str, str]) -> list[str]:
    return [f"Its {part.replace('setup', 'set-up')} will not start: {why}" for part, why in missing.items()]


def _no_coder(board: BoardClient, ready: int) -> Concern:
    is_standing = board.agent.local and not board.agent.spawned
    page = page_url("fleet/team", name=board.name) if is_standing else page_url("team", board=board.name)
    detail = f"Nothing builds its {counted(ready, 'ready feature')}."
    return Concern(f"no coder {board.name}", "No coder", board.name, detail, page)


def _warning(text: str, boards: list[str]) -> Concern:
    page = page_url("team", board=boards[0]) if len(boards) == 1 else page_url("fleet")
    return Concern(f"warning {digest(text)}", "Warning", listed(boards, 5), text, page)


def row_of(board: BoardClient, faults: Sequence[str]) -> TeamRow:
    if board.is_connecting:
        return TeamRow("busy", "Starting" if board.agent.local else "Connecting", [])
    if board.error:
        return TeamRow("unreachable", "Unreachable", [board.error])
    status, remarks = board.today, [*faults, *board.warnings]
    if status and not status.has_coder:
        return TeamRow("warn", "Paused" if status.paused else "No coder", [*remarks, NO_CODER], status.paused)
    if status and status.paused:
        return TeamRow("warn", "Paused", remarks, paused=True)
    tone, word = ("warn", "Warning") if remarks else ("good", "Running")
    return TeamRow(tone, word, remarks, status.paused if status else None)
