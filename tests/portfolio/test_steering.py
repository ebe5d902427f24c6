"""Steering a fleet from its PM, and the report of the morning after."""

import json
import os

import pytest
from mcp import Client, StdioServerParameters

from protoagent_plugins.portfolio.reports.causes import cause_of
from tests.portfolio.test_mixed_fleets import TextTeam
from tests.support import spawned
from tests.support.acp_agent import acp_coder
from tests.support.beads import close_as_merged, issue, seed
from tests.support.daemons import BOARD, PROTOAGENT, run_cli
from tests.support.diamond import ship_diamond
from tests.support.portfolio import hold
from tests.support.repos import commit, git, make_repo
from tests.support.servers import Answer
from tests.support.teams import RUNS_THE_SPEC, WRITES_A_FILE, Latch, blocked, offered, shipped
from tests.support.waiting import eventually


async def test_an_assistant_ships_a_diamond_over_mcp_alone(daemons, tmp_path):
    repos = [make_repo(tmp_path / name) for name in ("base", "left", "right", "top")]
    pm = daemons.start("pm", command=("up", *repos, "--coder", RUNS_THE_SPEC))
    server = StdioServerParameters(command=PROTOAGENT[0], args=[*PROTOAGENT[1:], "mcp"], env={**os.environ, **pm.env})
    async with Client(server) as client:
        await ship_diamond(client, [it.name for it in repos], lambda commit: git(repos[0], "tag", "v99.0", commit))
    assert (repos[1] / "pins.txt").read_text() == "base v99.0\n"
    assert (repos[3] / "pins.txt").read_text() == "left None\nright None\n"
    assert sorted(it.name for it in repos[0].glob("*.txt")) == ["feature.txt", "requested.txt"]
    assert not (repos[2] / "wrong.txt").exists()


def test_one_command_retries_all_that_is_blocked_and_the_report_groups_it(daemons, tmp_path):
    api, web = (daemons.team(name, coder=RUNS_THE_SPEC) for name in ("api", "web"))
    pm, needs = daemons.pm(api, web), f"test -e {tmp_path}/mended || exit 3; {WRITES_A_FILE}"
    merged, offer, idle = shipped(api, "Merged")["id"], offered(web, "Offered"), blocked(api, "Idle", "true")["id"]
    failed = [(team, blocked(team, f"Fails {n}", needs)["id"]) for n, team in enumerate((api, web, web))]
    hold(pm, "after", idle, board="web", on="api")

    report, text = pm.call("portfolio_report", since="1h"), pm.cli("report").stdout
    assert [it["cause"] for it in report["blocked"]] == [
        *["The coder exited with status 3."] * 3,
        "The coder changed nothing.",
    ]
    assert ([it["id"] for it in report["merged"]], report["spend"]["runs"]) == ([merged], 6)
    assert "3 x The coder exited with status 3." in text and f"web:{offer}" in text and len(text.splitlines()) < 24
    assert [it["id"] for it in pm.call("portfolio_rollup", boards="web")["boards"][0]["offered"]] == [offer]
    later = pm.call("portfolio_report", since="2999-01-01")
    assert (later["merged"], later["spend"]["runs"], len(later["blocked"])) == ([], 0, 4)

    assert pm.cli("done", "api", idle, "--reason", "It is there already.").returncode == 0
    pm.call("portfolio_autodispatch")
    assert [it["title"] for it in pm.call("portfolio_report")["released"]] == ["Work after"]
    (tmp_path / "mended").touch()
    assert pm.cli("retry", "--state", "blocked").returncode == 0
    for team, feature_id in failed:
        team.reaches(feature_id, "in_review")
    partly = pm.cli("merge", "web", "bd-nope", failed[1][1], failed[2][1])
    assert (partly.returncode, partly.stdout.count("is done"), "bd-nope" in partly.stderr) == (1, 2, True)


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        (
            "The gate exited with status 2 on 0123456789. It said: x. Mend it.",
            "The gate exited with status 2. It said: x.",
        ),
        ("The gate failed. It said: /a/b.py: 3 failed in 0.2s.", "The gate failed. It said: …: … failed in …."),
        (
            "feat/bd-1.2 was deleted or reset without being merged. Unblock it.",
            "Its branch was deleted or reset without being merged.",
        ),
        ("A file is in the way in /a/b.c/workspaces/bd-1. Then unblock it.", "A file is in the way."),
        ("It would overwrite a.py in /b/my café app; stash it.", "It would overwrite a.py; stash it."),
        ("It has commits in /b/my app that did not merge.", "It has commits that did not merge."),
        ("git fetch failed in /a/b: fatal: unable to read 298d4d3f00", "git fetch failed: fatal: unable to read …"),
    ],
)
def test_a_cause_leaves_out_what_is_particular_to_one_feature(reason, cause):
    assert cause_of(reason) == cause


