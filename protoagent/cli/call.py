from typing import Annotated

import typer

from protoagent.basics.errors import BadInput
from protoagent.cli.output import print_json, print_table
from protoagent.instance.client import Client, TokenOption, UrlOption


def call(
    tool: Annotated[str | None, typer.Argument(metavar="TOOL", help="The tool's name.")] = None,
    pairs: Annotated[list[str] | None, typer.Argument(metavar="NAME=VALUE...", help="Its arguments.")] = None,
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Each value is sent as text and converted by the tool: true, 3, or a,b for a list."""
    client = Client(url, token)
    if tool is None:
        tools = client.request("GET", "/api/tools")["tools"]
        print_table(["tool", "does"], [(row["name"], row["description"]) for row in tools])
        return
    arguments: dict[str, str] = {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not equals:
            raise BadInput(f"Arguments look like NAME=VALUE, and {pair} has no =; quote a value that has spaces.")
        if name in arguments:
            raise BadInput(f"{name} is given twice; for a list, write {name}=a,b.")
        arguments[name] = value
    print_json(client.call(tool, **arguments))
