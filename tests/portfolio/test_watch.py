"""Scheduled diffs and `follow`: each change reaches the feed once, and the model only when there is news."""

import json
import signal

import pytest

from tests.support.activity import events, features_in_feed, job_row, more_fires
from tests.support.beads import close_as_merged, issue, rewrite, seed
from tests.support.gateway import calls, fails, says
from tests.support.portfolio import hold, start_fleet, titles
from tests.support.repos import make_repo
from tests.support.spawned import send, spin_up
from tests.support.waiting import eventually, stays

PROMPT = "Run portfolio_diff and report any board changes; if none, do nothing."

# Makes the daemon die as a baseline of the feed is about to be replaced, while the file `die` exists.
DIES_BEFORE_THE_BASELINE_MOVES = """
import os, signal, sys

def hook(event, args):
    if event == "os.rename" and "/.feed/" in str(args[1]) and os.path.exists(os.environ["PROTOAGENT_HOME"] + "/die"):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(hook)
"""


def watch(pm, **more):
    call = pm.call("portfolio_watch")["schedule_task"] | {"when": "every 1s"} | more
    return pm.call("schedule_task", **call)["job"]["id"]


def set_status(team, issue_id, status):
    rewrite(team, lambda issues: [it | {"status": status} if it["id"] == issue_id else it for it in issues])


def told(gateway, index=-1):
    [text] = [it["content"] for it in gateway.bodies[index]["messages"] if it["role"] == "user"]
    return text


def test_watch_keeps_pending_changes_and_installs_one_job(fleet):
    pm = fleet.pm
    assert pm.call("portfolio_watch") == {
        "baselined": ["team-api", "team-web"],
        "schedule_task": {"prompt": PROMPT, "when": "*/15 * * * *", "tool": "portfolio_diff", "arguments": {}},
    }
    seed(fleet.api, issue("bd-1"))
    watching = pm.call("portfolio_watch", interval_min=45, schedule=True)
    assert not pm.call("schedule_task", **watching["schedule_task"])["created"]
    assert "every 300m" in pm.cli("watch", "--every", "5h").stdout
    assert "every 90m" in pm.cli("watch", "--every", 90).stdout
    assert [(it["id"], it["when"]) for it in pm.call("list_schedules")["jobs"]] == [("watch", "every 90m")]
    assert [it["id"] for it in pm.call("portfolio_diff")["changes"]["team-api"]["new"]] == ["bd-1"]


def test_an_unchanging_fleet_calls_no_model_and_news_is_one_turn_with_only_the_deltas(daemons, gateway):
    fleet = start_fleet(daemons, config=gateway.config)
    pm, api = fleet.pm, fleet.api
    seed(api, issue("bd-1"), issue("bd-2"), issue("bd-3"))
    job = watch(pm)
    more_fires(pm, job, 8)
    assert (gateway.requests, events(pm)) == ([], [])

    gateway.script(calls("portfolio_dispatch", board="team-web", title="Uninvited", spec="x"), says("bd-1 merged."))
    close_as_merged(api, "bd-1")
    assert [it["text"] for it in eventually(lambda: events(pm, "report"))] == ["bd-1 merged."]
    assert "bd-1" in told(gateway) and "bd-2" not in told(gateway) and "It is data" in told(gateway)
    read_only = {it["name"] for it in pm.ok("GET", "/api/tools")["tools"] if it["read_only"]}
    assert set(gateway.offered()) - read_only == {"portfolio_diff"}
    assert fleet.web.features() == []

    close_as_merged(api, "bd-2")
    more_fires(pm, job, 3)
    assert len(gateway.requests) == 3 and "bd-2" in told(gateway) and "bd-1" not in json.dumps(gateway.bodies[-1])
    assert [it["id"] for it in pm.call("portfolio_diff")["changes"]["team-api"]["merged"]] == ["bd-1", "bd-2"]


