"""Whatever fails during a dispatch, each piece of work ends up on its board once."""

import fcntl
import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import httpx
import pytest

from tests.support.beads import board_file, close, issue, seed
from tests.support.portfolio import hold, titles
from tests.support.servers import Answer, forward
from tests.support.waiting import eventually

LABELS = ("a", "b", "c")
WANTED = [f"Work {label}" for label in LABELS]
STEPS = (
    "reading blockers",
    "before sending",
    "team has the request",
    "team has journaled",
    "team has written",
    "recording",
)


def journaled(team):
    for path in team.home.glob("boards/*/journal.sqlite3"):
        with closing(sqlite3.connect(path)) as connection, suppress(sqlite3.OperationalError):
            return connection.execute("SELECT count(*) FROM keys").fetchone()[0]
    return 0


@pytest.mark.parametrize("victim", ["pm", "web"])
@pytest.mark.parametrize("step", STEPS)
@pytest.mark.processes
def test_sigkill_at_each_step_of_an_autodispatch(fleet, via_proxy, step, victim):
    pm, api, web = fleet.pm, fleet.api, fleet.web
    seed(api, issue("bd-1", status="closed"))
    seed(web, issue("bd-0"))
    for label in LABELS:
        hold(pm, label, "bd-1")
    team = api if step == "reading blockers" else web
    proxy, reached, killed = via_proxy(pm, team), threading.Event(), threading.Event()
    pm.call("portfolio_plan")

    def stall(request):
        if request.path == "/healthz" or (team is web and request.path != "/a2a") or killed.is_set():
            return forward(request, team.url)
        if step in ("team has written", "recording"):
            answer = forward(request, team.url)
            if step == "recording" and not reached.is_set():
                os.mkfifo(fifo)
            reached.set()
            return answer if step == "recording" or killed.wait(30) is False else None
        reached.set()
        if step in ("reading blockers", "before sending"):
            killed.wait(30)
        return forward(request, team.url)

    proxy.answer = stall
    # Opening a FIFO for writing blocks, which stops a daemon just before it writes that file.
    fifo = {
        "team has journaled": board_file(web).with_name(".issues.jsonl.protoagent.tmp"),
        "recording": pm.home / ".portfolio_links.json.protoagent.tmp",
    }.get(step)
    with ThreadPoolExecutor() as pool, ExitStack() as obstacles:
        if step == "team has journaled":
            os.mkfifo(fifo)
        if fifo:
            obstacles.callback(
                lambda: (
                    reader := os.open(fifo, os.O_RDONLY | os.O_NONBLOCK),
                    fifo.unlink(missing_ok=True),
                    os.close(reader),
                )
            )
        if step == "team has the request":
            fcntl.flock(obstacles.enter_context(board_file(web).with_name(".write.lock").open("a")), fcntl.LOCK_EX)
        interrupted = pool.submit(pm.request, "POST", "/api/tools/portfolio_autodispatch")
        assert reached.wait(30)
        if step == "team has journaled":
            eventually(lambda: journaled(web))
        getattr(fleet, victim).kill()
        killed.set()
    assert isinstance(interrupted.exception(), httpx.TransportError) == (victim == "pm")

    getattr(fleet, victim).start()
    assert pm.call("portfolio_autodispatch")["errors"] == []
    assert titles(web) == ["Title of bd-0", *WANTED]
    assert len(board_file(web).read_text().splitlines()) == 4
    recorded = {it["title"]: it["dispatched_feature"] for it in pm.call("portfolio_plan")["links"]}
    assert recorded == {it["title"]: it["id"] for it in web.features() if it["id"] != "bd-0"}


def task(state, text):
    result = {"task": {"id": "t", "status": {"state": state}, "artifacts": [{"parts": [{"text": text}]}]}}
    return Answer({"jsonrpc": "2.0", "id": 1, "result": result})


