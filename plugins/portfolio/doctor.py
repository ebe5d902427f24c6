"""This plugin's part of `protoagent doctor`."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from protoagent.sdk import Client, Examination, Finding, JsonFile

from .settings import PortfolioSettings
from .teams.on_demand.records import FILE, TeamList
from .teams.on_demand.templates import fill, read_template
from .work.files import LinkFiles


async def checks(subject: Examination) -> AsyncIterator[Finding]:
    settings = subject.config.section("portfolio", PortfolioSettings, {})
    yield await Finding.of("portfolio files", _state(subject.root))
    if settings.team_template:
        path = subject.config.path(("portfolio", "team_template"), settings.team_template)
        yield await Finding.of("team template", _template(path))
    if subject.daemon:
        for finding in _boards(subject.daemon):
            yield finding
        for finding in _teams(subject.daemon, subject.root):
            yield finding


async def _state(root: Path) -> str:
    links = await asyncio.to_thread(LinkFiles(root, "").load)
    teams = await JsonFile(root / FILE, TeamList).read()
    return f"links: {len(links.links)}, spawned teams: {len(teams.teams)}"


async def _template(path: Path) -> str:
    fill(read_template(path), dict.fromkeys(("REPO", "TEAM_NAME", "GATE"), ""))
    return str(path)


def _boards(daemon: Client) -> Iterator[Finding]:
    for it in daemon.call("portfolio_boards")["boards"]:
        yield Finding(f"board {it['board']}", "ok" if it["reachable"] else "failed", it.get("error") or it["url"])


def _teams(daemon: Client, root: Path) -> Iterator[Finding]:
    status = daemon.call("portfolio_status")
    for it in (it for it in status["teams"] if it["kind"] != "remote"):
        name = it["team"]
        if it["state"] != "down":
            yield Finding(f"team {name}", "ok", f"It runs at {it['url']}.")
            continue
        mend = f"Its log is {root / 'members' / name / 'daemon.log'}"
        if it["kind"] == "on_demand":
            mend += f", and tearing it down by force archives it (`protoagent teams teardown {name} --force`)"
        yield Finding(f"team {name}", "failed", f"{it['error']} {mend}.")
