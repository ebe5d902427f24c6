"""What a PM adds to the fleet's and the schedules' pages."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from protoagent.sdk import Concern, Conflict, Context, Host, Model, Page, Pages, Query, page_url, validate

from ...forges.api import Source
from ..boards.client import BoardClient
from ..teams.config import DEFAULT_CODER, delegates_in, section

NO_CODER = "It has no coder, so it builds only what a campaign sends it."


@dataclass(frozen=True)
class Row:
    """How a team that is up stands."""

    tone: str
    word: str
    remarks: list[str]
    paused: bool | None = None
    """None for a team that cannot be paused from here."""


class _BoardSection(Model):
    repo: Any = ""
    coder: Any = ""
    local_gate_cmd: Any = ""
    setup_cmd: Any = ""
    base_branch: Any = ""
    forge: Any = ""
    auto_merge: bool | None = False


class FleetPages:
    def __init__(self, host: Host, current: Callable[[], Awaitable[Mapping[str, BoardClient]]]) -> None:
        self._host = host
        self._current = current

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
        return {"agents": [it.agent for it in known.values()], "rows": {it: row_of(known[it]) for it in known}}

    async def settings(self, query: Query) -> Context:
        members = self._host.fleet.members
        member = await members.get(query.get("name", ""))
        config = await asyncio.to_thread(members.read_config, member.name)
        given = {key: value for key, value in section(config, "project_board").items() if value is not None}
        board = validate(_BoardSection, given, f"The config of {member.name}")
        if member.spawned or not board.repo:
            raise Conflict(f"{member.name} is not the standing team of a repo, so it has no settings here.")
        return {
            "name": member.name,
            "board": board,
            "repo": Source.of(str(board.repo), members.workspace(member.name)).location,
            "coder": board.coder or (DEFAULT_CODER if DEFAULT_CODER in delegates_in(config) else ""),
            "sandbox": section(config, "sandbox").get("kind") or "",
        }

    async def drained(self, _: Query) -> Context:
        return {"preview": await self._host.tools.get("portfolio_autodispose").call({"dry_run": True})}

    async def schedules(self, _: Query) -> Context:
        return {"names": sorted((it.name for it in await self._host.fleet.agents()), key=str.lower)}

    async def concerns(self) -> list[Concern]:
        found = []
        for name, board in (await self._current()).items():
            if board.pulse and board.pulse.unbuildable and not board.error:
                is_standing = board.agent.local and not board.agent.spawned
                detail = f"Nothing builds its ready features, of which it has {board.pulse.unbuildable:,}."
                page = page_url("fleet/team", name=name) if is_standing else page_url("team", board=name)
                found.append(Concern(f"no coder {name}", "No coder", name, detail, page))
        return found


def row_of(board: BoardClient) -> Row:
    if board.error:
        return Row("unreachable", "Unreachable", [board.error])
    if (status := board.pulse) is None:
        return Row("good", "Running", board.warnings)
    remarks = [*board.warnings, *[NO_CODER] * (not status.has_coder)]
    word = "Paused" if status.paused else "No coder" if not status.has_coder else "Warning" if remarks else "Running"
    return Row("good" if word == "Running" else "warn", word, remarks, status.paused)
