from prometheus_client.parser import text_string_to_metric_families

from tests.support.daemons import BOARD
from tests.support.portfolio import hold


def scrape(daemon):
    response = daemon.request("GET", "/metrics")
    assert response.status_code == 200 and response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    return {
        (it.name.removeprefix("protoagent_"), *(value for _, value in sorted(it.labels.items()))): it.value
        for family in text_string_to_metric_families(response.text)
        for it in family.samples
    }


def test_requests_and_tool_calls_are_counted_under_labels_that_callers_cannot_grow(everything):
    assert everything.request("GET", "/metrics", headers={"Authorization": ""}).status_code == 401
    for number in range(3):
        everything.request("GET", f"{BOARD}/features/odd-{number}")
        everything.request("PROPFIND", f"/odd-{number}")
        everything.refusal(f"odd_{number}")
    everything.call("board_list")
    everything.refusal("board_list", limit="odd")
    everything.call("ask_user", question="Go on?", wait=False)
    seen = scrape(everything)
    assert seen["http_requests_total", "GET", "/metrics", "401"] == 1
    assert seen["http_requests_total", "GET", BOARD + "/features/{id}", "404"] == 3
    assert seen["http_requests_total", "*", "unmatched", "404"] == 3
    assert seen["http_request_seconds_total", "POST", "/api/tools/{name}"] > 0
    assert seen["tool_calls_total", "ok", "board_list"] == seen["tool_calls_total", "refused", "board_list"] == 1
    assert seen["open_questions",] == 1
    assert "odd" not in str(seen)


def test_a_plugin_with_too_many_series_is_left_out_and_the_rest_are_served(everything):
    assert scrape(everything)["probe_things", "0"] == 1
    everything.ok("POST", "/api/plugins/probe/flood")
    seen = scrape(everything)
    assert ("probe_things", "0") not in seen
    assert (seen["metrics_source_up", "probe"], seen["metrics_source_up", "project_board"]) == (0, 1)


def test_the_gauges_follow_a_fleet(daemons):
    team = daemons.team("team-api", coder="echo built > built.txt")
    pm = daemons.pm(team)
    pm.call("portfolio_diff")
    feature = team.reaches(team.ready("Build"), "in_review")["id"]
    hold(pm, "next", feature, board="team-api")
    seen = scrape(team)
    assert (seen["features", "in_review"], seen["features", "done"]) == (1, 0)
    assert (seen["coder_runs_total",], seen["coder_runs_without_cost",], seen["coder_cost_usd_total",]) == (1, 1, 0)
    seen = scrape(pm)
    assert (seen["boards", "reachable"], seen["fleet_features", "in_review"], seen["held_work",]) == (1, 1, 1)
    assert [it["id"] for it in pm.call("portfolio_diff")["changes"]["team-api"]["new"]] == [feature]
    team.stop()
    seen = scrape(pm)
    assert (seen["boards", "reachable"], seen["boards", "unreachable"]) == (0, 1)
