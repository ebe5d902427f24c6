import json
import threading
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.activity import events, job_row, more_fires
from tests.support.daemons import BOARD
from tests.support.gateway import fails, says
from tests.support.phone import needs_you
from tests.support.servers import forward
from tests.support.waiting import eventually, stays


@pytest.fixture(scope="module")
def pm(shared_daemons):
    return shared_daemons.pm()


def soon():
    return (datetime.now(UTC) + timedelta(seconds=1.5)).isoformat()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "a prompt, a tool, or both"),
        ({"tool": "portfolio_dif"}, "did you mean portfolio_diff"),
        ({"tool": "portfolio_diff", "arguments": {"bords": "a"}}, "did you mean boards"),
        ({"tool": "portfolio_diff", "arguments": '{"boards": "nope"}'}, "No board is named nope"),
        ({"tool": "portfolio_diff", "arguments": "{"}, "arguments"),
        ({"tool": "portfolio_dispatch"}, "board is required"),
        ({"tool": "portfolio_autodispatch", "arguments": {"dry_run": True}}, "portfolio_plan"),
        ({"prompt": "Hi", "arguments": {"a": 1}}, "add tool"),
        ({"prompt": "Hi", "allow": "schedule_task"}, "cannot make schedules"),
        ({"prompt": "Hi", "allow": "nothing"}, "no tool named nothing"),
        ({"prompt": "Hi", "timezone": "Mars/Olympus"}, "no time zone"),
        ({"prompt": "Hi", "when": "2001-01-01T00:00"}, "has passed"),
        ({"prompt": "Hi", "job_id": "a/b"}, "letters"),
        ({"prompt": "x" * 11_000}, "10 KB"),
    ],
)
def test_a_job_that_could_not_run_is_refused_at_once(pm, arguments, cause):
    before = pm.call("list_schedules")
    assert cause in pm.refusal("schedule_task", **{"when": "@yearly"} | arguments)["detail"]
    assert pm.call("list_schedules") == before


def test_jobs_follow_a_renamed_board(daemons):
    pm = daemons.pm(daemons.team("api"))
    watch = pm.call("portfolio_watch", boards="api", schedule=True)["job"]["id"]
    read = pm.call("schedule_task", tool="portfolio_board_read", arguments={"board": "API"}, when="every 1s")["job"][
        "id"
    ]
    pm.ok("PATCH", "/api/fleet/remotes/api", {"name": "core"})
    assert job_row(pm, watch)["arguments"] == {"boards": ["core"]}
    more_fires(pm, read)
    assert job_row(pm, read)["arguments"] == {"board": "core"} and "error" not in job_row(pm, read)
    assert pm.call("portfolio_watch", boards="core", interval_min=5, schedule=True)["job"]["id"] == watch
    pm.add(daemons.team("newer"), name="api")
    assert pm.call("portfolio_watch", boards="api", schedule=True)["job"]["id"] != watch


def test_the_routes_add_a_job_once_list_it_and_cancel_it(pm):
    first = pm.ok("POST", "/api/scheduler/jobs", {"prompt": "Stand up", "schedule": "0 9 1 1 *"})
    again = pm.call("schedule_task", prompt=" Stand up\r\n", when="0  9 1 1 *", timezone="utc")
    job = first["job"]
    assert (first["created"], again["created"], again["job"]) == (True, False, job)
    assert job in pm.ok("GET", "/api/scheduler/jobs")["jobs"]
    assert "Stand up" in pm.cli("schedules").stdout
    assert pm.refusal("schedule_task", prompt="Other", when="@daily", job_id=job["id"])["code"] == "conflict"
    assert pm.ok("DELETE", f"/api/scheduler/jobs/{job['id']}") == {"cancelled": job["id"]}
    assert "No job has the id" in pm.cli("schedules", "--cancel", job["id"]).stderr


def test_with_no_model_a_prompt_is_a_reminder_and_says_what_to_set(pm):
    added = pm.call("schedule_task", prompt="Water the plants", when=soon())
    assert "model.api_base" in added["warnings"][0]
    eventually(lambda: job_row(pm, added["job"]["id"]) is None)
    assert [it["text"] for it in events(pm, "reminder")] == ["Water the plants"]


