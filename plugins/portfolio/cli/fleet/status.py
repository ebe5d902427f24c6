"""The `status` command."""

import asyncio
import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from protoagent.sdk import (
    Client,
    Conflict,
    JsonOption,
    TokenOption,
    UrlOption,
    instance_root,
    print_json,
    print_table,
    say,
)

from ..reports import LANES
from .introduction import MOST_ROWS, print_troubles
from .running_pm import client_for, settled_pm

ANSWER_TIMEOUT_S = 60


def status(
    every_team: Annotated[bool, typer.Option("--all", help="List the idle teams of a large fleet too.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """It exits with status 1 unless the PM is running."""
    root = instance_root()
    if url or os.environ.get("PROTOAGENT_URL"):
        result = _from_pm(Client(url, token))
    else:
        result = _from_pm(client_for(root, token)) if settled_pm(root) else asyncio.run(_without_pm(root))
    if as_json:
        print_json(result)
    elif result["pm"] or result["team_host"] or "warnings" in result:
        _print_status(result, every_team=every_team)
    if result["team_host"] and not result["pm"]:
        raise Conflict(
            "The PM is not running, so the teams go on building but no held work is released; "
            "`protoagent up` resumes it, and `protoagent stop` stops the teams."
        )
    if not result["pm"]:
        mend = "`protoagent up` resumes it" if result["teams"] else "`protoagent up REPO...` starts one"
        raise Conflict(f"No fleet is running for {root}; {mend}.")


def _from_pm(pm: Client) -> Any:
    pm.http.timeout = ANSWER_TIMEOUT_S
    return pm.call("portfolio_status")


async def _without_pm(root: Path) -> Any:
    # Only this case pays for loading an HTTP client that can ask many teams at once.
    from protoagent.sdk import Fleet, Peers

    from ...settings import PortfolioSettings
    from ...teams.status import StatusReader

    fleet, peers = Fleet(root), Peers()
    try:
        reader = StatusReader(fleet, peers, PortfolioSettings().read_timeout_s)
        return (await reader.read([it for it in await fleet.agents() if it.local])).model_dump()
    finally:
        await peers.close()


def _print_status(result: Any, *, every_team: bool) -> None:
    pm, host, coders, teams = result["pm"], result["team_host"], result["coders"], result["teams"]
    say(f"PM         {'pid {pid}, at {url}'.format(**pm) if pm else 'not running'}")
    say(f"Team host  {'pid {pid}'.format(**host) if host else 'no answer' if 'warnings' in result else 'not running'}")
    states = Counter(it["state"] for it in teams)
    say(f"Teams      {', '.join(f'{count:,} {state}' for state, count in states.items()) or 'none'}")
    if coders:
        of = f" of {coders['max']}" if coders["max"] else ""
        say(f"Coders     {coders['in_use']}{of} at work, {coders['waiting']} waiting for a slot")
    if result["today"]:
        say(f"Today      {', '.join(_spent(unit, **it) for unit, it in result['today'].items())} (since 00:00 UTC)")
    shown = teams if every_team or len(teams) <= MOST_ROWS else [it for it in teams if not _is_idle(it)]
    if shown:
        say()
        rows = [(it["team"], it["state"], *_counts(it), it["repo"] or it["url"]) for it in shown]
        print_table(["team", "state", *LANES, "repo"], rows)
    if len(shown) < len(teams):
        say(f"{len(teams) - len(shown):,} teams are running with no work ready; --all lists them too.")
    print_troubles(result)


def _spent(unit: str, used: float, budget: float | None) -> str:
    figures = [it for it in (used, budget) if it is not None]
    if unit == "usd":
        return " of ".join(f"${it:,.2f}" for it in figures)
    return " of ".join(f"{it:,.0f}" for it in figures) + f" {unit}"


def _counts(team: Any) -> list[object]:
    return ["-" if "error" in team else team["counts"].get(lane, 0) for lane in LANES]


def _is_idle(team: Any) -> bool:
    return team["state"] == "running" and not team["counts"].keys() - {"backlog", "done", "cancelled"}
