import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from a2a.server.context import ServerCallContext
from a2a.types import a2a_pb2 as pb

from protoagent.a2a import task_store
from protoagent.a2a.task_store import StoredTasks

CALLER = ServerCallContext()
INVALID_PARAMS = -32602


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team(token="team-token", process=True)


def message(*parts, **fields):
    return {"message": {"role": "ROLE_USER", "messageId": str(uuid.uuid4()), "parts": list(parts), **fields}}


def dispatch(key, **fields):
    return message(
        {"text": "Do it."}, {"data": {"skill": "create_feature", "key": key, "title": key, "spec": "S"} | fields}
    )


def data_of(answer):
    return answer["result"]["task"]["artifacts"][0]["parts"][1]["data"]


def task(name, state):
    return pb.Task(id=name, context_id="c", status=pb.TaskStatus(state=state))


def test_the_card_names_the_agent_its_address_and_its_skills(team):
    card = team.ok("GET", "/.well-known/agent-card.json")
    assert (card["name"], card["supportedInterfaces"][0]["url"]) == ("team", f"{team.url}/a2a")
    assert "create_feature" in [skill["id"] for skill in card["skills"]]


def test_one_key_makes_one_ready_feature_even_across_a_crash(team):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: team.rpc("SendMessage", dispatch("once", priority=1)), range(6)))
    team.kill()
    answers.append(team.start().rpc("SendMessage", dispatch("once")))

    [feature] = [it for it in team.features() if it["title"] == "once"]
    assert (feature["board_state"], feature["priority"]) == ("ready", 1)
    assert {data_of(it)["feature"]["id"] for it in answers} == {feature["id"]}
    assert sum(data_of(it)["created"] for it in answers) == 1
    stored = team.rpc("GetTask", {"id": answers[0]["result"]["task"]["id"]})["result"]
    assert stored["status"]["state"] == "TASK_STATE_COMPLETED"
    assert team.rpc("CancelTask", {"id": stored["id"]})["error"]["code"] == -32002


@pytest.mark.parametrize(
    ("params", "said"),
    [
        (dispatch("refused", title=" "), "title"),
        (dispatch("refused", title="x" * 501), "500 bytes"),
        (dispatch("refused", skill="fly"), "no skill named fly"),
        (message({"text": "hello"}), "create_feature"),
    ],
)
def test_a_refusal_is_a_json_rpc_error_and_makes_nothing(team, params, said):
    before = team.features()
    error = team.rpc("SendMessage", params)["error"]
    assert error["code"] == INVALID_PARAMS and said in error["message"]
    assert team.features() == before


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        ("Fly", {}, -32601),
        ("GetTask", {"id": "none"}, -32001),
        ("SendMessage", message({"text": "x"}, taskId="none"), -32001),
        *[("SendMessage", it, INVALID_PARAMS) for it in (None, 1, "ab", [], [[]], {}, {"message": 1}, message())],
        ("SendMessage", message({"raw": "é"}), INVALID_PARAMS),
        ("SendMessage", message({"data": 10**400}), INVALID_PARAMS),
        ("ListTasks", {"pageSize": -1}, INVALID_PARAMS),
        ("ListTasks", {"pageToken": "x"}, INVALID_PARAMS),
        ("ListTasks", {"statusTimestampAfter": "soon"}, INVALID_PARAMS),
    ],
)
def test_a_bad_call_gets_its_json_rpc_code(team, method, params, code):
    assert team.rpc(method, params)["error"]["code"] == code


@pytest.mark.parametrize(("body", "code"), [(b"{", -32700), (b"[]", -32600), (b'{"method": 1}', -32600)])
def test_a_bad_envelope_gets_its_json_rpc_code(team, body, code):
    assert team.request("POST", "/a2a/", content=body).json()["error"]["code"] == code


@pytest.mark.parametrize("extra", ["1e999", *('{"a":' * n + "1" + "}" * n for n in (*range(27, 36), 58))], ids=len)
def test_a_message_is_either_refused_or_can_be_read_back(team, extra):
    key = f"odd-{len(extra)}"
    call = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": dispatch(key, extra="HERE")}
    body = json.dumps(call).replace('"HERE"', extra)
    answer = team.request("POST", "/a2a", content=body, headers={"A2A-Version": "1.0"}).json()
    assert "result" in answer or answer["error"]["code"] in (INVALID_PARAMS, -32700)
    assert ("result" in answer) == (key in [it["title"] for it in team.features()])
    assert "result" in team.rpc("ListTasks", {})


async def test_only_the_newest_finished_tasks_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(task_store, "KEPT_TASKS", 3)
    store = StoredTasks(tmp_path / "tasks")
    await store.save(task("working", pb.TASK_STATE_WORKING), CALLER)
    for number in range(10):
        await store.save(task(str(number), pb.TASK_STATE_COMPLETED), CALLER)
    first = await store.list(pb.ListTasksRequest(page_size=3), CALLER)
    second = await store.list(pb.ListTasksRequest(page_size=3, page_token=first.next_page_token), CALLER)
    store.close()
    assert [it.id for it in (*first.tasks, *second.tasks)] == ["9", "8", "7", "working"]
    assert (first.total_size, second.next_page_token) == (4, "")


async def test_a_task_left_working_has_failed_after_a_restart(daemons):
    daemon = daemons.new("restarted")
    store = StoredTasks(daemon.home / "a2a_tasks.sqlite3")
    await store.save(task("left", pb.TASK_STATE_WORKING), CALLER)
    store.close()
    status = daemon.start().rpc("GetTask", {"id": "left"})["result"]["status"]
    assert status["state"] == "TASK_STATE_FAILED" and "restarted" in status["message"]["parts"][0]["text"]
