"""What needs no browser."""

import pytest

from protoagent.console.filters import output, span, usd, web_address
from protoagent.console.forms import form_of
from protoagent_plugins.portfolio.work.diagram import make_diagram
from protoagent_plugins.portfolio.work.graph import Graph
from protoagent_plugins.portfolio.work.records import Change, Link
from protoagent_plugins.project_board.api import Brief
from tests.support.daemons import BOARD
from tests.support.portfolio import hold
from tests.support.servers import forward
from tests.support.waiting import eventually

HTML = {"Accept": "text/html"}


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team(token="the-owners-token", env={"A2A_FEDERATION_TOKEN": "narrow"})


def test_a_page_needs_the_owners_token_and_forbids_other_sources(team):
    for address in ("/", "/console/board", "/console/events", "/console/static/project_board/board.css"):
        assert team.request("GET", address, {"Authorization": ""}).json()["code"] == "unauthorized"
        assert team.request("GET", address, {"Authorization": "Bearer narrow", **HTML}).status_code == 403
    for response in (team.request("GET", "/"), team.request("GET", "/", {"Authorization": "", **HTML})):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("name", ["nothing", "board/feature", "board/feature?id=%00%ff", "static/console/..%2Fsite.py"])
def test_a_bad_address_is_not_found(team, name):
    assert team.request("GET", f"/console/{name}").status_code == 404


def test_the_overview_asks_a_followed_board_nothing_and_hears_of_a_pause(team, daemons, server):
    proxy = server(lambda request: forward(request, team.url))
    pm = daemons.pm(follow=True)
    pm.add(team, url=proxy.url)
    eventually(lambda: any("wait=50" in it.path and "pulse=none" not in it.path for it in proxy.requests))
    eventually(lambda: "Unreachable" not in pm.request("GET", "/").text)
    before = len(proxy.requests)
    assert all(pm.request("GET", "/").status_code == 200 for _ in range(5))
    assert len(proxy.requests) == before
    team.ok("POST", f"{BOARD}/pause")
    eventually(lambda: ">paused<" in pm.request("GET", "/").text)


def test_the_plan_prints_as_mermaid_with_titles_as_text(team, daemons):
    pm, blocker = daemons.pm(team), team.ready('Say "hi" <b>')
    hold(pm, "next", blocker, "team", "team")
    assert pm.cli("plan", "--mermaid").stdout.splitlines() == [
        "flowchart LR",
        '  subgraph b0["team"]',
        f'    n0["Say #34;hi#34; #60;b#62;<br>{blocker}, ready"]',
        '    n1(["Work next<br>next, held"])',
        "  end",
        "  n0 ==>|blocking| n1",
    ]


def diagram_of(pairs, done=""):
    links = [Link(id=a + b, from_board="x", from_feature=b, to_board="x", to_feature=a) for a, b in pairs]
    features = {it: Brief(it, it, "done" if it in done else "ready") for pair in pairs for it in pair}
    return make_diagram(Graph(Change(links=links)), {"x": features})


def test_the_longest_open_chain_leaves_out_what_has_merged():
    diagram = diagram_of(["ab", "bc", "cd", "pq", "qd", "ad"], done="ab")
    assert {it.feature: it.step for it in diagram.boxes if it.step} == {"p": 1, "q": 2, "d": 3}
    assert [it.link for it in diagram.arrows if it.on_chain] == ["pq", "qd"]
    assert {it.feature: it.depth for it in diagram.boxes}["d"] == 3
    assert len(diagram_of(["ab", "ba"]).arrows) == 2


def test_a_choice_that_has_no_row_gets_one():
    form = form_of({"properties": {"chosen": {"items": {"enum": ["a", "b"]}}}}, [{"id": "a", "title": "A"}])
    assert [(it.title, it.pick.choices[0].value) for it in form.rows] == [("A", "a"), ("b", "b")]


def test_a_schema_that_refers_to_itself_gives_a_bounded_form():
    properties = {"text": {"type": "string"}, **{f"p{n}": {"$ref": "#"} for n in range(20)}}
    assert 0 < len(form_of({"properties": properties}, []).controls) <= 20_000


def test_amounts_times_addresses_and_output_are_worded_for_people():
    assert [usd(it) for it in (None, 0, 0.001, 1234.5)] == ["unknown", "$0.00", "<$0.01", "$1,234.50"]
    assert [span(it) for it in (-3, 59, 3600, 5400, 259_000)] == ["0 s", "59 s", "1 h", "1 h 30 min", "2 d 23 h"]
    assert [web_address(it) for it in ("javascript:alert(1)//", "//x", "https://x/1")] == ["", "", "https://x/1"]
    assert output("\x1b[31mred\x1b[0m\r\n\x07") == "red\n\\x07"
