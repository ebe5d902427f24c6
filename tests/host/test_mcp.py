import json
import os

import httpx2
import psutil
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.daemons import PROTOAGENT, run_cli

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team(token="team-token", config={"auth": {"pm_token": "narrow-token"}})


@pytest.fixture(scope="module")
def pm(shared_daemons, team):
    return shared_daemons.pm(team, token="owner-token")


def over_http(daemon):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {daemon.token}"}, trust_env=False, timeout=60)
    return streamable_http_client(f"{daemon.url}/mcp", http_client=http)


def over_stdio(daemon):
    return StdioServerParameters(command=PROTOAGENT[0], args=[*PROTOAGENT[1:], "mcp"], env={**os.environ, **daemon.env})


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", [over_http, over_stdio])
async def test_an_assistant_can_be_the_pm(pm, team, transport, mode):
    title = f"Café {transport.__name__} {mode}"
    async with Client(transport(pm), mode=mode) as client:
        tools = {it.name: it for it in (await client.list_tools()).tools}
        sent = await client.call_tool("portfolio_dispatch", {"board": "team", "title": title, "spec": "Do it."})
        # The client checks each result against the tool's output schema.
        read = [await client.call_tool(f"portfolio_{name}") for name in ("rollup", "boards", "plan", "diff")]
        refused = [
            await client.call_tool("portfolio_board_read", {"board": "nowhere"}),
            await client.call_tool("portfolio_dispatch", {"board": "team", "titel": "x"}),
            await client.call_tool("portfolio_rolup"),
        ]

    assert {
        name: (it.description, it.annotations.read_only_hint, it.input_schema, it.output_schema)
        for name, it in tools.items()
    } == {
        it["name"]: (it["description"], it["read_only"], it["input_schema"], {"type": "object"} | it["output_schema"])
        for it in pm.ok("GET", "/api/tools")["tools"]
    }
    assert tools["portfolio_rollup"].annotations.read_only_hint
    assert not tools["portfolio_dispatch"].annotations.read_only_hint
    assert team.feature(sent.structured_content["feature"]["id"])["title"] == title
    assert json.loads(sent.content[0].text) == sent.structured_content
    assert read[0].structured_content == pm.call("portfolio_rollup") and not any(it.is_error for it in read)
    for result, said in zip(refused, ["team", "titel is not a known key", "portfolio_rollup"], strict=True):
        assert result.is_error and said in result.content[0].text


async def test_a_teams_results_fit_their_schemas(team):
    async with Client(over_http(team)) as client:
        made = await client.call_tool("board_create_feature", {"title": "Mine", "spec": "Do it."})
        got = await client.call_tool("board_get_feature", {"feature_id": made.structured_content["id"]})
        assert got.structured_content["title"] == "Mine" and not (await client.call_tool("board_list")).is_error


@pytest.mark.parametrize(("token", "status"), [("", 401), ("wrong", 401), ("narrow-token", 403), ("team-token", 200)])
@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_only_the_daemons_own_token_reaches_it(team, path, token, status):
    headers = ACCEPT | {"Authorization": f"Bearer {token}".strip()}
    assert team.request("POST", path, json=LIST, headers=headers).status_code == status


@pytest.mark.parametrize("version", ["2025-06-18", "2026-07-28", "soon"])
@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"1", b'{"jsonrpc":"2.0","id":1,"method":"tools/call"}', b"[" * 99])
def test_a_bad_body_is_refused(team, body, version):
    headers = ACCEPT | {"Content-Type": "application/json", "MCP-Protocol-Version": version}
    response = team.request("POST", "/mcp", content=body, headers=headers)
    assert response.status_code < 500 and response.json().keys() & {"error", "detail"}


@pytest.mark.processes
def test_the_library_loads_on_first_use_and_no_web_page_can_make_it(daemons):
    daemon = daemons.start("open")
    memory = psutil.Process(daemon.process.pid).memory_info
    assert daemon.request("POST", "/mcp", json=LIST, headers={"Origin": "https://page.example"}).status_code == 403
    idle = memory().rss
    assert "tools" in daemon.ok("POST", "/mcp", LIST, headers=ACCEPT)["result"]
    assert memory().rss - idle > 10 * 2**20


def test_with_no_daemon_the_bridge_says_what_to_start(dead_url):
    done = run_cli("mcp", "--url", dead_url, input="")
    assert (done.returncode, done.stdout) == (1, "") and "`protoagent up`" in done.stderr


async def test_the_bridge_outlives_its_daemon_and_finds_the_next(daemons):
    pm = daemons.pm()
    async with Client(over_stdio(pm)) as client:
        pm.stop()
        down = await client.call_tool("portfolio_boards")
        pm.port = 0
        pm.start()
        assert (await client.call_tool("portfolio_boards")).structured_content == {"boards": []}
    assert down.is_error and "`protoagent up`" in down.content[0].text
