"""The `watch` command, which looks for changes on a schedule."""

import re
from typing import Annotated, Any

import typer

from protoagent.sdk import BadInput, Client, JsonOption, TokenOption, UrlOption, say

from .shared import BoardsArgument, show


def watch(
    names: BoardsArgument = None,
    every: Annotated[
        str, typer.Option("--interval-min", "--every", help="Minutes between looks, or a time such as 90m or 2h.")
    ] = "15",
    schedule: Annotated[bool, typer.Option(help="Install the job, or only record the baselines.")] = True,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Running it again for the same boards changes the interval."""
    if not (typed := re.fullmatch(r"([0-9]{1,9}) ?(m|min|h)?", every.strip().lower())):
        raise BadInput("--every takes whole minutes, or a time such as 90m or 2h.")
    boards, interval_min = ",".join(names or []), int(typed[1]) * (60 if typed[2] == "h" else 1)
    result = Client(url, token).call("portfolio_watch", boards=boards, interval_min=interval_min, schedule=schedule)
    show(result, as_json, print_watch)


def print_watch(result: Any) -> None:
    if result["baselined"]:
        say(f"Recorded a baseline for {', '.join(result['baselined'])}.")
    for board, error in result.get("errors", {}).items():
        say(f"{board}: {error}")
    if job := result.get("job"):
        say(f"The job {job['id']} runs on `{job['when']}`, next at {job['next_fire']}.")
        say(f"`protoagent activity --follow` shows its news, and `protoagent schedules --cancel {job['id']}` ends it.")
    else:
        say(f"No job was installed; it would run on `{result['schedule_task']['when']}`.")
