import json

import pytest

from tests.support.a2a import results, stream
from tests.support.servers import Answer
from tests.support.waiting import eventually

PUSH = "tasks/pushNotificationConfig"


def saying(text, part=None, **configuration):
    message = {"role": "user", "messageId": "m", "parts": [part or {"kind": "text", "text": text}]}
    return {"message": message, "configuration": configuration}


def test_a_caller_with_no_version_header_is_answered_in_0_3(agent):
    task = agent.rpc("message/send", saying("echo"), version=None)["result"]
    assert (task["kind"], task["status"]["state"]) == ("task", "completed")
    assert task["artifacts"][0]["parts"][0] == {"kind": "text", "text": "second: echo"}
    assert agent.rpc("tasks/get", {"id": task["id"]}, version="0.3.0")["result"] == task


def test_a_0_3_stream_ends_with_a_final_status(agent):
    with stream(agent, "message/stream", saying("count"), version="0.3") as lines:
        events = list(results(lines))
    assert {it["kind"] for it in events} == {"task", "status-update", "artifact-update"}
    assert (events[-1]["final"], events[-1]["status"]["state"]) == (True, "completed")


def test_a_0_3_task_can_be_watched_and_cancelled(agent, server):
    hook = server(lambda _: Answer())
    task = agent.rpc("message/send", saying("hold", blocking=False), version=None)["result"]
    config = {"taskId": task["id"], "pushNotificationConfig": {"id": "one", "url": hook.url}}
    assert agent.rpc(f"{PUSH}/set", config, version=None)["result"] == config
    assert agent.rpc(f"{PUSH}/list", {"id": task["id"]}, version=None)["result"] == [config]
    with stream(agent, "tasks/resubscribe", {"id": task["id"]}, version="0.3") as lines:
        assert next(results(lines))["status"]["state"] == "working"
        assert agent.rpc("tasks/cancel", {"id": task["id"]}, version=None)["result"]["status"]["state"] == "canceled"
        assert list(results(lines))[-1]["final"]
    pushed = eventually(lambda: hook.requests)[0].json()
    assert (pushed["kind"], pushed["id"], pushed["status"]["state"]) == ("task", task["id"], "canceled")
    named = {"id": task["id"], "pushNotificationConfigId": "one"}
    assert agent.rpc(f"{PUSH}/delete", named, version=None)["result"] is None
    assert agent.rpc(f"{PUSH}/get", named, version=None)["error"]["code"] == -32001


@pytest.mark.parametrize("method", ["message/send", "message/stream"])
@pytest.mark.parametrize(
    "params",
    [
        {},
        saying("refuse"),
        saying("echo", historyLength=2**40),
        saying("", {"kind": "data", "data": {"big": 10**400}}),
        saying("", {"kind": "file", "file": {"bytes": "é"}}),
        *[saying("", {"kind": "data", "data": json.loads('{"a":' * n + "1" + "}" * n)}) for n in (33, 55)],
    ],
)
def test_bad_0_3_params_are_refused(agent, method, params):
    assert agent.rpc(method, params, version=None)["error"]["code"] == -32602


@pytest.mark.parametrize(
    ("method", "version", "code"),
    [("GetTask", None, -32009), ("GetTask", "2.0", -32009), ("tasks/get", "1.0", -32601), ("tasks/fly", None, -32601)],
)
def test_a_method_belongs_to_its_version(agent, method, version, code):
    assert agent.rpc(method, {"id": "none"}, version=version)["error"]["code"] == code
