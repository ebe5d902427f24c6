import json

import pytest

from tests.support.flows import execution, flow_daemon, outcomes, question, reaches, trigger
from tests.support.waiting import eventually, stays

FLOWS = "/api/v1/flows"


@pytest.fixture(scope="module")
def daemon(shared_daemons):
    return flow_daemon(shared_daemons, "flows é %41? #", token="secret-token")


def refused(daemon, method, path, body=None):
    response = daemon.request(method, path, json=body)
    return response.status_code, response.json()["code"]


def test_the_list_says_which_callable_entries_resolve(daemon):
    parent = daemon.ok("GET", FLOWS)["flows"][0]
    assert [it["resolves_to"] for it in parent["callable_flows"]] == ["worker", "parent", None]
    assert "ghost (no such flow)" in daemon.cli("flows").stdout
    assert daemon.request("GET", FLOWS, headers={"Authorization": ""}).status_code == 401


def test_a_clone_has_its_own_config_and_callable_list(daemon):
    blue = daemon.ok("POST", f"{FLOWS}/presets/worker/clone", {"slug": "Blue", "config": {"colour": "blue"}})
    mine = daemon.ok("POST", f"{FLOWS}/presets/parent/clone")
    changes = {"callable_flows": [{"flow": blue["id"]}], "git_clone_config": {"branch": "dev"}}
    assert daemon.ok("PATCH", f"{FLOWS}/{mine['slug']}", changes)["callable_flows"][0]["resolves_to"] == "blue"
    run = trigger(daemon, mine["id"], ask=600, calls=[{}, {"flow": "parent"}])
    daemon.ok("DELETE", f"{FLOWS}/{mine['id']}")
    daemon.ok("POST", f"/api/approvals/{question(daemon, run)['id']}", {"decline": True})
    result = reaches(daemon, run)["result"]
    assert result["config"] == {"git_clone_config": {"branch": "dev", "depth": 1}}
    assert (result["answer"]["status"], outcomes(result)) == ("declined", ["SUCCEEDED", "flow_not_callable"])
    assert result["children"][0]["result"] == {"flow": "blue", "colour": "blue", "ceiling": None}
    assert refused(daemon, "POST", f"{FLOWS}/{mine['id']}/trigger") == (404, "unknown_flow")


def test_a_flow_as_it_is_read_can_be_sent_back(daemon):
    mine = daemon.ok("POST", f"{FLOWS}/presets/parent/clone")
    assert daemon.ok("PATCH", f"{FLOWS}/{mine['id']}", {**mine, "name": "Mine"}) == {**mine, "name": "Mine"}


@pytest.mark.parametrize(
    ("method", "path", "body", "expected"),
    [
        ("PATCH", f"{FLOWS}/parent", {"name": "x"}, (409, "flow_is_a_preset")),
        ("DELETE", f"{FLOWS}/parent", None, (409, "flow_is_a_preset")),
        ("DELETE", f"{FLOWS}/nothing", None, (404, "unknown_flow")),
        ("POST", f"{FLOWS}/presets/parent/clone", {"slug": "worker"}, (409, "slug_taken")),
        ("POST", f"{FLOWS}/presets/parent/clone", {"slug": "presets"}, (400, "bad_input")),
        ("POST", f"{FLOWS}/presets/parent/clone", {"slug": "a/b"}, (400, "bad_input")),
        ("POST", f"{FLOWS}/parent/trigger", {"payload": {"bad": 1}}, (400, "bad_input")),
        ("POST", f"{FLOWS}/parent/trigger", {"payload": []}, (400, "bad_input")),
        ("POST", f"{FLOWS}/parent/trigger", {"max_cost_usd": -1}, (400, "bad_input")),
        ("GET", "/api/v1/executions?state=odd", None, (400, "bad_input")),
        ("GET", "/api/v1/executions/nothing", None, (404, "unknown_execution")),
        ("POST", "/api/v1/executions/nothing/cancel", None, (404, "unknown_execution")),
    ],
)
def test_bad_requests_are_refused(daemon, method, path, body, expected):
    assert refused(daemon, method, path, body) == expected


def test_an_answer_is_checked_and_records_the_credential(daemon):
    run = trigger(daemon, ask=600)
    path = f"/api/approvals/{question(daemon, run)['id']}"
    assert refused(daemon, "POST", path, {"answer": {"selected": ["other"]}}) == (400, "bad_answer")
    daemon.ok("POST", path, {"answer": {"selected": [], "author": "somebody else"}})
    answer = reaches(daemon, run)["result"]["answer"]
    assert (answer["answered_by"], answer["answer"]["author"]) == ("token", "token")


