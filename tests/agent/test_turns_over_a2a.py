import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.gateway import calls, fails, says
from tests.support.servers import forward
from tests.support.waiting import eventually


def send(daemon, text, message_id, configuration=None, **fields):
    message = {"role": "ROLE_USER", "messageId": message_id, "parts": [{"text": text}], **fields}
    answer = daemon.rpc("SendMessage", {"message": message, "configuration": configuration or {}})
    return answer["result"]["task"] if "result" in answer else answer


def said(task):
    assert task["status"]["state"] == "TASK_STATE_COMPLETED", task
    return task["artifacts"][0]["parts"][0]["text"]


def dispatch(title):
    return calls("portfolio_dispatch", board="team", title=title, spec="Do it.", force=True)


@pytest.fixture(scope="module")
def team(shared_daemons, shared_gateway):
    return shared_daemons.team(config=shared_gateway.config)


@pytest.fixture(scope="module")
def pm(shared_daemons, shared_gateway, team):
    return shared_daemons.pm(team, config=shared_gateway.config)


def titled(team, start):
    return [it for it in team.features() if it["title"].startswith(start)]


def test_an_answer_that_was_cut_short_says_so(pm, shared_gateway):
    shared_gateway.script(says("The first half", finish="length"))
    task = send(pm, "Tell me all.", "cut")
    assert said(task).startswith("The first half") and "cut short" in said(task)
    assert "cut short" in pm.request("GET", f"/console/chat?id={task['contextId']}").text


def test_with_no_model_free_text_gets_an_error_that_says_what_to_set(daemons):
    bare = daemons.start("bare")
    assert "set model.api_base and model.name" in send(bare, "Hello", "m")["error"]["message"]
    refused = bare.cli("chat", "Hello")
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1 and "model.api_base" in refused.stderr


@pytest.mark.parametrize("fields", [{}, {"contextId": "given"}], ids=["no context", "context"])
def test_the_same_message_sent_again_dispatches_once(pm, team, shared_gateway, fields):
    title = f"Once {len(fields)}"
    shared_gateway.script(dispatch(title), fails(503), says("Sent."), dispatch(f"{title}, reworded"))
    with ThreadPoolExecutor() as pool:
        tasks = list(pool.map(lambda _: send(pm, "Send it.", "same", **fields), range(3)))
    tasks.append(send(pm, "Send it.", "same", **fields))

    assert {(said(it), it["contextId"]) for it in tasks} == {("Sent.", tasks[0]["contextId"])}
    assert (len(titled(team, title)), len(shared_gateway.requests)) == (1, 3)
    assert tasks[0]["artifacts"][0]["parts"][1]["data"]["usage"]["cost_usd"] is None


def test_a_reused_message_id_with_other_words_is_a_new_turn_of_the_conversation(pm, shared_gateway):
    shared_gateway.script(says("First."), says("Second."))
    first = send(pm, "One", "1")
    assert said(send(pm, "Two", "1", contextId=first["contextId"])) == "Second."
    assert [it["content"] for it in shared_gateway.bodies[1]["messages"][1:]] == ["One", "First.", "Two"]


def test_a_streaming_caller_hears_text_and_tool_calls(pm, shared_gateway):
    shared_gateway.script(says("Looking.", calls=[("portfolio_plan", {})]), says("Nothing is held."))
    message = {"role": "ROLE_USER", "messageId": "streamed", "parts": [{"text": "Anything held?"}]}
    call = {"jsonrpc": "2.0", "id": 1, "method": "SendStreamingMessage", "params": {"message": message}}
    heard = pm.request("POST", "/a2a", {"A2A-Version": "1.0"}, json=call).text

    expected = ["Looking.", "Calling portfolio_plan.", "Nothing is held.", "TASK_STATE_COMPLETED"]
    assert sorted(expected, key=heard.index) == expected


def test_a_turn_can_be_followed_and_cancelled(pm, shared_gateway):
    shared_gateway.script(says("So far so ", pause=threading.Event()), says("Free again."))
    task = send(pm, "Think.", "slow", {"returnImmediately": True})
    eventually(lambda: "So" in json.dumps(pm.rpc("GetTask", {"id": task["id"]})["result"].get("artifacts")))

    assert pm.rpc("CancelTask", {"id": task["id"]})["result"]["status"]["state"] == "TASK_STATE_CANCELED"
    assert said(send(pm, "Next.", "next", contextId=task["contextId"])) == "Free again."


@pytest.mark.parametrize(
    ("script", "why"), [([fails(401)], "OPENAI_API_KEY"), ([calls("portfolio_plan")] * 20, "model.max_steps")]
)
def test_a_turn_with_no_answer_is_a_failed_task(pm, shared_gateway, script, why):
    shared_gateway.script(*script)
    status = send(pm, "Try.", why)["status"]
    assert status["state"] == "TASK_STATE_FAILED" and why in status["message"]["parts"][0]["text"]


def test_a_lead_turns_prose_into_ready_features(team, shared_gateway):
    def second(body):
        first = json.loads(body["messages"][-1]["content"])["id"]
        return calls("board_create_feature", title="Export page", spec="S", ready=True, depends_on=[first])

    shared_gateway.script(calls("board_create_feature", title="Export API", spec="S", ready=True), second)
    said(send(team, "We need CSV export.", "prose"))

    assert "ready=true" in shared_gateway.bodies[0]["messages"][0]["content"]
    assert "board_create_feature" in shared_gateway.offered(0)
    made = {it["title"]: it for it in titled(team, "Export")}
    assert made["Export API"]["board_state"] == made["Export page"]["board_state"] == "ready"
    assert made["Export page"]["depends_on"] == [made["Export API"]["id"]]


@pytest.mark.processes
@pytest.mark.parametrize("moment", ["before the team hears", "before the PM hears", "after the PM hears"])
def test_a_pm_that_is_killed_in_mid_turn_dispatches_once(daemons, gateway, server, team, moment):
    pm, armed = daemons.pm(config=gateway.config), [True]

    def relay(request):
        if request.method != "POST" or not armed or moment == "after the PM hears":
            return forward(request, team.url)
        armed.clear()
        if moment == "before the PM hears":
            forward(request, team.url)
        pm.process.kill()
        return None

    def model(body):
        """Dispatches, in new words each time, unless it has been shown that the work went out."""
        if '"feature"' not in body["messages"][-1]["content"]:
            return dispatch(f"{moment} {len(gateway.requests)}")
        if armed:
            armed.clear()
            pm.process.kill()
        return says("Sent.")

    gateway.otherwise = model
    pm.add(team, url=server(relay).url)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(send, pm, "Send it.", "killed").exception()
    pm.process.wait()

    assert said(send(pm.start(), "Send it.", "killed")) == "Sent."
    assert [it["title"] for it in titled(team, moment)] == [f"{moment} 1"]


def test_the_pm_token_gets_neither_the_owners_tools_nor_their_conversations(daemons, gateway):
    team = daemons.team(token="the-owners-token", config=gateway.config | {"auth": {"pm_token": "the-pms-token"}})
    said(send(team, "A private word.", "1", contextId="shared"))
    team.token = "the-pms-token"
    said(send(team, "What was said?", "2", contextId="shared"))

    assert "private word" not in gateway.requests[1].body.decode()
    assert "delegate_to" in gateway.offered(0) and "delegate_to" not in gateway.offered(1)
    assert "board_create_feature" in gateway.offered(1)
