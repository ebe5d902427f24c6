"""`protoagent flows`."""

import time
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, urlencode

import typer

from protoagent.sdk import (
    BadInput,
    Client,
    JsonOption,
    ProtoagentError,
    TokenOption,
    UrlOption,
    parse_json,
    print_json,
    print_table,
    say,
)

flows = typer.Typer(rich_markup_mode=None)

FlowArgument = Annotated[str, typer.Argument(metavar="FLOW", help="Its slug or id.")]
IdArgument = Annotated[str, typer.Argument(metavar="ID", help="The execution's id.")]
SettingsOption = Annotated[
    str, typer.Option("--set", metavar="JSON_OR_FILE", help="Fields such as name, config and callable_flows.")
]
FollowOption = Annotated[bool, typer.Option("--follow", help="Print progress until it ends; fail unless it succeeds.")]


@flows.callback(invoke_without_command=True)
def _bare(
    context: typer.Context, url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False
) -> None:
    if context.invoked_subcommand is None:
        list_flows(url, token, as_json)
    elif url or token or as_json:
        raise BadInput(f"Put --url, --token and --json after `{context.invoked_subcommand}`.")


@flows.command("list")
def list_flows(url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False) -> None:
    """List the flows, and those that each may start."""
    listing = Client(url, token).request("GET", "/api/v1/flows")
    if as_json:
        return print_json(listing)
    rows = [(it["slug"], it["name"], "" if it["is_preset"] else it["preset"], _callable(it)) for it in listing["flows"]]
    return print_table(["flow", "name", "clone of", "may start"], rows)


@flows.command()
def clone(
    flow: FlowArgument,
    slug: Annotated[str, typer.Argument(metavar="SLUG", help="The clone's slug.")],
    settings: SettingsOption = "{}",
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Make a variant of a flow, with its own settings."""
    body = {**_object(settings, "--set"), "slug": slug}
    made = Client(url, token).request("POST", f"/api/v1/flows/presets/{_part(flow)}/clone", body)
    say(" ".join([f"Made {made['slug']}.", *made.get("warnings", [])]))


@flows.command()
def change(flow: FlowArgument, settings: SettingsOption, url: UrlOption = None, token: TokenOption = None) -> None:
    """Change a clone. Executions that have started keep the old settings."""
    changed = Client(url, token).request("PATCH", f"/api/v1/flows/{_part(flow)}", _object(settings, "--set"))
    say(" ".join([f"Changed {changed['slug']}.", *changed.get("warnings", [])]))


@flows.command()
def delete(flow: FlowArgument, url: UrlOption = None, token: TokenOption = None) -> None:
    """Delete a clone. Its executions stay."""
    say(f"Deleted {Client(url, token).request('DELETE', f'/api/v1/flows/{_part(flow)}')['deleted']}.")


@flows.command()
def run(
    flow: FlowArgument,
    payload: Annotated[str, typer.Option(metavar="JSON_OR_FILE", help="The flow's input.")] = "{}",
    follow: FollowOption = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start a flow."""
    body = {"payload": _object(payload, "--payload")}
    started = Client(url, token).request("POST", f"/api/v1/flows/{_part(flow)}/trigger", body)
    if not as_json:
        say(f"Started {started['execution_id']}.")
    if follow:
        show(started["execution_id"], follow, url, token, as_json)
    elif as_json:
        print_json(started)


@flows.command()
def executions(
    flow: Annotated[str, typer.Option(help="Only this slug's.")] = "",
    state: Annotated[str, typer.Option(help="Only those in this state.")] = "",
    limit: Annotated[int, typer.Option(help="How many.")] = 50,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """List executions, the newest first."""
    query = urlencode({"flow": flow, "state": state, "limit": limit}, errors="replace")
    listing = Client(url, token).request("GET", f"/api/v1/executions?{query}")
    if as_json:
        return print_json(listing)
    rows = [
        (it["id"], it["flow"], it["state"], it["created_at"][:19], (it.get("trouble") or it)["detail"])
        for it in listing["executions"]
    ]
    print_table(["id", "flow", "state", "started (UTC)", "why"], rows)
    return say("There are more; raise --limit.") if listing["next_offset"] else None


@flows.command()
def show(
    execution: IdArgument,
    follow: FollowOption = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show an execution's progress, children and evidence. --json has its result."""
    client, path = Client(url, token), f"/api/v1/executions/{_part(execution)}"
    seen: list[str] = []
    while True:
        now = client.request("GET", path)
        if not as_json:
            seen += _print_new(now, seen)
        if now["ended_at"] or not follow:
            break
        time.sleep(0.3)
    if as_json:
        print_json(now)
    else:
        _print_state(now, client.request("GET", f"{path}/evidence")["files"], f"{client.url}{path}/evidence")
    if follow and now["state"] != "SUCCEEDED":
        raise ProtoagentError(now["detail"])


@flows.command()
def cancel(execution: IdArgument, url: UrlOption = None, token: TokenOption = None) -> None:
    """Cancel an execution, its children and its open questions."""
    say(f"Cancelled {Client(url, token).request('POST', f'/api/v1/executions/{_part(execution)}/cancel')['id']}.")


@flows.command()
def dismiss(execution: IdArgument, url: UrlOption = None, token: TokenOption = None) -> None:
    """Take a failure out of the console's "Needs you", with the earlier ones that are just like it."""
    done = Client(url, token).request("POST", f"/api/v1/executions/{_part(execution)}/dismiss")
    say(f"Dismissed {', '.join(done['dismissed'])}." if done["dismissed"] else "It was dismissed before.")


def _print_new(execution: Any, seen: list[str]) -> list[str]:
    lines = list(execution["progress"])
    if execution["state"] == "WAITING_FOR_ANSWER":
        lines += [f"It waits for an answer: `protoagent approvals {it}`" for it in execution["questions"][-1:]]
    new = [line for line in lines if line not in seen]
    for line in new:
        say(line)
    return new


def _print_state(execution: Any, files: list[Any], address: str) -> None:
    if execution["children"]:
        rows = [
            (it["id"], it["flow"], it["label"], it["state"], it["cost_usd"], it["detail"])
            for it in execution["children"]
        ]
        print_table(["child", "flow", "label", "state", "usd", "why"], rows)
    if files:
        say(f"Evidence, at {address}/:")
        print_table(["file", "bytes"], [(it["path"], it["bytes"]) for it in files])
    cost = "unknown" if execution["cost_usd"] is None else f"{execution['cost_usd']:g} USD"
    say(f"{execution['flow']} is {execution['state']}; its cost is {cost}. {execution['detail']}".strip())
    if execution["state"] == "SUCCEEDED" and (trouble := execution.get("trouble")):
        say(f"{trouble['state']}: {trouble['detail']}")


def _callable(flow: Any) -> str:
    return ", ".join(it["resolves_to"] or f"{it['flow']} (no such flow)" for it in flow["callable_flows"])


def _part(name: str) -> str:
    if not name.strip(" ."):
        raise BadInput("Name a flow or an execution; `protoagent flows` lists them.")
    return quote(name, safe="", errors="replace")


def _object(typed: str, option: str) -> dict[str, Any]:
    try:
        data = typed.encode(errors="replace") if typed.lstrip().startswith("{") else Path(typed).read_bytes()
    except OSError as error:
        raise BadInput(f"{option} is not a JSON object, nor a file that can be read ({error.strerror}).") from None
    if not isinstance(value := parse_json(data, option), dict):
        raise BadInput(f"{option} must hold a JSON object.")
    return value