def test_the_report_has_the_work_and_spend_of_a_disposed_team_and_names_what_it_lacks(daemons, tmp_path):
    paid = daemons.team("paid", coder=acp_coder({"sh": WRITES_A_FILE}, {"tokens": 50}), auto_merge=True)
    down = daemons.team("down")
    pm = daemons.pm(paid, down, process=True)
    paid.reaches(paid.ready("Paid"), "done")
    spawned.spin_up(pm, "gone", make_repo(tmp_path / "gone"), coder=spawned.BUILDS)
    spawned.reaches(pm, "gone", feature := spawned.send(pm, "gone"), "in_review")
    pm.call("portfolio_merge_feature", board="gone", feature_id=feature)
    pm.call("portfolio_teardown_team", name="gone")
    down.stop()
    report = pm.call("portfolio_report")
    assert [it["board"] for it in report["merged"]] == ["paid", "gone"] and list(report["errors"]) == ["down"]
    assert (report["spend"]["runs"], report["spend"]["tokens"]) == (2, 50)


def test_the_report_says_why_work_stands_still(daemons):
    api, web = daemons.team("api", coder=WRITES_A_FILE, budget={"runs_per_day": 1}), daemons.team("web", coder="true")
    pm = daemons.pm(api, web)
    offered(api, "First")
    pm.call("portfolio_dispatch", board="api", title="Second", spec="It waits.")
    assert pm.cli("pause", "web").returncode == 0
    eventually(lambda: "runs_per_day" in pm.cli("report").stdout)
    assert "web: The team is paused" in pm.cli("report").stdout


def test_a_merge_during_a_fix_round_says_what_sent_the_offer_back(daemons, tmp_path):
    team = daemons.team(coder=f"test -e {tmp_path}/ran && sleep 60; touch {tmp_path}/ran; {WRITES_A_FILE}")
    feature_id = offered(team, "Greet")
    team.call("board_request_changes", feature_id=feature_id, comment="Louder.")
    team.reaches(feature_id, "in_progress")
    assert "went back to the coder" in team.refusal("board_merge", feature_id=feature_id)["detail"]


def test_a_spec_is_edited_while_it_is_built(daemons, tmp_path):
    latch, team = Latch(tmp_path), daemons.team(coder=RUNS_THE_SPEC, auto_merge=True)
    pm, feature_id = daemons.pm(team), team.ready("Greet", f"run: {latch.script}; echo old > file")
    latch.reached()
    assert pm.cli("edit", "team", feature_id, "--spec", "run: echo new > file", "--priority", "P0").returncode == 0
    latch.open()
    assert team.reaches(feature_id, "done")["priority"] == 0 and (team.repo / "file").read_text() == "new\n"


def test_an_open_title_with_another_spec_is_refused_by_every_way_in(fleet):
    pm, api = fleet.pm, fleet.api
    first = pm.call("portfolio_dispatch", board="team-api", title="Greet", spec="Say  hello.")["feature"]["id"]
    assert api.ok("POST", f"{BOARD}/features", {"title": "GREET", "spec": "Say hello."})["id"] == first
    other = {"title": "Greet", "spec": "Say goodbye."}
    refused = pm.cli("dispatch", "team-api", *other.values())
    assert refused.returncode == 1 and all(it in refused.stderr for it in (first, "protoagent edit", "--force"))
    for path, body in (("features", other), ("features/batch", {"plan": [{"title": "New"}, other]})):
        assert api.request("POST", f"{BOARD}/{path}", json=body).json()["code"] == "title_taken"
    assert len(api.features()) == 1
    assert pm.call("portfolio_dispatch", board="team-api", **other, force=True)["created"]


def test_activity_starts_at_a_time(daemons):
    team = daemons.team(coder=WRITES_A_FILE, auto_merge=True)
    team.reaches(team.ready("First"), "done")
    *_, last = eventually(lambda: team.call("read_activity", kinds="merged")["events"])
    assert "First" in team.cli("activity", "--since", "1 Hour ago").stdout
    assert (
        json.loads(team.cli("activity", "--since", last["time"], "--json").stdout)["events"][0]["time"][:22]
        == last["time"][:22]
    )
    assert team.call("read_activity", since="2999/01/01")["events"] == []
    assert "12h" in team.cli("activity", "--since", "yesterday").stderr


def test_a_remote_is_baselined_as_it_is_added_and_cannot_be_added_twice(daemons):
    first, second = daemons.team("first"), daemons.team("second", token="second-token")
    pm = daemons.pm(first)
    seed(second, issue("bd-1"))
    pm.call("portfolio_watch")
    pm.add(second)
    close_as_merged(second, "bd-1")
    assert [it["id"] for it in pm.call("portfolio_diff")["changes"]["second"]["merged"]] == ["bd-1"]
    pm.call("schedule_task", when="every 1s", tool="portfolio_diff")
    eventually(lambda: pm.call("read_activity", kinds="merged")["events"])
    for host in ("localhost", "[::ffff:127.0.0.1]"):
        again = {"name": "again", "url": second.url.replace("127.0.0.1", host)}
        assert pm.request("POST", "/api/fleet/remotes", json=again).status_code == 400
    assert len(pm.call("portfolio_boards")["boards"]) == 2


