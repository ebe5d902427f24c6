import re
import signal
from contextlib import ExitStack

import psutil
import pytest

from protoagent_plugins.flows.model.executions import Ending, Execution
from protoagent_plugins.flows.storage.ledger import ExecutionLedger
from protoagent_plugins.flows.storage.postgres import LeaseLost, Postgres
from protoagent_plugins.flows.workers.leases import Lease, WorkerMonitor
from tests.support.daemons import run_cli
from tests.support.estates import AS_OF, commit_on
from tests.support.flows import execution, outcomes, question, reaches, trigger
from tests.support.postgres import PASSWORD, running_postgres, sql
from tests.support.waiting import eventually, stays
from tests.support.workers import Crew

SOON = {"worker_timeout_seconds": 4}


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def new_crew(postgres, tmp_path):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Crew(tmp_path, postgres, **settings))


@pytest.fixture(scope="module")
def pair(postgres, tmp_path_factory):
    with Crew(tmp_path_factory.mktemp("pair"), postgres, worker_slots=1) as crew:
        crew.start("a", "b")
        yield crew


class Held:
    """A child that works until it is let go, and says which processes have begun that work."""

    def __init__(self, folder):
        self.gate, self.pids, self.log = folder / "gate", folder / "pids", folder / "log"
        paths = {"until": self.gate, "pids": self.pids, "log": self.log}
        self.call = {"payload": {"sign": True, "costs": [0.5]} | {key: str(it) for key, it in paths.items()}}

    def takers(self):
        return list(map(int, self.pids.read_text().split())) if self.pids.exists() else []

    def taken(self, times):
        eventually(lambda: len(self.takers()) >= times, timeout=60)
        return self.takers()


@pytest.fixture
def held(tmp_path):
    return Held(tmp_path)


def child_of(daemon, run):
    return eventually(lambda: execution(daemon, run)["children"])[0]["id"]


def signature(daemon, child):
    return int(daemon.request("GET", f"/api/v1/executions/{child}/evidence/signed é.txt").text)


def test_workers_share_the_children_and_the_daemon_sees_all_that_they_do(pair, held):
    run = trigger(pair.daemon, calls=[held.call] * 3)
    assert set(held.taken(2)) == {it.process.pid for it in pair.workers.values()}
    assert execution(pair.daemon, run)["cost_usd"] == 1
    stays(lambda: len(held.takers()) == 2)
    held.gate.touch()
    done = pair.daemon.ok("GET", f"/api/v1/executions/{run}?wait=50")
    assert (outcomes(done["result"]), done["cost_usd"]) == (["SUCCEEDED"] * 3, 1.5)
    for child in (execution(pair.daemon, it["id"]) for it in done["children"]):
        pid = child["result"]["pid"]
        assert (child["progress"], signature(pair.daemon, child["id"])) == ([f"Signed by {pid}."], pid)
    assert not list(pair.folder.glob("homes/**/flows/*.sqlite3"))
    assert not list(pair.folder.glob("homes/*/workers/*/executions/*"))
    seen = [str(done), *(it.log + str(psutil.Process(it.process.pid).cmdline()) for it in pair.all)]
    assert not [text for text in seen if PASSWORD[:8] in text]


def test_a_cancel_stops_the_work_on_the_workers(pair, held):
    run = trigger(pair.daemon, calls=[held.call] * 3)
    held.taken(2)
    cancelled = pair.daemon.ok("POST", f"/api/v1/executions/{run}/cancel")
    assert [it["reason"] for it in cancelled["children"]] == ["parent_ended"] * 3
    assert outcomes(reaches(pair.daemon, trigger(pair.daemon, calls=[{}] * 2))["result"]) == ["SUCCEEDED"] * 2
    assert len(held.takers()) == 2


def test_the_daemon_asks_for_a_child_and_keeps_it_through_a_kill(pair):
    run = trigger(pair.daemon, calls=[{"payload": {"ask": 600}}])
    asked = question(pair.daemon, child_of(pair.daemon, run))
    pair.daemon.kill()
    pair.daemon.start().ok("POST", f"/api/approvals/{asked['id']}", {"answer": {"selected": ["api"]}})
    assert reaches(pair.daemon, run)["result"]["children"][0]["result"]["answer"]["selected"] == ["api"]
    assert not [it.name for it in pair.workers.values() if f"takes {run}" in it.log]


