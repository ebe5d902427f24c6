"""Waits beyond a merge, and what the work that waited is shown."""

import json
import sys

import pytest

from tests.support.beads import close, close_as_merged, issue, seed
from tests.support.portfolio import hold, start_fleet
from tests.support.repos import git, make_repo
from tests.support.sandboxes import need_kind
from tests.support.teams import RUNS_THE_SPEC, WRITES_A_FILE, offered, shipped
from tests.support.waiting import eventually, stays


def standing(pm):
    return [(it["status"], it.get("reason", "")) for it in pm.call("portfolio_plan")["links"]]


@pytest.fixture
def following(daemons):
    fleet = start_fleet(daemons, follow=True)
    seed(fleet.api, issue("bd-1"), issue("bd-2"))
    return fleet


@pytest.mark.parametrize("forge", ["local", "git"])
def test_only_a_matching_tag_that_contains_the_merge_releases_the_work(daemons, tmp_path, forge):
    repo = make_repo(tmp_path / "lib")
    if forge == "git":
        git(tmp_path, "clone", "-q", "--bare", repo, repo := tmp_path / "lib.git")
    git(repo, "tag", "v1.0")
    api, web = daemons.team("team-api", repo=repo, coder=RUNS_THE_SPEC), daemons.team("team-web")
    pm, blocker = daemons.pm(api, web, follow=True), offered(api, "Library")
    hold(pm, "page", blocker, until={"tag": "v*"})
    commit = api.call("board_merge", feature_id=blocker)["merge_commit"]
    git(repo, "tag", "nightly", commit)
    assert standing(pm) == [("blocking", f"No tag v* contains {commit[:10]} yet.")]
    api.stop()
    assert [status for status, _ in standing(pm)] == ["unknown"] and not web.features()

    api.start()
    git(repo, "tag", "-a", "-m", "A release", "v1.1", commit)
    [released] = eventually(web.features)
    assert "tag v1.1" in released["spec"] and pm.call("portfolio_plan")["links"][0]["tag"] == "v1.1"


def test_a_blocker_that_is_closed_without_a_merge_can_have_no_tag(following):
    hold(following.pm, "page", "bd-1", until={"tag": "v*"})
    close(following.api, "bd-1")
    [(status, reason)] = standing(following.pm)
    assert status == "dangling" and "closed without a merge" in reason and not following.web.features()


def test_one_command_is_tried_after_all_its_blockers_less_and_less_often(following, tmp_path):
    pm, api, web, tries = following.pm, following.api, following.web, tmp_path / "tries"
    command = f'date +%s.%N >> {tries}; grep -q bd-2 "$PROTOAGENT_BLOCKERS"; echo not yet; test -e {tmp_path}/ready'
    hold(pm, "page", "bd-1", blockers="team-api:bd-2", until={"command": command})
    close_as_merged(api, "bd-1")
    stays(lambda: not tries.exists())
    close_as_merged(api, "bd-2")
    eventually(lambda: tries.exists() and len(tries.read_text().split()) >= 4)
    *_, third, fourth = map(float, tries.read_text().split()[:4])
    assert fourth - third >= 1
    assert standing(pm) == [("blocking", "Its command exited with status 1. It said: not yet")] * 2

    (tmp_path / "ready").touch()
    pm.call("portfolio_autodispatch")
    eventually(web.features)
    (tmp_path / "ready").unlink()
    assert standing(pm.restart()) == [("satisfied", "")] * 2


def test_a_command_runs_in_the_sandbox_and_one_that_cannot_run_is_unknown(daemons):
    web = daemons.team("team-web")
    pm = daemons.pm(web, token="pm-token", config={"sandbox": {"kind": need_kind("bubblewrap")}})
    for label, command in (
        ("reads", f"cat {pm.home}/remotes.json"),
        ("missing", "no-such-program"),
        ("passes", "true"),
    ):
        pm.call(
            "portfolio_link",
            from_board="team-web",
            from_feature=label,
            title=label,
            spec="S",
            until={"command": command},
        )
    pm.call("portfolio_autodispatch")
    assert [status for status, _ in standing(pm)] == ["blocking", "unknown", "satisfied"]
    assert [it["title"] for it in web.features()] == ["passes"] and "A command" in pm.cli("plan", "--mermaid").stdout


def questions(pm):
    return pm.ok("GET", "/api/approvals")["approvals"]