def test_any_tools_result_or_error_is_news_only_when_it_changes(pm):
    pm.call("schedule_task", tool="portfolio_rollup", when="every 1s", job_id="same")
    pm.call("schedule_task", tool="portfolio_board_read", arguments={"board": "x"}, when="every 1s", job_id="bad")
    more_fires(pm, "bad", 3)
    found = sorted((it["kind"], it["data"]["job"]) for it in events(pm, "job_result", "job_failed"))
    assert found == [("job_failed", "bad"), ("job_result", "same")]
    assert "No board is named x" in job_row(pm, "bad")["error"]
    for job_id in ("same", "bad"):
        pm.call("cancel_schedule", job_id=job_id)


@pytest.mark.processes
def test_fires_missed_while_down_make_one_and_the_interval_keeps_its_phase(daemons):
    daemon = daemons.start("solo")
    job = daemon.call("schedule_task", prompt="Tick", when="every 90m")["job"]
    daemon.kill()
    path = daemon.home / "schedules.json"
    stored = json.loads(path.read_text())
    for key in ("created_at", "next_fire"):
        stored["jobs"][job["id"]][key] = (datetime.fromisoformat(job[key]) - timedelta(hours=10)).isoformat()
    path.write_text(json.dumps(stored))
    daemon.start()
    row = eventually(lambda: (it := job_row(daemon, job["id"]))["fires"] and it)
    assert datetime.fromisoformat(row["next_fire"]) - datetime.fromisoformat(job["created_at"]) == timedelta(minutes=30)
    stays(lambda: len(events(daemon, "reminder")) == 1)


def test_a_run_that_outlasts_its_interval_is_not_overlapped_and_cancelling_ends_the_job(daemons, gateway):
    gateway.script(says("Slow.", pause=(done := threading.Event())))
    daemon = daemons.start("solo", gateway.config)
    daemon.call("schedule_task", prompt="Think", when="every 1s", job_id="slow")
    eventually(lambda: gateway.requests)
    stays(lambda: len(gateway.requests) == 1, seconds=2.5)
    daemon.call("cancel_schedule", job_id="slow")
    done.set()
    stays(lambda: len(gateway.requests) == 1 and not job_row(daemon, "slow"), seconds=1.5)


@pytest.mark.processes
def test_a_single_fire_whose_turn_failed_is_retried_after_a_restart(daemons, gateway):
    gateway.otherwise = fails(401)
    daemon = daemons.start("solo", gateway.config)
    daemon.call("schedule_task", prompt="Think", when=soon(), job_id="once")
    eventually(lambda: job_row(daemon, "once").get("error"))
    daemon.kill()
    gateway.otherwise = says("Thought.")
    daemon.start()
    eventually(lambda: job_row(daemon, "once") is None)
    assert [it["kind"] for it in events(daemon)] == ["job_failed", "report"]


def test_a_single_fire_that_failed_needs_a_person_until_it_is_cancelled_or_replaced(daemons):
    pm = daemons.pm()
    for job_id in ("cancelled", "replaced"):
        pm.call("schedule_task", tool="portfolio_pause", arguments={"boards": [job_id]}, when=soon(), job_id=job_id)
    eventually(lambda: needs_you(pm).count("Job failed") == 2)
    assert job_row(pm, "cancelled")["next_fire"] is None

    pm.call("cancel_schedule", job_id="cancelled")
    assert pm.call("schedule_task", tool="portfolio_boards", when=soon(), job_id="replaced")["created"]
    eventually(lambda: job_row(pm, "replaced") is None)
    assert "Job failed" not in needs_you(pm) and len(events(pm, "job_failed")) == 2


@pytest.mark.processes
def test_a_write_that_a_crash_cut_short_is_reported_and_not_repeated(daemons, server):
    def is_pause(request):
        return request.path == f"{BOARD}/pause"

    team = daemons.team()
    proxy = server(lambda request: None if is_pause(request) and proxy.closing.wait() else forward(request, team.url))
    pm = daemons.pm()
    pm.add(team, url=proxy.url)
    pm.call("schedule_task", tool="portfolio_pause", when=soon(), job_id="pause")
    eventually(lambda: any(map(is_pause, proxy.requests)))
    pm.kill()
    pm.start()
    [failure] = eventually(lambda: events(pm, "job_failed"))
    assert "was not repeated" in failure["text"]
    assert sum(map(is_pause, proxy.requests)) == 1


def test_an_unreadable_file_of_jobs_is_kept_and_named(daemons):
    daemon = daemons.new("solo")
    (daemon.home / "schedules.json").write_text("{")
    daemon.start()
    assert "schedules.json" in daemon.refusal("schedule_task", prompt="Hi", when="@daily")["detail"]
    assert (daemon.home / "schedules.json").read_text() == "{"