def test_a_name_or_a_database_is_not_used_twice(pair, daemons):
    again = run_cli("worker", "--name", " A", env=pair.workers["a"].env)
    assert (again.returncode, "A worker named a is already running" in again.stderr) == (1, True)
    second = daemons.start("second", pair.daemon.config)
    assert second.refusal("run_flow", flow="parent")["code"] == "name_taken"


def test_an_id_that_postgres_cannot_hold_is_unknown(pair):
    assert pair.daemon.request("GET", "/api/v1/executions/a%00%25s%3F").status_code == 404


def test_the_daemon_can_take_children_too(new_crew):
    crew = new_crew(daemon_takes_children=True)
    crew.start()
    done = reaches(crew.daemon, trigger(crew.daemon, calls=[{"payload": {"sign": True}}]))
    assert done["result"]["children"][0]["result"]["pid"] == crew.daemon.process.pid


@pytest.mark.parametrize(
    ("number", "settings"),
    [(signal.SIGKILL, SOON), (signal.SIGTERM, {"worker_timeout_seconds": 3600, "max_tries": 1})],
)
def test_a_stopped_workers_child_moves_once_and_repeats_no_finished_step(new_crew, held, number, settings):
    crew = new_crew(**settings)
    (first,) = crew.start("a")
    run = trigger(crew.daemon, calls=[held.call])
    held.taken(1)
    (second,) = crew.start("b")
    assert first.stop(number) == (0 if number == signal.SIGTERM else -number)
    held.taken(2)
    first.start()
    held.gate.touch()
    done = reaches(crew.daemon, run)
    assert (outcomes(done["result"]), done["cost_usd"]) == (["SUCCEEDED"], 0.5)
    assert (held.takers()[1:], held.log.read_text()) == ([second.process.pid], "worker\n")


def test_a_paused_worker_writes_nothing_when_it_wakes_and_joins_again(new_crew, held):
    crew = new_crew(**SOON)
    (first,) = crew.start("a")
    run = trigger(crew.daemon, calls=[held.call])
    held.taken(1)
    first.process.send_signal(signal.SIGSTOP)
    (second,) = crew.start("b")
    held.taken(2)
    second.process.send_signal(signal.SIGSTOP)  # So that the one which lost the child is the first to finish it.
    crew.daemon.stop()
    held.gate.touch()
    first.process.send_signal(signal.SIGCONT)
    eventually(lambda: first.joins == 2, explain=lambda: first.log)
    assert sql(crew.url, "SELECT state FROM protoagent.executions WHERE id <> root_id") == [("RUNNING",)]
    second.process.send_signal(signal.SIGCONT)
    child = reaches(crew.daemon.start(), child_of(crew.daemon, run))
    pid = second.process.pid
    assert (child["result"]["pid"], signature(crew.daemon, child["id"])) == (pid, pid)
    assert (child["progress"], child["cost_usd"], len(held.takers())) == ([f"Signed by {pid}."], 0.5, 2)


async def test_a_revoked_lease_cannot_end_an_execution(postgres):
    url = postgres.new_database()
    daemon, worker = Postgres(url), Postgres(url)
    lease, monitor = Lease(worker, "a"), WorkerMonitor(daemon, looks=1)
    await lease.acquire()
    await ExecutionLedger(daemon).add(
        Execution(id="x", root_id="x", flow="f", state="RUNNING", created_at="2026-01-01T00:00Z")
    )
    for _ in range(3):
        assert await monitor.revoke_silent({"a"}) == []
        await lease.beat()
    assert [await monitor.revoke_silent({"a"}) for _ in range(2)] == [[], ["a"]]
    with pytest.raises(LeaseLost):
        await ExecutionLedger(worker).end("x", Ending(state="FAILED"))
    assert (await ExecutionLedger(daemon).get("x")).state == "RUNNING"
    daemon.close()
    worker.close()


def test_a_child_that_kills_its_workers_fails_after_its_tries(new_crew, held):
    crew = new_crew(max_tries=2, **SOON)
    workers = crew.start("a", "b", "c")
    run = trigger(crew.daemon, calls=[{"payload": held.call["payload"] | {"die": True}}])
    held.taken(2)
    assert outcomes(reaches(crew.daemon, run)["result"]) == ["worker_died"]
    assert [it.process.poll() for it in workers].count(None) == 1


