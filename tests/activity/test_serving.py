"""The feed from outside: JSON, server-sent events, the command and the webhook."""

import json
import os
import subprocess

import httpx
import pytest

from tests.support.activity import events, features_in_feed
from tests.support.beads import close_as_merged, issue, seed
from tests.support.daemons import PROTOAGENT, run_cli
from tests.support.servers import Answer
from tests.support.waiting import eventually

AWKWARD = "Ship \x1b[31m<b>it</b>\n\ndata: x\u2028now"


def merge(team, issue_id, **fields):
    eventually(lambda: list(team.home.glob("boards/*/announced.json")))
    seed(team, issue(issue_id, status="closed", close_reason="merged: commit abc1234", **fields))
    eventually(lambda: ("merged", team.name, issue_id) in features_in_feed(team))


def sent_events(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


@pytest.fixture(scope="module")
def team(shared_daemons):
    team = shared_daemons.team(token="a-long-secret")
    for number in (1, 2, 3):
        merge(team, f"bd-{number}", title=AWKWARD)
    return team


def test_pages_read_on_from_a_cursor(team):
    def page(query):
        found = team.ok("GET", f"/api/activity?{query}")
        return [it["id"] for it in found["events"]], found["cursor"]

    assert page("limit=2") == ([2, 3], 3)
    assert page("after=0&limit=2") == ([1, 2], 2)
    assert page("after=2&kinds=MERGED") == ([3], 3)
    assert page("after=0&kinds=blocked") == ([], 3)
    assert page("after=99") == ([1, 2, 3], 3)


def test_bad_queries_and_a_missing_token_are_refused(team):
    for query in ("after=x", "after=-1", f"after={2**70}", "limit=0", "kinds=" + "a," * 99):
        assert team.request("GET", f"/api/activity?{query}").status_code == 400
    assert team.request("GET", "/api/activity", headers={"Last-Event-ID": "x"}).status_code == 400
    assert team.request("GET", "/api/activity", headers={"Authorization": ""}).status_code == 401


def test_a_title_stays_one_line_of_text_in_the_terminal(team):
    printed = team.cli("activity").stdout
    assert len(printed.splitlines()) == 3 and "\x1b" not in printed and "<b>it</b>" in printed


def test_a_stream_resumes_goes_on_live_and_ends_with_the_daemon(daemons):
    team = daemons.team()
    merge(team, "bd-1")
    merge(team, "bd-2")
    headers = {"Accept": "text/event-stream", "Last-Event-ID": "1"}
    with httpx.stream("GET", f"{team.url}/api/activity", headers=headers, trust_env=False, timeout=30) as response:
        stream = sent_events(response)
        assert next(stream)["data"]["id"] == "bd-2"
        merge(team, "bd-3")
        assert next(stream)["id"] == 3
        assert team.stop() == 0
        assert list(stream) == []


@pytest.mark.processes
def test_follow_outlasts_a_restart_and_a_team_reports_what_it_missed(daemons, tmp_path):
    team = daemons.team()
    seed(team, issue("bd-2"))
    merge(team, "bd-1")
    output = tmp_path / "output"
    with output.open("w") as file:
        command = [*PROTOAGENT, "activity", "--follow", "--json", "--url", team.url]
        follower = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL, env=os.environ)
    try:
        eventually(output.read_text)
        team.kill()
        close_as_merged(team, "bd-2")
        team.start()
        merge(team, "bd-3", title=AWKWARD)
        eventually(lambda: output.read_text().count("\n") == 3)
    finally:
        follower.kill()
        follower.wait()
    assert [json.loads(line) for line in output.read_text().splitlines()] == events(team)


@pytest.mark.processes
def test_the_webhook_gets_new_events_in_order_through_failures_and_a_crash(daemons, server):
    hook = server(lambda _: Answer(status=503))
    team = daemons.team()
    merge(team, "before")
    team.env["PROTOAGENT_WEBHOOK_URL"] = f"{hook.url}/hooks/very-secret?k=1"
    team.restart()
    for name in ("first", "refused"):
        merge(team, name)
    seed(team, issue("last", status="closed"))
    eventually(lambda: ("closed", team.name, "last") in features_in_feed(team))
    eventually(lambda: len(hook.requests) >= 2)
    team.kill()
    tried, hook.requests = hook.requests, []
    hook.answer = lambda request: Answer(status=400 if request.json()["data"]["id"] == "refused" else 200)
    team.start()
    eventually(lambda: len(hook.requests) == 3)
    assert [it.json()["data"]["id"] for it in hook.requests] == ["first", "refused", "last"]
    assert [it.json()["kind"] for it in hook.requests] == ["merged", "merged", "closed"]
    first = hook.requests[0]
    assert {it.headers["Webhook-Id"] for it in tried} == {first.json()["event_id"]}
    assert (first.path, first.json()["agent"]) == ("/hooks/very-secret?k=1", "team")
    assert "answered 503" in team.log and "very-secret" not in team.log


def test_a_bad_webhook_url_stops_the_daemon_without_being_shown(tmp_path):
    env = {"PROTOAGENT_HOME": str(tmp_path), "PROTOAGENT_WEBHOOK_URL": "hooks/very-secret"}
    result = run_cli("serve", "--port", 0, env=env)
    assert result.returncode and "activity.webhook_url" in result.stderr and "very-secret" not in result.stderr
