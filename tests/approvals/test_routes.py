import asyncio
import json

import pytest

from protoagent.sdk import Approvals, Question

FORM = {
    "type": "object",
    "properties": {
        "selected": {"type": "array", "items": {"enum": ["a", "b"]}},
        "limit": {"type": "number"},
        "note": {"type": "string"},
    },
}


@pytest.fixture(scope="module")
def daemon(shared_daemons):
    return shared_daemons.start("host", {"auth": {"pm_token": "narrow"}}, token="the-token")


@pytest.fixture
def asked(daemon, request):
    question = Question(
        title="Which?\x1b[2J", items=[{"id": "a", "badges": ["x", "y"]}], input_schema=FORM, timeout_s=600
    )
    return asyncio.run(Approvals(daemon.home / "approvals.sqlite3").open(request.node.name, question)).id


def test_it_is_listed_until_it_is_answered_and_the_credential_is_recorded(daemon, asked):
    def listed():
        return [it for it in daemon.ok("GET", "/api/approvals")["approvals"] if it["id"] == asked]

    assert listed()[0].keys() >= {"id", "title", "items", "input_schema", "expires_at"}
    path = f"/api/approvals/{asked}"
    assert daemon.request("POST", path, json={"answer": {}}, headers={"Authorization": "Bearer x"}).status_code == 401
    assert daemon.ok("POST", path, {"answer": {}})["answered_by"] == "token"
    assert not listed()
    assert daemon.request("POST", path, json={"decline": True}).status_code == 409
    assert daemon.ok("GET", path)["state"] == "answered"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({}, "either an answer or decline"),
        ({"answer": {}, "decline": True}, "not both"),
        ({"answer": {}, "answered_by": "the owner"}, "answered_by is not a known key"),
        ({"answer": {"selected": ["c"]}}, "answer.selected.0 does not fit"),
        ({"answer": [1]}, "answer should be a mapping"),
        ({"answer": "yes"}, "JSON"),
    ],
)
def test_a_bad_answer_is_refused_and_the_question_stays_open(daemon, asked, body, said):
    response = daemon.request("POST", f"/api/approvals/{asked}", json=body)
    assert response.status_code == 400 and said in response.json()["detail"], response.text
    assert daemon.ok("GET", f"/api/approvals/{asked}")["state"] == "open"


@pytest.mark.parametrize("path", ["nothing", "%00%ff", "nothing?agent=nobody"])
def test_an_unknown_question_is_not_found(daemon, path):
    assert daemon.request("POST", f"/api/approvals/{path}", json={"decline": True}).status_code == 404


def test_the_command_shows_a_question_as_text_and_converts_the_answer(daemon, asked):
    shown = daemon.cli("approvals", asked).stdout
    assert "x, y" in shown and "selected" in shown and "\x1b" not in shown
    assert "the names are: selected, limit, note" in daemon.cli("approvals", asked, "select=a").stderr
    done = daemon.cli("approvals", asked.upper(), "selected=a, b", "limit=2.5", "note=3", "--json")
    assert json.loads(done.stdout)["answer"] == {"selected": ["a", "b"], "limit": 2.5, "note": "3"}


def test_the_pm_token_reaches_neither_other_questions_nor_the_fleet(daemon, asked, server):
    other, narrow = server(lambda _: None), {"Authorization": "Bearer narrow"}
    daemon.ok("POST", "/api/fleet/remotes", {"name": "other", "url": other.url})
    assert daemon.ok("GET", "/api/approvals?fleet=true", headers=narrow) == {"approvals": [], "errors": {}}
    for path, status in ((asked, 403), ("any?agent=other", 404)):
        assert daemon.request("POST", f"/api/approvals/{path}", narrow, json={"decline": True}).status_code == status
    assert not [it for it in other.requests if "approvals" in it.path]
