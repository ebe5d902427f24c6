"""The `up` command: start the fleet, here or in the background, or else change the one that runs."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from protoagent.sdk import Conflict, Launch, ensure_token, instance_root, launch_team_host, listed, load_config, say

from ...settings import PortfolioSettings
from ..shared import REPO_HELP, full_repo
from .detach import start_detached
from .introduction import introduce, is_open, print_teams, warn_of_open_mode
from .running_pm import client_for, settled_pm, variables_it_lacks

_CODER = "claude, codex, gemini, opencode, or a command to run in each feature's workspace with the brief on stdin."
_OPEN = "Run with no token this time, so that every user of this machine can direct the fleet."
_SANDBOX = "What confines jobs: auto (the default), bubblewrap, landlock, wrapper or off."


def _per_team(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{text} TEAM=... sets it for one team, and it may be repeated.")


def up(
    repos: Annotated[list[str] | None, typer.Argument(metavar="[REPO]...", help=REPO_HELP)] = None,
    port: Annotated[int | None, typer.Option(help="The PM's port (7870). Teams pick free ones.")] = None,
    coder: Annotated[list[str] | None, _per_team("NAME_OR_COMMAND", _CODER)] = None,
    gate: Annotated[list[str] | None, _per_team("COMMAND", "Must pass before a branch is offered.")] = None,
    setup: Annotated[list[str] | None, _per_team("COMMAND", "Runs before the coder and before the gate.")] = None,
    forge: Annotated[
        list[str] | None, _per_team("KIND", "Where to offer: local, git, github, gitlab or gitea.")
    ] = None,
    base: Annotated[list[str] | None, _per_team("BRANCH", "What features merge into (the repo's own).")] = None,
    auto_merge: Annotated[bool | None, typer.Option(help="Merge each offer once the merged result passes.")] = None,
    max_coders: Annotated[int | None, typer.Option(metavar="N", help="Coders at once, in all teams (4).")] = None,
    open_mode: Annotated[bool, typer.Option("--open", help=_OPEN)] = False,
    sandbox: Annotated[list[str] | None, _per_team("KIND", _SANDBOX)] = None,
    detach: Annotated[bool, typer.Option("--detach", help="Leave it running, and return once it is ready.")] = False,
) -> None:
    """Each team is named after its repo, and keeps the options that it last had.

    With no REPO it resumes the fleet. While the fleet runs, it adds or changes the teams at once, and returns.
    """
    root, locations = instance_root(), list(map(full_repo, repos or []))
    options: dict[str, Any] = {"coder": coder, "gate": gate, "setup": setup, "forge": forge, "base": base}
    options |= {"auto_merge": auto_merge, "max_coders": max_coders, "sandbox": sandbox}
    if not settled_pm(root):
        if detach:
            return _in_background(root, _as_arguments({**options, "port": port, "open": open_mode or None}, locations))
        try:
            return _in_foreground(root, port, {"repos": locations, **options}, open_mode=open_mode)
        except Conflict as error:
            if error.code != "instance_held":  # Otherwise another `up` has just won the race to start the fleet.
                raise
    return _change(root, port, {"repos": locations, **options}, open_mode=open_mode)


def _in_foreground(root: Path, port: int | None, arguments: dict[str, Any], *, open_mode: bool) -> None:
    ensure_token(root)  # Also when this start does not use it, so that a later `serve` does not open the fleet.
    flags = {"network": {"port": port}, "portfolio": {"follow": True}}
    read_config = partial(load_config, root, None, flags, allow_open=open_mode)
    config = read_config()
    if open_mode and config.settings.auth.token:
        say("Warning: --open has no effect, since auth.token or A2A_AUTH_TOKEN sets a token.")
    launch_team_host(root, config.section("portfolio", PortfolioSettings, {}).team_gateway_keys.values())
    from .foreground import run_fleet  # The PM's server loads here, while the team host loads its own.

    # A restart only resumes. Given again, the repos and options would undo what was changed since.
    asyncio.run(run_fleet(root, config, arguments, Launch(["up", "--open"] if open_mode else ["up"], read_config)))


def _in_background(root: Path, arguments: list[str]) -> None:
    log_file = start_detached(root, arguments)
    pm = client_for(root)
    introduce(pm.call("portfolio_status"), root, pm.console_link())
    say(f"It runs in the background, and logs to {log_file}.")
    say("`protoagent status` shows how it stands, `protoagent stop` stops it, and `protoagent up --detach` resumes it.")


def _change(root: Path, port: int | None, arguments: dict[str, Any], *, open_mode: bool) -> None:
    pm = client_for(root)
    applied = pm.call("portfolio_up", **arguments)
    status = pm.call("portfolio_status", boards=applied["teams"])
    done = [f"{verb.capitalize()} {listed(applied[verb])}." for verb in ("added", "changed") if applied[verb]]
    say(f"The fleet is running, and its PM is at {pm.url}. {' '.join(done) or 'No team needed a change.'}")
    say()
    print_teams(status)
    later = "`protoagent stop`, and then `up` again"
    if is_open(pm.console_link()):
        warn_of_open_mode()
    elif open_mode:
        say(f"Warning: --open has no effect on a PM that is running; to drop its token, run {later}.")
    if port and not pm.url.endswith(f":{port}"):
        say(f"Warning: --port {port} has no effect on a PM that is running; to move it, run {later}.")
    budget = load_config(root).section("portfolio", PortfolioSettings, {}).budget
    if any(getattr(budget, f"{unit}_per_day") != it["budget"] for unit, it in status["today"].items()):
        say(f"Warning: portfolio.budget is not the one that the fleet started with; to apply it, run {later}.")
    if lacking := variables_it_lacks(status["pm"]["pid"]):
        say(f"Warning: the fleet does not have this shell's {listed(lacking)}; if it should, run {later} from here.")


def _as_arguments(options: dict[str, Any], repos: list[str]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            words += [f"--{flag}={it}" for it in (value if isinstance(value, list) else [value])]
    return [*words, "--", *repos]
