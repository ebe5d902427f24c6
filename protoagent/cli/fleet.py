"""`protoagent fleet`: the /api/fleet routes without curl."""

import os
from typing import Annotated, Any
from urllib.parse import quote

import typer

from protoagent.basics.errors import BadInput
from protoagent.cli.output import print_json, print_table, say
from protoagent.instance.client import Client, JsonOption, TokenOption, UrlOption

fleet = typer.Typer(no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The agent's name in this fleet, which is also its board's.")]
TokenVariable = Annotated[
    str | None, typer.Option("--token-env", metavar="VARIABLE", help="A variable that holds the remote's token.")
]


@fleet.command("list")
def list_agents(url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False) -> None:
    """List this daemon, its local members and its remotes."""
    result = Client(url, token).request("GET", "/api/fleet")
    if as_json:
        print_json(result)
        return
    kinds = [("host" if it.get("host") else "remote" if it.get("remote") else "member", it) for it in result["agents"]]
    print_table(["name", "kind", "url", "pid"], [(it["name"], kind, it["url"], it["pid"]) for kind, it in kinds])


@fleet.command()
def discover(url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False) -> None:
    """Find agents that are not in the fleet: on this machine, and where fleet.discovery says to look."""
    result = Client(url, token).request("GET", "/api/fleet/discover")
    if as_json:
        print_json(result)
    elif result["discovered"]:
        print_table(["name", "url"], [(it["name"], it["url"]) for it in result["discovered"]])
    else:
        say("Nothing new was found. To look on other machines, set fleet.discovery.hosts.")


@fleet.command()
def add(
    name: Name,
    address: Annotated[str, typer.Argument(help="The remote's URL.")],
    token_env: TokenVariable = None,
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Register a team that runs elsewhere."""
    body = {"name": name, "url": address, "token": _read_token(token_env)}
    result = Client(url, token).request("POST", "/api/fleet/remotes", body)
    say(f"Added {name}." if result["reachable"] else f"Added {name}, though it does not answer yet.")
    _warn(result)


@fleet.command()
def edit(
    name: Name,
    rename: Annotated[str | None, typer.Option(help="Its new name. Links, baselines and jobs follow.")] = None,
    address: Annotated[str | None, typer.Option(help="Its new URL.")] = None,
    token_env: TokenVariable = None,
    no_token: Annotated[bool, typer.Option("--no-token", help="Forget its token.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Change a remote's name, URL or token. Another scheme, host or port needs the token again."""
    if no_token and token_env:
        raise BadInput("Give either --token-env or --no-token.")
    body = {"name": rename, "url": address, "token": "" if no_token else _read_token(token_env)}
    result = Client(url, token).request("PATCH", f"/api/fleet/remotes/{quote(name, safe='')}", body)
    say(f"{result['agent']['name']} is at {result['agent']['url']}.")
    _warn(result)


@fleet.command()
def remove(name: Name, url: UrlOption = None, token: TokenOption = None) -> None:
    """Forget a remote, or stop and forget a local member. Its repo, board and workspace stay."""
    client = Client(url, token)
    agents = client.request("GET", "/api/fleet")["agents"]
    local = any(it["name"] == name and not it.get("remote") and not it.get("host") for it in agents)
    result = client.request("DELETE", f"/api/fleet/{'' if local else 'remotes/'}{quote(name, safe='')}")
    say(f"Removed {name}.")
    _warn(result)


def _warn(result: Any) -> None:
    for warning in result.get("warnings", []):
        say(warning)


def _read_token(variable: str | None) -> str | None:
    if variable and variable not in os.environ:
        raise BadInput("--token-env takes the name of an exported variable, and no variable has that name.")
    return os.environ[variable] if variable else None
