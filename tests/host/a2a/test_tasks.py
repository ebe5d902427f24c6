import sqlite3
from contextlib import closing

import pytest

from tests.support.a2a import agent_config, held, results, saying, stream
from tests.support.waiting import eventually

PM = {"Authorization": "Bearer narrow-token", "A2A-Version": "1.0"}


def text_of(holder):
    return "".join(part.get("text", "") for part in holder["parts"])


def state_of(agent, task):
    return agent.rpc("GetTask", {"id": task["id"]})["result"]["status"]["state"]


def test_the_first_handler_that_takes_a_message_answers_it(agent):
    def answer(text):
        return agent.rpc("SendMessage", saying(text, messageId="m", contextId="c"))["result"]["task"]["artifacts"][0]

    assert answer("echo one")["parts"] == [{"text": "first: echo one"}, {"data": {"id": "m", "context": "c"}}]
    assert text_of(answer("echo two")) == "second: echo two"


def test_tokens_stream_in_batches_and_the_reply_replaces_them(agent):
    with stream(agent, "SendStreamingMessage", saying("count")) as lines:
        first, *events = results(lines)
    *chunks, last = [it["artifactUpdate"] for it in events if "artifactUpdate" in it]
    statuses = [it["statusUpdate"]["status"] for it in events if "statusUpdate" in it]
    assert "".join(text_of(it["artifact"]) for it in chunks) == "".join(f"{number} " for number in range(500))
    assert len(chunks) < 250 and [it.get("append", False) for it in chunks] == [False] + [True] * (len(chunks) - 1)
    assert last["lastChunk"] and not last.get("append")
    assert [text_of(it["message"]) for it in statuses[:-1]] == ["Counting.", "Counted."]
    assert statuses[-1]["state"] == "TASK_STATE_COMPLETED"
    [stored] = agent.rpc("GetTask", {"id": first["task"]["id"]})["result"]["artifacts"]
    assert stored["parts"] == [{"text": "I counted."}, {"data": {"to": "499"}}]


@pytest.mark.parametrize("method", ["SendMessage", "SendStreamingMessage"])
def test_a_refusal_before_anything_is_streamed_is_an_error(agent, method):
    error = agent.rpc(method, saying("refuse", {"returnImmediately": True}))["error"]
    assert (error["code"], error["message"]) == (-32602, "That will not do.")


def test_a_refusal_after_streaming_fails_the_task_and_keeps_its_text(agent):
    task = agent.rpc("SendMessage", saying("refuse late"))["result"]["task"]
    why = task["status"]["message"]
    assert (task["status"]["state"], text_of(task["artifacts"][0])) == ("TASK_STATE_FAILED", "So far")
    assert (text_of(why), why["metadata"]) == ("That will not do.", {"code": "will_not_do"})


@pytest.mark.parametrize("text", ["hold", "hold in silence"])
def test_cancelling_the_task_cancels_its_handler(agent, text):
    task = agent.rpc("SendMessage", saying(text, {"returnImmediately": True}))["result"]["task"]
    assert agent.rpc("CancelTask", {"id": task["id"]})["result"]["status"]["state"] == "TASK_STATE_CANCELED"
    eventually(lambda: task["contextId"] in agent.call("seen")["cancelled"])


def test_a_dropped_stream_is_freed_and_its_task_can_be_followed_again(daemons):
    agent = daemons.start("silent", agent_config(keep_alive_s=3600))
    with stream(agent, "SendStreamingMessage", saying("hold")) as lines:
        task = next(results(lines))["task"]
        assert "artifactUpdate" in next(results(lines)) and agent.call("seen")["streams"] == 1
    eventually(lambda: agent.call("seen") == {"cancelled": [], "streams": 0})
    with stream(agent, "SubscribeToTask", {"id": task["id"]}) as lines:
        assert text_of(next(results(lines))["task"]["artifacts"][0]) == "Held"
        agent.call("release", context=task["contextId"])
        assert list(results(lines))[-1]["statusUpdate"]["status"]["state"] == "TASK_STATE_COMPLETED"


def test_a_silent_stream_gets_keep_alives(daemons):
    agent = daemons.start("chatty", agent_config(keep_alive_s=0.2))
    with stream(agent, "SubscribeToTask", {"id": held(agent)["id"]}) as lines:
        assert next(line for line in lines if not line.startswith("data: ")) == ": keep-alive"


def test_a_message_to_a_working_task_is_refused_and_not_lost(agent):
    task = held(agent)
    assert "contextId" in agent.rpc("SendMessage", saying("echo", taskId=task["id"]))["error"]["message"]
    assert state_of(agent, task) == "TASK_STATE_WORKING"


def test_the_pm_token_sees_only_the_tasks_that_it_started(agent):
    def as_pm(method, params):
        return agent.ok("POST", "/a2a", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers=PM)

    owners, own = held(agent), as_pm("SendMessage", saying("count"))["result"]["task"]
    assert [it["id"] for it in as_pm("ListTasks", {})["result"]["tasks"]] == [own["id"]]
    for method in ("GetTask", "CancelTask", "SubscribeToTask", "ListTaskPushNotificationConfigs"):
        assert as_pm(method, {"id": owners["id"], "taskId": owners["id"]})["error"]["code"] == -32001
    assert state_of(agent, own) == "TASK_STATE_COMPLETED"


def test_stopping_ends_open_streams_and_their_tasks(daemons):
    agent = daemons.start("stopped", agent_config())
    with stream(agent, "SendStreamingMessage", saying("hold")) as lines:
        task = next(results(lines))["task"]
        assert agent.stop() == 0
        list(lines)  # A stream that was cut off would raise here.
    assert state_of(agent.start(), task) == "TASK_STATE_FAILED"


def test_a_raw_executor_gets_what_no_handler_takes(daemons):
    agent = daemons.start("raw", agent_config("scripted", "conformance"))
    waiting = agent.rpc("SendMessage", saying("hello", messageId="tck-input-required"))["result"]["task"]
    assert waiting["status"]["state"] == "TASK_STATE_INPUT_REQUIRED"
    assert "result" in agent.rpc("SendMessage", saying("more", taskId=waiting["id"]))
    assert state_of(agent, waiting) == "TASK_STATE_COMPLETED"
    assert text_of(agent.rpc("SendMessage", saying("echo"))["result"]["task"]["artifacts"][0]) == "second: echo"


def test_a_missing_field_is_named(agent):
    assert "message.message_id" in agent.rpc("SendMessage", saying("echo", messageId=""))["error"]["message"]


def test_a_dispatch_saves_its_task_once(daemons):
    team = daemons.team()
    data = {"skill": "create_feature", "key": "k", "title": "T", "spec": "S"}
    assert "result" in team.rpc("SendMessage", saying("", parts=[{"data": data}]))
    with closing(sqlite3.connect(team.home / "a2a_tasks.sqlite3")) as database:
        assert database.execute("SELECT saved FROM tasks").fetchall() == [(1,)]  # Each save takes the next number.
