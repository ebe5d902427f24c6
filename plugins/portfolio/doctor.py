"""This plugin's part of `protoagent doctor`."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from protoagent.sdk import Client, Examination, Finding, JsonFile

from .settings import PortfolioSettings
from .teams.on_demand.records import FILE, TeamList
from .teams.on_demand.templates import fill, read_template
from .work.link_store import LinkList


async def checks(subject: Examination) -> AsyncIterator[Finding]:
    settings = subject.config.section("portfolio", PortfolioSettings, {})
    yield (state := await Finding.of("portfolio files", _state(subject.root)))
    if settings.team_template:
        path = subject.config.path(("portfolio", "team_template"), settings.team_template)
        yield await Finding.of("team template", _template(path))
    if subject.daemon:
        for finding in _boards(subject.daemon):
            yield finding
        for finding in _teams(subject.daemon, subject.root) if state.status == "ok" else ():
            yield finding


async def _state(root: Path) -> str:
    links = await JsonFile(root / "portfolio_links.json", LinkList).read()
    teams = await JsonFile(root / FILE, TeamList).read()
    return f"links: {len(links.links)}, spawned teams: {len(teams.teams)}"


async def _template(path: Path) -> str:
    fill(read_template(path), dict.fromkeys(("REPO", "TEAM_NAME", "GATE"), ""))
    return str(path)


def _boards(daemon: Client) -> Iterator[Finding]:
    for it in daemon.call("portfolio_boards")["boards"]:
        yield Finding(f"board {it['board']}", "ok" if it["reachable"] else "failed", it.get("error") or it["url"])


def _teams(daemon: Client, root: Path) -> Iterator[Finding]:
    for it in daemon.call("portfolio_teams")["teams"]:
        name = it["team"]
        if it["running"]:
            yield Finding(f"team {name}", "ok", f"It runs as pid {it['pid']}.")
        else:
            log_file = root / "members" / name / "daemon.log"
            mend = f"read {log_file}, or archive it with `protoagent teams teardown {name} --force`"
            yield Finding(f"team {name}", "failed", f"It is not running; {mend}.")