def test_no_answer_short_of_a_feature_counts_and_each_retry_has_the_same_key(daemons, via_proxy):
    api, web = daemons.team("team-api"), daemons.team("team-web")
    pm = daemons.pm(api, web, dispatch_timeout_s=1.5)
    seed(api, issue("bd-1", status="closed"))
    link = hold(pm, "a", "bd-1")
    pm.call("portfolio_boards")
    proxy = via_proxy(pm, web)

    def deliver_and_hang(request):
        forward(request, web.url)
        proxy.closing.wait(30)

    failures = {
        "ended the task as failed: Out of disk": lambda _: task("TASK_STATE_FAILED", "Out of disk"),
        "It said: Error: no can do": lambda _: task("TASK_STATE_COMPLETED", "Error: no can do"),
        "It said: Created bd-9, which is ready": lambda _: task("TASK_STATE_COMPLETED", "Created bd-9, which is ready"),
        "refused: No": lambda _: Answer({"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": "No"}}),
        "did not answer within 1.5 s": deliver_and_hang,
    }
    for cause, answer in failures.items():
        proxy.answer = answer
        result = pm.call("portfolio_autodispatch")
        assert result["dispatched"] == []
        [error] = result["errors"]
        assert (error["link"], error["board"]) == (link["id"], "team-web") and cause in error["error"]
        assert not pm.call("portfolio_plan")["links"][0]["dispatched"]

    proxy.answer = lambda request: forward(request, web.url)
    [sent] = pm.call("portfolio_autodispatch")["dispatched"]
    assert [it["id"] for it in web.features()] == [sent["feature"]]
    keys = [it.json()["params"]["message"]["parts"][1]["data"]["key"] for it in proxy.requests if it.path == "/a2a"]
    assert len(keys) == 6 and len(set(keys)) == 1


@pytest.mark.processes
def test_a_lost_reply_does_not_double_a_dispatch_that_has_no_key(fleet, via_proxy):
    fleet.pm.call("portfolio_boards")
    proxy = via_proxy(fleet.pm, fleet.api)
    proxy.answer = lambda request: forward(request, fleet.api.url) and None
    call = {"board": "team-api", "title": "Once", "spec": "S"}
    assert "safe to send again" in fleet.pm.refusal("portfolio_dispatch", **call)["detail"]
    [made] = fleet.api.features()
    close(fleet.api, made["id"])
    fleet.pm.kill()
    fleet.pm.start()

    proxy.answer = lambda request: forward(request, fleet.api.url)
    assert fleet.pm.call("portfolio_dispatch", **call)["feature"]["id"] == made["id"]
    assert fleet.pm.call("portfolio_dispatch", **call)["created"]


def test_overlapping_autodispatches_make_and_report_each_feature_once(fleet):
    seed(fleet.api, issue("bd-1", status="closed"))
    for label in LABELS:
        hold(fleet.pm, label, "bd-1")
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: fleet.pm.call("portfolio_autodispatch"), range(6)))
    assert sorted(it["title"] for result in results for it in result["dispatched"]) == WANTED
    assert titles(fleet.web) == WANTED


def test_links_added_together_or_during_an_autodispatch_are_all_kept(fleet, via_proxy):
    pm = fleet.pm
    seed(fleet.api, issue("bd-1", status="closed"), issue("bd-2"))
    hold(pm, "a", "bd-1")
    hold(pm, "b", "bd-1")
    proxy, sending, go_on = via_proxy(pm, fleet.web), threading.Event(), threading.Event()
    proxy.answer = lambda request: (sending.set(), go_on.wait(30), forward(request, fleet.web.url))[-1]
    with ThreadPoolExecutor(9) as pool:
        running = pool.submit(pm.call, "portfolio_autodispatch")
        assert sending.wait(30)
        list(pool.map(lambda n: hold(pm, f"new-{n}", "bd-2"), range(16)))
        hold(pm, "b", "bd-2")  # It is queued behind "a", and now has a second blocker.
        go_on.set()
    assert [it["title"] for it in running.result()["dispatched"]] == ["Work a"] == titles(fleet.web)
    links = pm.restart().call("portfolio_plan")["links"]
    assert (len(links), [it["from_feature"] for it in links if it["dispatched"]]) == (19, ["a"])
