"""Executions that 0.1.0 left parked go on from where they were, and repeat nothing."""

from contextlib import ExitStack

import pytest

from tests.support.flows import execution, outcomes, question, reaches
from tests.support.postgres import running_postgres
from tests.support.waiting import eventually, stays
from tests.support.workers import Worker
from tests.upgrades.parked import config, lay_out


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    with ExitStack() as stack:
        yield stack.enter_context(running_postgres()).new_database() if request.param == "postgres" else ""


@pytest.fixture
def upgraded(url, daemons, tmp_path):
    """The worker that was killed with two children never comes back, and another has room for four."""
    settings = config(url)
    settings["flows"] |= {"worker_timeout_seconds": 3, "worker_slots": 4}
    daemon = daemons.new("flows", settings)
    runs = lay_out(tmp_path, daemon.home, url)
    daemon.start()
    if url:
        daemons.all.append(worker := Worker(tmp_path / "homes" / "b", settings, forked=True))
        worker.start()
    return daemon, runs


def test_every_parked_run_finishes(upgraded, tmp_path):
    daemon, runs = upgraded

    def answer(name, given):
        asked = question(daemon, runs[name])
        daemon.ok("POST", f"/api/approvals/{asked['id']}", {"answer": given([it["id"] for it in asked["items"]])})

    def effects():
        return log.read_text().split() if (log := tmp_path / "log").exists() else []

    # The two that were at work keep their places, so the line moves only when one of them ends.
    stays(lambda: effects() == [])
    for number in (1, 2, 3):
        (tmp_path / f"gate{number}").touch()
        eventually(lambda: effects() == ["w3", "w4", "w5"][:number], explain=lambda: daemon.log)  # noqa: B023
    for number in (4, 5):
        (tmp_path / f"gate{number}").touch()
    done = reaches(daemon, runs["children"])
    assert (outcomes(done["result"]), done["cost_usd"]) == (["SUCCEEDED"] * 6, 6)

    answer("answer", lambda ids: {"selected": ids[:1]})
    result = reaches(daemon, runs["answer"])["result"]
    assert (result["answer"]["answer"]["selected"], outcomes(result)) == (["api"], ["SUCCEEDED"])
    assert effects() == ["w3", "w4", "w5", "w9"]

    answer("selection", lambda ids: {"selected": ids[:2]})
    eventually(lambda: len(execution(daemon, runs["selection"])["questions"]) == 2, explain=lambda: daemon.log)
    for name, projects in {"selection": 2, "follow_ups": 1, "lenses": 3}.items():
        if name in runs:
            answer(name, lambda ids: {"approved": ids})
            done = reaches(daemon, runs[name])
            assert [it["state"] for it in (done, *done["children"])] == ["SUCCEEDED"] * (1 + projects), done["detail"]
            assert [it["status"] for it in done["result"]["follow_ups"]] == ["approved"] * projects
    assert " ERROR " not in daemon.log
