"""`protoagent activity`."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import urlencode

import httpx
import typer

from protoagent.basics.errors import PeerError
from protoagent.basics.text import listed
from protoagent.cli.output import print_json, say
from protoagent.instance.client import Client, TokenOption, UrlOption, read_events

SILENCE_S = 60  # A stream that has missed four keep-alives in a row is taken for dead.
ALL_KEPT = 10_000


def activity(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing events as they happen.")] = False,
    limit: Annotated[int | None, typer.Option("--limit", "-n", help="How many past events to print (30).")] = None,
    since: Annotated[str, typer.Option(help="Print all events since then: 12h, 2d, or an ISO time.")] = "",
    after: Annotated[int | None, typer.Option(help="Start after the event with this id.")] = None,
    kinds: Annotated[str, typer.Option(help="Only these kinds, separated by commas.")] = "",
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON; with --follow, one event a line.")] = False,
) -> None:
    """With --follow it outlasts a restart of the daemon, and carries on where it left off."""
    client = Client(url, token)
    limit = (ALL_KEPT if since else 30) if limit is None else limit
    query = urlencode({"limit": limit, "since": since, "kinds": kinds, "after": "" if after is None else after})
    page = client.request("GET", f"/api/activity?{query}")
    if as_json and not follow:
        return print_json(page)
    _say_missed(page["missed"])
    for event in page["events"]:
        _show(event, as_json)
    if follow:
        for event in _events_after(client, lambda: Client(url, token), page["cursor"], kinds):
            _show(event, as_json)
    elif not page["events"]:
        seen = client.request("GET", "/api/activity?limit=1000")["events"] if kinds else []
        others = f" Recent kinds are: {listed(sorted({it['kind'] for it in seen}))}." if seen else ""
        say(
            "Nothing has happened yet."
            if after is None and not (kinds or since)
            else f"There are no such events.{others}"
        )
    return None


def _show(event: Any, as_json: bool) -> None:
    if as_json:
        return say(json.dumps(event))
    when = datetime.fromisoformat(event["time"]).astimezone()
    return say(f"{when:%Y-%m-%d %H:%M:%S}  {event['kind']:<12}  {' '.join(event['text'].split())}")


def _say_missed(missed: int) -> None:
    if missed:
        print(f"{missed} older events are no longer kept.", file=sys.stderr)


def _events_after(client: Client, find_again: Callable[[], Client], cursor: int, kinds: str) -> Iterator[Any]:
    connected = True
    while True:
        with suppress(httpx.TransportError):
            for event in _stream(client, cursor, kinds):
                _say_missed(event.get("missed", 0))
                if "id" in event:
                    cursor, connected = event["id"], True
                    yield event
        if connected:
            print(f"Lost {client.url}; waiting for it to come back.", file=sys.stderr)
        connected = False
        time.sleep(1)
        with suppress(PeerError):  # A daemon on port 0 comes back on another.
            lost, client = client, find_again()
            lost.http.close()


def _stream(client: Client, cursor: int, kinds: str) -> Iterator[Any]:
    headers = {"Accept": "text/event-stream", "Last-Event-ID": str(cursor)}
    address = f"{client.url}/api/activity"
    with client.http.stream("GET", address, params={"kinds": kinds}, headers=headers, timeout=SILENCE_S) as response:
        if response.is_client_error:
            raise PeerError(f"{client.url} now answers {response.status_code}; check --url and --token.")
        yield from read_events(response)
