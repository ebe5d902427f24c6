import asyncio
import re
from collections.abc import Collection, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated

import typer

from protoagent.sdk import (
    BadInput,
    Host,
    ProtoagentError,
    instance_root,
    listed,
    load_config,
    open_host,
    print_table,
    say,
    serving,
    until_stopped,
)

from ...delegates.api import installed_presets
from ..teams.standing import TeamOptions, board_config, check_repo, name_teams, set_up_team, why_not_found

_CODER = "claude, codex, gemini, opencode, or a command to run in each feature's worktree with the brief on stdin."
_PER_TEAM = "TEAM=... sets it for one team, and the option may be repeated."


def up(
    repos: Annotated[list[Path], typer.Argument(metavar="REPO...", help="The top folders of git repositories.")],
    port: Annotated[int | None, typer.Option(help="The PM's port (7870). Teams pick free ones.")] = None,
    coder: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME_OR_COMMAND", help=f"{_CODER} {_PER_TEAM}"),
    ] = None,
    gate: Annotated[
        list[str] | None, typer.Option(metavar="COMMAND", help=f"Must pass before a branch is offered. {_PER_TEAM}")
    ] = None,
    auto_merge: Annotated[bool | None, typer.Option(help="Merge each offer once the merged result passes.")] = None,
) -> None:
    """Each team is named after its folder. Run it again to resume: a team keeps the options it last had."""
    asyncio.run(_up(repos, port, coder or [], gate or [], auto_merge))


async def _up(
    paths: Sequence[Path], port: int | None, coders: Sequence[str], gates: Sequence[str], auto_merge: bool | None
) -> None:
    repos = [await check_repo(path) for path in paths]
    root = instance_root()
    config = load_config(root, None, {"network": {"port": port}, "portfolio": {"follow": True}})
    async with open_host(root, config) as host, AsyncExitStack() as stack:
        teams = await name_teams(host.fleet, repos)
        options = {
            it: TeamOptions(_option_for(it, teams, coders), _option_for(it, teams, gates), auto_merge) for it in teams
        }
        known = {member.name for member in await host.fleet.members.all()}
        try:
            for name, repo in teams.items():
                await set_up_team(host.fleet, name, repo, options[name])
            await _start_teams(host, teams)  # First, so that a PM which answers at all can dispatch.
            await stack.enter_async_context(serving(host, also=["portfolio", "review"]))
        except ProtoagentError:
            for member in await host.fleet.members.all():
                if member.name not in known:  # Otherwise it would start with the next `up`, whatever that names.
                    await host.fleet.members.remove(member.name)
            raise
        await _introduce(host, next(iter(teams)))
        for name, repo in teams.items():
            for what, command in (("coder", options[name].coder), ("gate", options[name].gate)):
                if doubt := why_not_found(command or "", repo):
                    say(f"Warning: the {what} of {name} will not start: {doubt}")
        await until_stopped(host)


async def _start_teams(host: Host, named: Collection[str]) -> None:
    standing = [member.name for member in await host.fleet.members.all() if not member.spawned]
    outcomes = await asyncio.gather(*map(host.fleet.members.start, standing), return_exceptions=True)
    for name, outcome in zip(standing, outcomes, strict=True):
        if isinstance(outcome, BaseException) and name in named:  # The supervisor reports and retries the others.
            raise outcome


def _option_for(team: str, teams: Collection[str], given: Sequence[str]) -> str | None:
    general = own = None
    for value in given:
        name, equals, rest = value.partition("=")
        # Variables are written in capitals. A misspelt team would otherwise make a gate that cannot fail.
        if equals and name not in teams and re.fullmatch(r"[\w-]*[a-z][\w-]*", name):
            raise BadInput(
                f"{name} is not one of these teams ({listed(teams)}); to set a variable, write `env {name}=...`."
            )
        if not equals or name not in teams:
            general = value
        elif name == team:
            own = rest
    return general if own is None else own


async def _introduce(host: Host, example: str) -> None:
    rows, idle = [], []
    for member in await host.fleet.members.all():
        board = board_config(host.fleet, member.name)
        merges = "automatically" if board.get("auto_merge") else "by hand"
        rows.append((member.name, board.get("repo"), board.get("local_gate_cmd") or "none", merges))
        idle += [] if board.get("coder") else [member.name]
    say(f"The PM is at {host.url}. Each team's config and log are in {host.fleet.members.workspace('NAME')}.")
    say()
    print_table(["team", "repo", "gate", "merges"], rows)
    say()
    if idle:
        say(f"With no --coder, {', '.join(idle)} will build nothing, and only watch for merges of feat/ID branches.")
    say(f"Coders found on PATH, for --coder NAME: {', '.join(installed_presets()) or 'none'}.")
    say(f"The console is at {host.url}/")
    say(f'In another terminal, try: protoagent dispatch {example} "A title" "What to build"')
    say("Ctrl-C stops the fleet. The same command resumes it.")