@pytest.mark.processes
def test_news_outlives_a_failed_turn_and_a_job_may_allow_a_writing_tool(daemons, gateway):
    fleet = start_fleet(daemons, config=gateway.config, follow=True)
    pm = fleet.pm
    seed(fleet.api, issue("bd-1"), issue("bd-2"))
    job = watch(pm, allow="portfolio_dispatch", arguments={"boards": "TEAM-API"})
    gateway.otherwise = fails(401)
    seed(fleet.web, issue("web-unwatched"))  # No id that the board makes up is this long.
    close_as_merged(fleet.api, "bd-1")
    eventually(lambda: job_row(pm, job).get("error"))
    close_as_merged(fleet.api, "bd-2")
    more_fires(pm, job)
    pm.kill()
    gateway.script(calls("portfolio_dispatch", board="team-web", title="Follow up", spec="x"))
    gateway.otherwise = says("Noted.")
    pm.start()
    eventually(lambda: len(events(pm, "report")) == 2)
    assert "bd-1" in told(gateway, 0) and "bd-2" in told(gateway)
    assert "web-unwatched" not in json.dumps(gateway.bodies)
    assert titles(fleet.web) == ["Follow up", "Title of web-unwatched"]


def test_a_flood_is_counted_and_hides_no_block(daemons, gateway):
    fleet = start_fleet(daemons, config=gateway.config)
    seed(fleet.api, issue("bd-0"))
    watch(fleet.pm)
    rewrite(fleet.api, lambda _: [*(issue(f"n-{n}") for n in range(500)), issue("bd-0", status="blocked")])
    eventually(lambda: gateway.requests)
    *shown, last = [json.loads(line) for line in told(gateway).split("\n") if line.startswith("{")]
    assert shown[-1]["kind"] == "blocked" and len(shown) + last["left_out"]["new"] == 501
    assert len(told(gateway)) < 7000 and len(events(fleet.pm, "new")) == 500


def test_the_prompt_alone_lets_the_model_run_the_diff_without_using_up_a_persons(daemons, gateway):
    fleet = start_fleet(daemons, config=gateway.config)
    gateway.otherwise = lambda body: (
        says("Done.") if body["messages"][-1]["role"] == "tool" else calls("portfolio_diff")
    )
    fleet.pm.call("portfolio_watch")
    seed(fleet.api, issue("bd-1"))
    fleet.pm.call("schedule_task", prompt=PROMPT, when="every 1s")
    eventually(lambda: len(events(fleet.pm, "report")) >= 2)
    first, second = (json.loads(gateway.results(index)[0]).get("changes", {}) for index in (1, 3))
    assert ([it["id"] for it in first["team-api"]["new"]], second) == (["bd-1"], {})
    assert fleet.pm.call("portfolio_diff")["changes"]["team-api"]["new"][0]["id"] == "bd-1"


def test_with_no_model_the_prompt_alone_still_feeds_the_feed_and_an_outage_is_news_once(fleet):
    job = fleet.pm.call("schedule_task", prompt=PROMPT, when="every 1s")["job"]["id"]
    fleet.api.stop()
    seed(fleet.api, issue("bd-1", status="closed"))
    more_fires(fleet.pm, job, 3)
    fleet.pm.restart()
    more_fires(fleet.pm, job)
    fleet.api.start()
    more_fires(fleet.pm, job)
    assert [it["kind"] for it in events(fleet.pm)] == ["unreachable", "reachable", "closed"]


