import json
import socket
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.repos import make_repo

CONFIG = {"plugins": {"enabled": ["delegates"]}, "delegates": [{"name": "echo", "type": "command", "command": "cat"}]}
TOOL = "/api/tools/delegate_to"
MIB = 2**20


@pytest.fixture(scope="module")
def daemon(shared_daemons):
    return shared_daemons.start("open", CONFIG)


@pytest.fixture(scope="module")
def locked(shared_daemons):
    return shared_daemons.start("locked", CONFIG, token="the-right-token")


def test_tools_are_listed_with_schemas_and_can_be_called(daemon):
    [tool] = [it for it in daemon.ok("GET", "/api/tools")["tools"] if it["name"] == "delegate_to"]
    assert tool["description"] and tool["input_schema"]["required"] == ["target", "query"]
    assert "reply" in tool["output_schema"]["properties"]
    assert daemon.call("delegate_to", target="echo", query="hi") == {"target": "echo", "reply": "hi"}


def test_a_wrong_tool_or_argument_is_named(daemon):
    assert "did you mean delegate_to?" in daemon.refusal("delegate")["detail"]
    assert "query is required" in daemon.refusal("delegate_to", target="echo")["detail"]
    assert "qeury is not a known key (did you mean query?)" in daemon.refusal("delegate_to", qeury="x")["detail"]
    response = daemon.request("GET", TOOL)
    assert (response.status_code, response.headers["Allow"], response.json()["code"]) == (405, "POST", "bad_method")


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer the-right", "Basic the-right-token", b"Bearer \xff"])
@pytest.mark.parametrize("route", ["GET /api/tools", f"POST {TOOL}", "POST /a2a", "GET /api/fleet", "GET /healthz/x"])
def test_a_route_needs_the_token(locked, route, header):
    response = locked.request(*route.split(), headers={"Authorization": header})
    assert (response.status_code, response.json()["code"]) == (401, "unauthorized")


def test_health_and_the_card_need_no_token(locked):
    assert locked.ok("GET", "/healthz", headers={"Authorization": ""})["ok"]
    assert (
        "bearer" in locked.ok("GET", "/.well-known/agent-card.json", headers={"Authorization": ""})["securitySchemes"]
    )


def test_the_token_works_under_any_host_name(locked):
    assert locked.ok("GET", "/api/tools", headers={"Authorization": "bearer the-right-token", "Host": "team.invalid"})


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.invalid"},
        {"Host": "localhost.rebound.invalid"},
        {"Host": "localhost:port"},
        {"Host": "a" * 300},
        {"Origin": "https://site.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_open_mode_refuses_other_sites(daemon, headers):
    response = daemon.request("POST", TOOL, headers=headers, json={"target": "echo", "query": "x"})
    assert (response.status_code, response.json()["code"]) == (403, "foreign_origin")


@pytest.mark.parametrize("name", ["127.0.0.1", "LOCALHOST", "[::1]"])
def test_open_mode_answers_its_own_pages(daemon, name):
    host = f"{name}:{daemon.port}"
    assert daemon.ok("GET", "/api/tools", headers={"Host": host, "Origin": f"http://{host}"})["tools"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_may_be_one_mib_and_no_more(daemon, chunked):
    def status(size):
        body = b'{"target": "echo", "query": "x"}'.ljust(size)
        return daemon.request("POST", TOOL, content=iter([body]) if chunked else body).status_code

    assert (status(MIB), status(MIB + 1)) == (200, 413)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"[" * 64 + b"]" * 64, "bad_input"),
        (b"[" * 65 + b"]" * 65, "too_deep"),
        (b"[" * 200_000, "too_deep"),
        (b"{", "bad_json"),
        (b'{"query": "\xff"}', "bad_json"),
        (b'{"query": NaN}', "bad_json"),
        (b"9" * 5000, "bad_json"),
        (b'{"\\ud800": 1}', "bad_text"),
        (b'{"target": "echo", "query": "a\\u0000"}', "bad_input"),
    ],
    ids=range(9),
)
def test_a_bad_body_is_a_400(daemon, body, code):
    response = daemon.request("POST", TOOL, content=body)
    assert (response.status_code, response.json()["code"]) == (400, code)


def test_a_body_may_start_with_a_byte_order_mark(daemon):
    body = '{"target": "echo",\r\n"query": "é"}'.encode("utf-8-sig")
    assert daemon.request("POST", TOOL, content=body).json()["reply"] == "é"


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["target", "query", "name", "token"]), inner),
    max_leaves=6,
)


@given(values, st.sampled_from([TOOL, "/api/fleet/remotes", "/api/tools/%ff%00", "/api/fleet/%0a/start"]))
def test_no_value_gives_a_500(daemon, value, path):
    response = daemon.request("POST", path, content=json.dumps(value))
    assert response.status_code in (400, 404) and set(response.json()) == {"detail", "code"}


@pytest.mark.parametrize(
    "rest",
    [
        b"Host: localhost\r\nContent-Encoding: gzip\r\nContent-Length: 4\r\n\r\nnope",
        b"Host: localhost\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
        b"Host: \xff\r\n\r\n",
    ],
)
def test_broken_http_is_a_4xx(daemon, rest):
    with socket.create_connection(("127.0.0.1", daemon.port), timeout=30) as connection:
        connection.sendall(f"POST {TOOL} HTTP/1.1\r\n".encode() + rest)
        assert connection.recv(100).split()[1] in (b"400", b"403")


WRITER = """
from pathlib import Path
from protoagent.sdk import NoArguments

async def scribble(_: NoArguments) -> NoArguments:
    "Writes where there is no room."
    Path("/dev/full").write_text("words")

def register(registry):
    registry.register_tool(scribble)
    registry.register_service("The scribbler", lambda: scribble(None))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_named_wherever_it_is_met(daemons, tmp_path):
    plugin = make_repo(tmp_path / "writer", {"protoagent.plugin.yaml": "id: writer", "plugin.py": WRITER})
    daemon = daemons.start("full", {"plugins": {"dir": str(plugin), "enabled": ["writer"]}})
    refusal = daemon.refusal("scribble")
    assert refusal["code"] == "storage_failed" and "No space left" in refusal["detail"]
    assert "The scribbler is held up" in daemon.log and "Traceback" not in daemon.log
