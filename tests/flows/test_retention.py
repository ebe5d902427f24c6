import sqlite3
from contextlib import closing

import pytest

from protoagent.sdk import NotFound
from protoagent_plugins.flows.actions.views import detail
from protoagent_plugins.flows.api import Ceilings, Flows
from protoagent_plugins.flows.running.once import _InProcess
from tests.flows.plugins.sample.plugin import FLOWS
from tests.support.flows import execution, flow_daemon, question, reaches, trigger
from tests.support.postgres import running_postgres, sql
from tests.support.waiting import eventually, stays
from tests.support.workers import Crew


def prunes_only_what_has_ended(daemon, count):
    def run_with_a_key():
        body = {"key": "weekly", "payload": {"ask": 600, "calls": [{"payload": {"sign": True}}]}}
        return daemon.ok("POST", "/api/v1/flows/parent/trigger", body)["execution_id"]

    waiting = trigger(daemon, calls=[{}, {"payload": {"ask": 600}}])
    old = run_with_a_key()
    asked = question(daemon, old)
    daemon.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {}})
    reaches(daemon, old)
    eventually(lambda: count("executions WHERE settled = 0") == 2)
    daemon.restart()
    stays(lambda: execution(daemon, old)["state"] == "SUCCEEDED")

    daemon.configure(daemon.config | {"flows": daemon.config["flows"] | {"keep_days": 1e-9}})
    daemon.restart()
    eventually(lambda: daemon.request("GET", f"/api/v1/executions/{old}").status_code == 404)
    kept = {waiting, *(it["id"] for it in execution(daemon, waiting)["children"])}
    assert {it.name for it in (daemon.home / "flows/executions").iterdir()} == kept
    assert (count("executions"), count("progress"), count("workflow_status")) == (3, 1, 3)
    assert question(daemon, run_with_a_key())["id"] != asked["id"]


def test_old_runs_leave_sqlite(daemons):
    daemon = flow_daemon(daemons)

    def count(table):
        name = "steps" if table == "workflow_status" else "executions"
        with closing(sqlite3.connect(daemon.home / f"flows/{name}.sqlite3")) as db:
            return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    prunes_only_what_has_ended(daemon, count)


def test_old_runs_leave_postgres(tmp_path):
    with running_postgres() as postgres, Crew(tmp_path, postgres, daemon_takes_children=True) as crew:

        def count(table):
            schema = "dbos" if table == "workflow_status" else "protoagent"
            return sql(crew.url, f"SELECT count(*) FROM {schema}.{table}")[0][0]

        crew.start()
        prunes_only_what_has_ended(crew.daemon, count)


async def test_a_run_that_is_removed_while_it_is_read_is_unknown(tmp_path):
    flows = Flows()
    for flow in FLOWS:
        flows.register(*flow)
    engine = _InProcess(flows, Ceilings(), tmp_path, tmp_path, None, None)
    run = await engine.trigger(await flows.get("worker"), {})
    await engine.tasks[run.id]
    get = engine.ledger.get

    async def get_then_remove(execution_id):
        found = await get(execution_id)
        await engine.ledger.remove(found.root_id)
        return found

    engine.ledger.get = get_then_remove
    with closing(engine.ledger), pytest.raises(NotFound, match=f"No execution has the id {run.id}"):
        await detail(engine, run.id)
