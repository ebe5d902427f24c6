import pytest

from tests.support.servers import Answer, serve


@pytest.fixture(scope="module")
def agent():
    with serve(None) as server:
        yield server


@pytest.fixture(scope="module")
def daemon(shared_daemons, agent):
    real = shared_daemons.start("real", token="real-token")
    delegates = [
        {"name": "peer", "type": "a2a", "url": f"{agent.url}/a2a/", "auth": {"token": "peer-token"}},
        {"name": "hasty", "type": "a2a", "url": agent.url, "timeout_s": 0.8},
        {"name": "real", "type": "a2a", "url": real.url, "auth": {"scheme": "Bearer", "token": real.token}},
        {"name": "stranger", "type": "a2a", "url": real.url},
    ]
    return shared_daemons.start("host", {"plugins": {"enabled": ["delegates"]}, "delegates": delegates})


def result(value):
    return Answer({"jsonrpc": "2.0", "id": 1, "result": value})


def task(state, text=""):
    return {"id": "t1", "status": {"state": f"TASK_STATE_{state}"}, "artifacts": [{"parts": [{"text": text}]}]}


def failure(daemon, target="peer"):
    return daemon.refusal("delegate_to", target=target, query="go")["detail"]


@pytest.mark.parametrize("answer", [{"task": task("COMPLETED", "hi")}, {"message": {"parts": [{"text": "hi"}]}}])
def test_a_completed_task_or_a_message_is_the_reply(daemon, agent, answer):
    agent.answer = lambda _: result(answer)
    assert daemon.call("delegate_to", target="peer", query="é?")["reply"] == "hi"
    sent = agent.requests[-1]
    assert (sent.path, sent.headers["Authorization"]) == ("/a2a", "Bearer peer-token")
    assert sent.json()["params"]["message"]["parts"] == [{"text": "é?"}]


def test_a_working_task_is_polled_to_its_end(daemon, agent):
    answers = iter([result({"task": task("WORKING")}), result(task("COMPLETED", "done"))])
    agent.answer = lambda _: next(answers)
    assert daemon.call("delegate_to", target="peer", query="go")["reply"] == "done"
    assert (agent.requests[-1].json()["method"], agent.requests[-1].json()["params"]) == ("GetTask", {"id": "t1"})


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (result({"task": task("FAILED", "no luck, peer-token")}), "as failed: no luck, [redacted]"),
        (result({"task": task("INPUT_REQUIRED", "which?")}), "as input_required: which?"),
        (Answer({"error": {"code": -32602, "message": "bad peer-token"}}), "refused: bad [redacted]"),
        (result({}), "neither a task nor a message"),
        (Answer(b"<html>", headers={"Content-Type": "text/html"}), "text/html that is not valid JSON"),
        (Answer([]), "unexpected shape"),
        (Answer(b"", 404), "answered 404"),
        (Answer(b"{", headers={"Content-Length": 99}), "broke off"),
        (None, "broke off"),
    ],
)
def test_anything_else_is_a_failure_with_its_cause(daemon, agent, answer, said):
    agent.answer = lambda _: answer
    assert said in failure(daemon)


def test_a_redirect_is_not_followed(daemon, agent, server):
    elsewhere = server(lambda _: Answer({}))
    agent.answer = lambda _: Answer(b"", 307, {"Location": elsewhere.url})
    assert "redirect" in failure(daemon) and elsewhere.requests == []


def test_an_agent_that_hangs_or_never_finishes_times_out(daemon, agent):
    agent.answer = lambda _: agent.closing.wait() and None
    assert "within 0.8 s" in failure(daemon, "hasty")
    agent.answer = lambda _: result({"task": task("WORKING")})
    assert "within 0.8 s" in failure(daemon, "hasty")


def test_a_real_daemons_refusals_come_through(daemon):
    assert "real refused: real has no model to read free text" in failure(daemon, "real")
    assert "refused the token (401)" in failure(daemon, "stranger")
