"""`protoagent schedules`."""

from datetime import datetime
from typing import Annotated

import typer

from protoagent.basics.text import shorten
from protoagent.cli.output import print_json, print_table, say
from protoagent.instance.client import Client, JsonOption, TokenOption, UrlOption


def schedules(
    cancel: Annotated[str | None, typer.Option(metavar="ID", help="Cancel this job.")] = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add one with `protoagent watch` or `protoagent call schedule_task`."""
    client = Client(url, token)
    result = client.call("list_schedules") if cancel is None else client.call("cancel_schedule", job_id=cancel)
    if as_json:
        print_json(result)
    elif cancel is not None:
        say(f"Cancelled {result['cancelled']}.")
    elif not result["jobs"]:
        say("Nothing is scheduled.")
    else:
        rows = [
            (
                job["id"],
                f"{job['when']} ({job['timezone']})".removesuffix(" (UTC)"),
                job["tool"] or shorten(job["prompt"], 60),
                _local(job["next_fire"]),
                _local(job["last_fire"]),
                job.get("error"),
            )
            for job in result["jobs"]
        ]
        print_table(["id", "when", "does", "next", "last", "error"], rows)


def _local(time: str | None) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M:%S %Z}" if time else ""