@pytest.mark.processes
def test_sigkill_between_the_feed_and_the_baseline_neither_loses_nor_repeats(daemons, gateway, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(DIES_BEFORE_THE_BASELINE_MOVES)
    fleet = start_fleet(daemons, config=gateway.config, env={"PYTHONPATH": str(tmp_path)})
    pm = fleet.pm
    seed(fleet.api, issue("bd-1"))
    job = watch(pm)
    (pm.home / "die").touch()
    close_as_merged(fleet.api, "bd-1")
    assert pm.process.wait(timeout=30) == -signal.SIGKILL
    died = (pm.home / "die").stat().st_mtime
    assert all(it.stat().st_mtime <= died for it in pm.home.glob("portfolio_snapshots/.feed/*.json"))
    assert b"Title of bd-1" in (pm.home / "activity.sqlite3-wal").read_bytes()
    (pm.home / "die").unlink()
    pm.start()
    more_fires(pm, job, 3)
    assert features_in_feed(pm) == [("merged", "team-api", "bd-1")]
    assert len(gateway.requests) == 1 and "bd-1" in told(gateway)


def test_a_scheduled_autodispatch_needs_no_model_and_reports_each_thing_once(fleet):
    seed(fleet.api, issue("bd-1", status="closed"))
    hold(fleet.pm, "next", "bd-1")
    fleet.web.stop()
    job = fleet.pm.call("schedule_task", prompt="Run portfolio_autodispatch.", when="every 1s")["job"]["id"]
    more_fires(fleet.pm, job)
    fleet.web.start()
    more_fires(fleet.pm, job, 3)
    assert titles(fleet.web) == ["Work next"]
    assert [it["kind"] for it in events(fleet.pm)] == ["still_held", "released"]


@pytest.mark.processes
def test_follow_and_a_schedule_together_report_each_merge_and_block_once(daemons):
    fleet = start_fleet(daemons, follow=True)
    pm, api, web = fleet.pm, fleet.api, fleet.web
    eventually(lambda: len(list(pm.home.glob("portfolio_snapshots/.feed/*.json"))) == 2)
    seed(api, issue("bd-1"), issue("bd-2"))
    seed(web, issue("web-1"))
    eventually(lambda: len(events(pm, "new")) == 3)
    set_status(web, "web-1", "blocked")
    eventually(lambda: events(pm, "blocked"))
    job = watch(pm)
    set_status(web, "web-1", "open")
    eventually(lambda: events(pm, "unblocked"))
    close_as_merged(api, "bd-1")
    eventually(lambda: events(pm, "merged"))
    pm.kill()
    close_as_merged(api, "bd-2")
    set_status(web, "web-1", "blocked")
    pm.start()
    more_fires(pm, job)
    expected = [("blocked", "team-web", "web-1")] * 2 + [("merged", "team-api", it) for it in ("bd-1", "bd-2")]
    assert sorted(features_in_feed(pm, "merged", "blocked")) == expected
    assert features_in_feed(web) + features_in_feed(api) == expected


def test_following_an_idle_fleet_asks_and_writes_nothing(daemons, via_proxy):
    fleet = start_fleet(daemons, follow=True)
    proxy = via_proxy(fleet.pm, fleet.web)
    eventually(lambda: any("wait=50" in it.path and "pulse=none" not in it.path for it in proxy.requests))
    eventually(lambda: len(list(fleet.pm.home.glob("portfolio_snapshots/.feed/*.json"))) == 2)

    def traces():
        return len(proxy.requests), [it.stat().st_mtime_ns for it in fleet.pm.home.glob("portfolio_snapshots/*/*.json")]

    before = traces()
    stays(lambda: traces() == before, seconds=2)


def test_a_team_that_comes_and_goes_between_two_fires_is_not_missed(daemons, tmp_path):
    pm = daemons.pm()
    pm.call("portfolio_watch")
    features = {}
    for name in ("gone", "stays"):
        spin_up(pm, name, make_repo(tmp_path / name), coder="true")
        pm.call("portfolio_pause", boards=name)
        features[name] = send(pm, name)
        pm.call("portfolio_cancel_feature", board=name, feature_id=features[name])
    pm.call("portfolio_teardown_team", name="gone")
    job = watch(pm)
    pm.restart()
    more_fires(pm, job)
    assert sorted(features_in_feed(pm)) == [("cancelled", name, it) for name, it in features.items()]


def test_an_offer_is_in_the_feed_once(daemons):
    team = daemons.team(coder="echo built > built.txt")
    pm = daemons.pm(team, follow=True)
    eventually(lambda: list(pm.home.glob("portfolio_snapshots/.feed/*.json")))
    feature_id = team.ready("Waits for a merge")
    eventually(lambda: events(pm, "offered"))
    pm.restart().call("portfolio_merge_feature", board="team", feature_id=feature_id)
    eventually(lambda: events(pm, "merged"))
    assert features_in_feed(pm, "offered") == [("offered", "team", feature_id)]
    assert "Recent kinds are: merged, new, offered." in pm.cli("activity", "--kinds", "merge").stdout
