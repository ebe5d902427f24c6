import signal
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.support.flows import execution, flow_daemon, outcomes, question, reaches, trigger
from tests.support.waiting import eventually


def lines(path):
    return sorted(path.read_text().split()) if path.exists() else []


def workers(log, count, **payload):
    return [{"payload": {"log": str(log), "name": f"w{n}", "costs": [0.5], **payload}} for n in range(count)]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_survives_a_stop_at_each_park_and_repeats_nothing(daemons, tmp_path, number):
    daemon, log, gate = flow_daemon(daemons), tmp_path / "log", tmp_path / "gate"
    run = trigger(daemon, ask=3 * 86400, log=str(log), cost=1, calls=workers(log, 6, until=str(gate)))
    asked = question(daemon, run)
    assert daemon.stop(number) == (0 if number == signal.SIGTERM else -number)
    daemon.start()
    assert daemon.ok("GET", "/api/approvals")["approvals"] == [asked]
    daemon.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {"selected": ["api"]}})
    before = reaches(daemon, run, "WAITING_FOR_CHILDREN")
    eventually(lambda: execution(daemon, run)["cost_usd"] == 3)
    daemon.stop(number)
    gate.touch()
    done = reaches(daemon.start(), run)
    assert (done["state"], done["cost_usd"], done["progress"]) == ("SUCCEEDED", 4, ["Looking around."])
    assert [it["id"] for it in done["children"]] == [it["id"] for it in before["children"]]
    assert outcomes(done["result"]) == ["SUCCEEDED"] * 6
    assert done["result"]["answer"]["answer"]["selected"] == ["api"]
    assert lines(log) == ["parent", "w0", "w1", "w2", "w3", "w4", "w5"]


def test_kills_during_the_fan_out_never_make_a_second_child(daemons, tmp_path):
    daemon = flow_daemon(daemons)
    run = trigger(daemon, calls=[{"label": str(n), "payload": {"costs": [0.25]}} for n in range(25)])
    for started in (2, 9, 17):
        eventually(lambda started=started: len(execution(daemon, run)["children"]) >= started, interval=0.005)
        daemon.kill()
        daemon.start()
    done = reaches(daemon, run)
    assert [(it["label"], it["state"]) for it in done["children"]] == [(str(n), "SUCCEEDED") for n in range(25)]
    assert done["cost_usd"] == 6.25


def test_deadlines_pass_while_the_daemon_is_down(daemons):
    daemon = flow_daemon(daemons, child_wait_seconds=4, max_parallel=1)
    waiting = trigger(daemon, calls=[{"payload": {"until": "no-such-file"}}] * 2)
    reaches(daemon, waiting, "WAITING_FOR_CHILDREN")
    asking = trigger(daemon, ask=4)
    deadline = question(daemon, asking)["expires_at"]
    daemon.kill()
    time.sleep(max(0, (datetime.fromisoformat(deadline) - datetime.now(UTC)).total_seconds()))
    daemon.configure({**daemon.config, "flows": {}})
    answer = reaches(daemon.start(), asking)["result"]["answer"]
    assert (answer["status"], answer["expires_at"], answer["answer"]) == ("expired", deadline, {})
    children = reaches(daemon, waiting)["result"]["children"]
    assert [(it["state"], it["reason"]) for it in children] == [("EXPIRED", "wait_expired")] * 2


def test_a_parked_run_outlives_its_working_time_and_any_number_of_restarts(daemons):
    daemon = flow_daemon(daemons)
    run = daemon.call("run_flow", flow="parent", payload={"ask": 86400}, timeout_seconds=3, wait=True)["id"]
    asked = question(daemon, run)
    time.sleep(3)
    daemon.kill()
    with closing(sqlite3.connect(daemon.home / "flows/steps.sqlite3")) as db, db:
        assert db.execute("UPDATE workflow_status SET recovery_attempts = 5000").rowcount == 1
    daemon.start().ok("POST", f"/api/approvals/{asked['id']}", {"answer": {}})
    assert reaches(daemon, run)["state"] == "SUCCEEDED"


def test_dbos_is_loaded_only_for_work_and_a_broken_database_is_named(daemons):
    daemon, steps = flow_daemon(daemons), daemons.folder / "homes/flows/flows/steps.sqlite3"
    assert daemon.ok("GET", "/api/v1/executions")["executions"] == []
    assert not steps.exists()
    steps.parent.mkdir(exist_ok=True)
    steps.write_text("not a database, though long enough to have a header")
    refused = daemon.request("POST", "/api/v1/flows/worker/trigger")
    assert (refused.status_code, str(steps) in refused.json()["detail"]) == (503, True)
    assert daemon.ok("GET", "/api/v1/executions")["executions"] == []
    steps.unlink()
    assert reaches(daemon, trigger(daemon, "worker"))["state"] == "SUCCEEDED"


def test_a_run_is_kept_while_its_plugin_is_not_loaded(daemons):
    daemon = flow_daemon(daemons)
    run, config = trigger(daemon, ask=600), daemon.config
    asked = question(daemon, run)
    daemon.configure({"plugins": {"enabled": ["flows"]}})
    daemon.restart()
    eventually(lambda: "is on hold" in daemon.log)
    daemon.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {}})
    daemon.configure(config)
    assert reaches(daemon.restart(), run)["result"]["answer"]["status"] == "answered"
    kinds = [event["kind"] for event in daemon.ok("GET", "/api/activity")["events"]]
    assert kinds.count("needs_answer") == 1