def test_a_person_is_asked_once_and_only_a_yes_releases_the_work(following):
    pm, api, web = following.pm, following.api, following.web
    link = ("link", "team-web:page", "team-api:bd-1", "team-api:bd-2", "--until-approved", "Is it deployed?")
    assert pm.cli(*link, "--title", "Page", "--spec", "S").returncode == 0
    close_as_merged(api, "bd-1")
    stays(lambda: not questions(pm))
    close_as_merged(api, "bd-2")
    [asked] = eventually(lambda: questions(pm))
    stays(lambda: questions(pm) == [asked], 0.1)
    pm.restart()
    stays(lambda: questions(pm) == [asked])

    for no in ({"decline": True}, {"answer": {"approved": False}}):
        pm.ok("POST", f"/api/approvals/{asked['id']}", no)
        eventually(lambda: {status for status, _ in standing(pm)} == {"dangling"})
        assert pm.call("portfolio_autodispatch")["dispatched"] == [] and pm.cli(*link).returncode == 0
        [asked] = eventually(lambda: questions(pm))
    pm.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {}})
    eventually(web.features)


def test_a_question_goes_with_its_work(following):
    pm = following.pm
    close_as_merged(following.api, "bd-1")
    hold(pm, "page", "bd-1", until={"approval": "Now?"})
    eventually(lambda: questions(pm))
    pm.call("portfolio_cancel_feature", board="team-web", feature_id="page")
    eventually(lambda: not questions(pm))


CHECK = """
import json, os, pathlib, subprocess, sys
for it in json.load(open(os.environ["PROTOAGENT_BLOCKERS"])):
    path = pathlib.Path(it["path"])
    assert subprocess.check_output(["git", "-C", path, "rev-parse", "HEAD"], text=True).strip() == it["merge_commit"]
    assert subprocess.run(["touch", path / "new"], capture_output=True).returncode
    print(sys.argv[1], "sees", it["board"], it["tag"], (path / "version").read_text().strip())
"""


@pytest.mark.parametrize("kind", ["bubblewrap", "landlock"])
def test_coder_set_up_and_gate_get_a_read_only_checkout_of_each_blocker(daemons, tmp_path, kind):
    api, check = daemons.team("team-api", coder=RUNS_THE_SPEC), f"{sys.executable} check.py"
    web = daemons.team(
        "team-web",
        repo=make_repo(tmp_path / "web", {"check.py": CHECK}),
        coder=f"{check} coder && {WRITES_A_FILE}",
        setup_cmd=f"{check} set-up",
        local_gate_cmd=f"{check} gate",
        auto_merge=True,
        token="web-token",
        config={"sandbox": {"kind": need_kind(kind)}},
    )
    pm, blocker = daemons.pm(api, web), shipped(api, "Two", "echo 2 > version")
    git(api.repo, "tag", "v2")
    shipped(api, "Three", "echo 3 > version")
    hold(pm, "page", blocker["id"], until={"tag": "v*"})
    [sent] = pm.call("portfolio_autodispatch")["dispatched"]
    web.reaches(sent["feature"], "done")
    log = web.call("board_feature_log", feature_id=sent["feature"])["text"]
    assert all(f"{job} sees team-api v2 2" in log for job in ("coder", "set-up", "gate")), log
    eventually(lambda: not list(web.home.glob("boards/*/blockers/features/*")))


def test_every_kind_of_blocker_is_listed_and_one_that_cannot_be_fetched_has_no_path(daemons, tmp_path):
    api, web, seen = daemons.team("team-api"), daemons.team("team-web", coder=RUNS_THE_SPEC), tmp_path / "seen"
    keep = f'cp "$PROTOAGENT_BLOCKERS" {seen}; {WRITES_A_FILE}'
    pm, own = daemons.pm(api, web), shipped(web, "Own", keep)
    assert json.loads(seen.read_text()) == []
    seed(api, issue("bd-1"))
    close_as_merged(api, "bd-1")
    waiter = web.call("board_create_feature", title="Waits", spec=f"run: {keep}", depends_on=own["id"])["id"]
    pm.call("portfolio_link", from_board="team-web", from_feature=waiter, blockers="team-api:bd-1")
    pm.call("portfolio_ready_feature", board="team-web", feature_id=waiter)
    web.reaches(waiter, "in_review")

    theirs, ours = json.loads(seen.read_text())
    assert theirs == {
        "board": "team-api",
        "feature": "bd-1",
        "title": "Title of bd-1",
        "repo": str(api.repo),
        "merge_commit": "c" * 40,
        "pr_url": "",
        "tag": None,
        "path": None,
    }
    assert (ours["feature"], git(ours["path"], "rev-parse", "HEAD")) == (own["id"], own["merge_commit"])