def test_cancel_ends_children_and_withdraws_their_questions(daemon, tmp_path):
    gate = tmp_path / "gate"
    run = trigger(daemon, calls=[{"flow": "parent", "payload": {"ask": 600}}, {"payload": {"until": str(gate)}}])
    asked = question(daemon, reaches(daemon, run, "WAITING_FOR_CHILDREN")["children"][0]["id"])
    assert daemon.cli("flows", "cancel", run).returncode == 0
    assert daemon.ok("GET", f"/api/approvals/{asked['id']}")["state"] == "withdrawn"
    gate.touch()
    stays(lambda: [it["state"] for it in execution(daemon, run)["children"]] == ["CANCELLED"] * 2, 0.3)
    assert daemon.ok("POST", f"/api/v1/executions/{run}/cancel")["state"] == "CANCELLED"
    assert daemon.ok("GET", f"/api/v1/executions/{run}/evidence")["files"] == []


def test_a_cancelled_child_wakes_its_parent(daemon):
    run = trigger(daemon, calls=[{"payload": {"until": "no-such-file"}}])
    child = reaches(daemon, run, "WAITING_FOR_CHILDREN")["children"][0]["id"]
    daemon.ok("POST", f"/api/v1/executions/{child}/cancel")
    assert outcomes(reaches(daemon, run)["result"]) == ["cancelled"]
    assert refused(daemon, "POST", f"/api/v1/executions/{run}/cancel") == (409, "execution_ended")


def test_only_evidence_is_served(daemon):
    path = f"/api/v1/executions/{reaches(daemon, trigger(daemon, link=True))['id']}/evidence"
    assert daemon.ok("GET", path)["files"] == [{"path": "deep/report é.md", "bytes": 8}]
    served = daemon.request("GET", f"{path}/deep/report é.md")
    assert (served.text, "sandbox" in served.headers["Content-Security-Policy"]) == ("# Café\n", True)
    for name in ("link.txt", "..%2Fprivate.txt", "deep"):
        assert refused(daemon, "GET", f"{path}/{name}") == (404, "unknown_evidence")


def test_one_key_is_one_execution_with_one_line_in_the_feed(daemon, tmp_path):
    payload = json.dumps({"log": str(tmp_path / "log")})
    first, second = (daemon.call("run_flow", flow="worker", payload=payload, key="k", wait=True) for _ in "12")
    assert (first["state"], first["id"]) == ("SUCCEEDED", second["execution_id"])
    assert (tmp_path / "log").read_text() == "worker\n"
    assert (daemon.home / "flows/steps.sqlite3").exists()
    assert daemon.call("get_execution", execution_id=first["id"])["result"]["colour"] == "red"

    def told():
        events = daemon.ok("GET", "/api/activity")["events"]
        return [it["kind"] for it in events if it["data"].get("execution_id") == first["id"]]

    assert eventually(told) == ["flow_ended"]


def test_executions_are_listed_a_page_at_a_time(daemon):
    slug = daemon.ok("POST", f"{FLOWS}/presets/worker/clone")["slug"]
    runs = [reaches(daemon, trigger(daemon, slug))["id"] for _ in range(3)]
    query = f"/api/v1/executions?flow={slug}&state=succeeded&limit=2"
    first = daemon.ok("GET", query)
    last = daemon.ok("GET", f"{query}&offset={first['next_offset']}")
    assert ([it["id"] for it in first["executions"] + last["executions"]], last["next_offset"]) == (runs[::-1], None)
    assert runs[0] in daemon.cli("flows", "executions", "--flow", slug).stdout


def test_ask_user_stores_a_question_and_silence_is_not_consent(daemon):
    asked = daemon.call("ask_user", question="Ship it?", wait=False)
    assert asked["status"] == "open"
    daemon.ok("POST", f"/api/approvals/{asked['request_id']}", {"answer": {"text": "yes"}})
    assert daemon.call("get_answer", request_id=asked["request_id"])["answer"] == {"text": "yes"}
    silent = daemon.call("ask_user", question="Ship it?", timeout_seconds=0.1)
    assert (silent["status"], silent["answer"]) == ("expired", None)
    assert daemon.refusal("ask_user", question="?", input_schema={"type": 3})["code"] == "bad_schema"


def test_the_commands_clone_run_and_follow(daemon, tmp_path):
    (tmp_path / "payload.json").write_bytes(b'\xef\xbb\xbf{"calls": [{"label": "first"}]}\r\n')
    assert daemon.cli("flows", "clone", "parent", "typed").stdout == "Made typed.\n"
    shown = daemon.cli("flows", "run", "typed", "--payload", tmp_path / "payload.json", "--follow")
    assert all(it in shown.stdout for it in ("Looking around.", "first", "report é.md", "typed is SUCCEEDED")), shown
    failed = daemon.cli("flows", "run", "worker", "--payload", '{"fail": "No SBOM."}', "--follow")
    assert (failed.returncode, failed.stderr) == (1, "No SBOM.\n")
