import sqlite3
from contextlib import closing

import pytest

from tests.support.a2a import agent_config, held, saying
from tests.support.servers import Answer
from tests.support.waiting import eventually, stays

CREATE = "CreateTaskPushNotificationConfig"


def states(hook):
    events = [next(iter(request.json().values())) for request in hook.requests]
    return [it["status"]["state"].removeprefix("TASK_STATE_") for it in events if "status" in it]


def ends_awaited(agent):
    with closing(sqlite3.connect(agent.home / "a2a_tasks.sqlite3")) as stored:
        return stored.execute("SELECT sum(awaits_end) FROM push_configs").fetchone()[0]


def test_an_end_that_a_stop_kept_from_a_webhook_is_sent_at_the_next_start_and_only_then(daemons, server):
    answer = [Answer(status=503)]
    hook = server(lambda _: answer[0])
    agent = daemons.start("stopped", agent_config(push_allowed_hosts=["127.0.0.1"]))
    task = agent.rpc("SendMessage", saying("count", {"taskPushNotificationConfig": {"url": hook.url}}))["result"][
        "task"
    ]
    agent.stop()
    answer[0] = Answer()
    hook.requests.clear()
    agent.start()
    eventually(lambda: states(hook) == ["COMPLETED"])
    assert hook.requests[0].json()["task"]["artifacts"] == task["artifacts"]
    agent.restart()
    stays(lambda: len(hook.requests) == 1, 0.3)


def test_a_webhook_gets_the_events_in_order_with_its_secrets_after_retries(agent, server):
    answers = [Answer(status=503), None]
    hook = server(lambda _: answers.pop() if answers else Answer())
    secrets = {"token": "hook-token", "authentication": {"scheme": "Bearer", "credentials": "hook-secret"}}
    task = held(agent, taskPushNotificationConfig={"url": hook.url, **secrets})
    agent.call("release", context=task["contextId"])
    eventually(lambda: states(hook) == ["WORKING"] * 3 + ["COMPLETED"], explain=lambda: states(hook))
    headers = hook.requests[-1].headers
    assert (headers["X-A2A-Notification-Token"], headers["Authorization"]) == ("hook-token", "Bearer hook-secret")
    listed = str(agent.rpc("ListTaskPushNotificationConfigs", {"taskId": task["id"]})["result"])
    assert hook.url in listed and "hook-" not in listed + agent.log
    assert {file.stat().st_mode & 0o777 for file in agent.home.glob("a2a_tasks.*")} == {0o600}


def test_a_hanging_webhook_does_not_hold_the_task_up(agent, server):
    hook = server(lambda _: hook.closing.wait() and Answer())
    answer = agent.rpc("SendMessage", saying("count", {"taskPushNotificationConfig": {"url": hook.url}}))
    assert answer["result"]["task"]["status"]["state"] == "TASK_STATE_COMPLETED"
    assert len(eventually(lambda: hook.requests)) == 1
    agent.rpc("DeleteTaskPushNotificationConfig", dict.fromkeys(["taskId", "id"], answer["result"]["task"]["id"]))


def test_a_redirect_is_neither_followed_nor_retried(agent, server):
    elsewhere = server(lambda _: Answer())
    hook = server(lambda _: Answer(status=307, headers={"Location": elsewhere.url}))
    agent.rpc("SendMessage", saying("echo", {"taskPushNotificationConfig": {"url": hook.url}}))
    eventually(lambda: "answered 307" in agent.log)
    assert (len(hook.requests), elsewhere.requests) == (1, [])


@pytest.mark.processes
def test_configs_outlive_a_crash_and_are_screened_again_when_used(daemons, server):
    hook = server(lambda _: Answer())
    agent = daemons.start("crashed", agent_config(push_allowed_hosts=["127.0.0.1"]))

    def crash_while_working():
        assert "result" in agent.rpc(CREATE, {"taskId": held(agent)["id"], "url": hook.url})
        agent.kill()

    crash_while_working()
    agent.start()
    eventually(lambda: states(hook) == ["FAILED"])
    eventually(lambda: not ends_awaited(agent))
    crash_while_working()
    agent.configure(agent_config())
    agent.start()
    eventually(lambda: "not a public address" in agent.log)
    refusal = agent.rpc("SendMessage", saying("echo", {"taskPushNotificationConfig": {"url": hook.url}}))["error"]
    assert "a2a.push_allowed_hosts" in refusal["message"]
    stays(lambda: states(hook) == ["FAILED"], 0.3)


@pytest.mark.parametrize(
    "secret", [{"token": "a\r\nX-More: b"}, {"authentication": {"scheme": "Bearer", "credentials": "é"}}]
)
def test_a_secret_that_cannot_be_a_header_is_refused(agent, server, secret):
    config = {"taskId": held(agent)["id"], "url": server(lambda _: Answer()).url, **secret}
    assert "printable ASCII" in agent.rpc(CREATE, config)["error"]["message"]


def test_a_task_has_at_most_ten_configs(agent, server):
    task, url = agent.rpc("SendMessage", saying("echo"))["result"]["task"], server(lambda _: Answer()).url
    answers = [agent.rpc(CREATE, {"taskId": task["id"], "id": f"c{n}", "url": url}) for n in (*range(11), 0)]
    assert ["result" in it for it in answers] == [True] * 10 + [False, True]
