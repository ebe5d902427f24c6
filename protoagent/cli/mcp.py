import asyncio
from functools import partial

from protoagent.instance.client import Client, TokenOption, UrlOption


def mcp(url: UrlOption = None, token: TokenOption = None) -> None:
    """A coding assistant starts this. The tools run in the daemon, which must be up already."""
    connect = partial(Client, url, token)
    connect().request("GET", "/api/tools")  # A wrong URL or token is told before the slow import.
    from protoagent.mcp.stdio import bridge

    asyncio.run(bridge(connect))