def test_an_upstream_teams_refusal_is_shown_and_its_feature_is_read_without_a_log(daemons, server):
    upstream, pm = TextTeam(), daemons.pm()

    def answer(request):
        if request.path == f"{BOARD}/features/up-1x":
            return Answer(upstream.features[0])
        return Answer({"detail": "Not Found"}, 404) if "/features/" in request.path else upstream(request)

    pm.ok("POST", "/api/fleet/remotes", {"name": "old", "url": server(answer).url})
    upstream.act = lambda title: f"{upstream.add(title, 'backlog')} needs acceptance criteria."
    work = {"board": "old", "title": "Search", "spec": "S"}
    for _ in range(2):
        assert "needs acceptance criteria" in pm.refusal("portfolio_dispatch", **work)["detail"]
    upstream.features[0]["board_state"] = "ready"
    assert pm.call("portfolio_dispatch", **work)["feature"]["id"] == "up-1x" and len(upstream.messages) == 1
    assert pm.refusal("portfolio_dispatch", **work | {"spec": "Other."})["code"] == "title_taken"
    assert pm.call("portfolio_feature", board="old", feature_id="up-1x")["log"] == ""
    assert "upgrade it" in pm.refusal("portfolio_retry_feature", board="old", feature_id="up-1x")["detail"]


def test_doctor_says_that_an_edited_config_is_not_in_force(daemons):
    team = daemons.team(local_gate_cmd="true")
    assert "not taken effect" not in run_cli("doctor", "--json", env=team.env).stdout
    team.configure(team.config | {"project_board": team.config["project_board"] | {"local_gate_cmd": "false"}})
    assert "not taken effect" in run_cli("doctor", "--json", env=team.env).stdout
    assert "not taken effect" not in run_cli("doctor", "--json", env=team.restart().env).stdout


def test_a_command_does_nothing_that_its_words_leave_in_doubt(daemons, tmp_path):
    api, web = (daemons.team(name, coder=RUNS_THE_SPEC) for name in ("api", "web"))
    pm, blocker, first, second = daemons.pm(api, web), offered(api, "Blocker"), offered(web, "A"), offered(web, "B")
    (plan := tmp_path / "plan.yaml").write_text(f"- {{board: web, label: {first}, blockers: [api: {blocker}]}}")
    for words, cause in (
        (("request-changes", "web", first, second), "Say what to change"),
        (("request-changes", "web", first, "Keep", "the", "name"), "Say what to change"),
        (("retry", "web", first, "--as-is", "-m", "Again"), "nobody would read"),
        (("link", f"web:{first}", f"api:{blocker}", "--title", "A", "--spec", "Other"), "is a feature on that board"),
        (("link", "--file", str(plan), "--advisory"), "no other option"),
        (("retry", "--state", "blokced"), "held, backlog"),
    ):
        refused = pm.cli(*words)
        assert refused.returncode == 1 and cause in refused.stderr, words
    assert {it["state"] for it in web.features()} == {"in_review"} and pm.call("portfolio_plan")["links"] == []

    assert pm.cli("link", "--file", str(plan)).returncode == 0
    assert "should wait" in pm.cli("link", "web:typo", f"api:{blocker}").stdout
    assert pm.cli("release", "--state", "held").stdout == f"web:{first} is in_review.\n"
    assert pm.cli("feature", f"web:{first}").stdout.startswith(f"{first} (in_review)")


def test_a_retry_meets_the_base_as_it_has_been_mended(daemons):
    npm = "for it in 'code EUSAGE' '' 'No lockfile' 'Usage:' 'npm ci' 'See the log'; do echo npm error $it; done"
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd=f"test -e lock || {{ {npm}; false; }}")
    pm, feature = daemons.pm(team), blocked(team, "Needs a lock", "echo 1 > file")
    assert "npm error No lockfile" in feature["reason"]
    commit(team.repo, {"lock": "1"})
    pm.call("portfolio_retry_feature", board="team", feature_id=feature["id"])
    team.reaches(feature["id"], "in_review")


def test_the_report_names_a_wait_that_cannot_end_and_files_that_a_merge_left_out(daemons):
    api, web = (daemons.team(name, coder=RUNS_THE_SPEC) for name in ("api", "web"))
    pm, unmerged = daemons.pm(api, web), offered(api, "Closed")
    merged = shipped(api, "Lib", "echo lib/ > .gitignore; mkdir lib; echo 1 > lib/util.py")["id"]
    hold(pm, "tagged", unmerged, board="web", on="api", until={"tag": "v*"})
    hold(pm, "commanded", merged, board="web", on="api", until={"command": "no-such-program"})
    pm.cli("done", "api", unmerged)
    eventually(lambda: {it["id"] for it in pm.call("portfolio_report")["stranded"]} == {"tagged", "commanded"})
    assert "It merged without lib/util.py" in pm.cli("report").stdout