def test_an_outage_is_named_and_waited_out(new_crew, postgres, held):
    crew = new_crew(**SOON)
    (worker,) = crew.start("a")
    run = trigger(crew.daemon, calls=[held.call] * 2)
    held.taken(2)
    postgres.stop()
    try:
        held.gate.touch()
        assert crew.daemon.stop() == 0
        crew.daemon.start()
        for method, path in (("GET", f"executions/{run}"), ("POST", "flows/parent/trigger")):
            refused = crew.daemon.request(method, f"/api/v1/{path}", json={})
            assert (refused.status_code, refused.json()["detail"][:23]) == (503, "Postgres cannot be used")
        eventually(lambda: "Postgres cannot be used" in worker.log)
    finally:
        postgres.start()
    done = reaches(crew.daemon, run)
    assert (outcomes(done["result"]), done["cost_usd"], len(held.takers())) == (["SUCCEEDED"] * 2, 1, 2)
    assert not [it.name for it in crew.all if PASSWORD[:8] in it.log]


def test_a_worker_stops_during_an_outage(new_crew, postgres, held):
    crew = new_crew()
    (worker,) = crew.start("a")
    run = trigger(crew.daemon, calls=[held.call])
    held.taken(1)
    postgres.stop()
    try:
        held.gate.touch()
        eventually(lambda: "Postgres cannot be used" in worker.log)
        assert worker.stop() == 0
    finally:
        postgres.start()
    worker.start()
    assert outcomes(reaches(crew.daemon, run)["result"]) == ["SUCCEEDED"]


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("", "set flows.postgres_url"),
        ("mysql://me:hunter22@127.0.0.1/db", "must look like"),
        ("postgresql://me:hunter22@127.0.0.1", "must look like"),
        ("postgresql://me:x/hunter22@127.0.0.1/db", "must look like"),
        ("postgresql://me:x@hunter22@127.0.0.1/db", "must look like"),
    ],
)
def test_a_bad_url_is_refused_and_not_shown(tmp_path, url, said):
    done = run_cli("worker", env={"PROTOAGENT_HOME": str(tmp_path), "PROTOAGENT_POSTGRES_URL": url})
    assert (done.returncode, said in done.stderr, "hunter22" in done.stderr) == (1, True, False), done.stderr


def comparable(daemon, run):
    """A review's result, without its clock times and the ids of its executions and questions."""
    eventually(lambda: execution(daemon, run)["ended_at"], timeout=120)
    done = execution(daemon, run)
    assert [it["state"] for it in (done, *done["children"])] == ["SUCCEEDED"] * 5
    text = str([done["result"], *(execution(daemon, it["id"])["result"] for it in done["children"])])
    for number, it in enumerate((done, *done["children"])):
        text = text.replace(it["id"], f"execution {number}")
    return re.sub(r"'(run_at|expires_at|answered_at|request_id)': '[^']*'", "", text).split(", ")


def test_a_review_ends_the_same_when_one_of_two_workers_is_killed(new_crew, tmp_path):
    files = {"README.md": "Run `npm run gone`, then read [this](missing.md).\n", "index.js": "module.exports = 1;\n"}
    files["package.json"] = '{"name": "it", "scripts": {"start": "node index.js"}}'
    estate = {f"{project}/{name}": text for project in ("api", "web") for name, text in files.items()}
    repo = commit_on(tmp_path / "repo", "2026-06-01", estate)
    payload = {"target_repo_path": str(repo), "as_of": AS_OF, "projects": ["api", "web"]}
    payload["lenses"] = ["docs-currency-review", "repo-code-health-review"]
    crew = new_crew(plugin="review", worker_slots=1, **SOON)
    victim, _ = crew.start("a", "b")

    def review(disturb):
        run = trigger(crew.daemon, "portfolio-review", **payload)
        disturb()
        if crew.daemon.ok("GET", f"/api/v1/executions/{run}?wait=240", timeout=300)["state"] == "WAITING_FOR_ANSWER":
            crew.daemon.ok("POST", f"/api/approvals/{question(crew.daemon, run)['id']}", {"decline": True})
        return comparable(crew.daemon, run)

    def kill_in_mid_child():
        eventually(lambda: list(victim.home.glob("workers/a/executions/*/snapshot/repo.git")), interval=0.005)
        victim.kill()
        commit_on(repo, "2026-06-02", {"api/missing.md": "Too late for this review.\n", "web/missing.md": "Too.\n"})

    undisturbed = review(lambda: None)
    assert "missing.md" in str(undisturbed)
    assert review(kill_in_mid_child) == undisturbed
    assert crew.daemon.log.count("worker-a is gone; children put back on the queue: 1") == 1
