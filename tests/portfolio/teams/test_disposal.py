import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.repos import git
from tests.support.spawned import BUILDS, answers, drain, kept, listens, reaches, row, send, spin_up, workspace
from tests.support.waiting import eventually


def hold(name, blocker_board, blocker):
    ends = {"from_board": name, "from_feature": "later", "to_board": blocker_board, "to_feature": blocker}
    return {**ends, "title": "Later", "spec": "Do it."}


def test_a_team_is_kept_with_the_reason_until_it_is_drained(pm, name, repo):
    spin_up(pm, name, repo)
    url = row(pm, name)["url"]
    assert "no features" in kept(pm)[name]

    feature = send(pm, name)
    assert feature in kept(pm)[name]
    assert pm.refusal("portfolio_teardown_team", name=name)["code"] == "open_work"
    pm.call("portfolio_cancel_feature", board=name, feature_id=feature)
    assert row(pm, name)["drained"]

    link = pm.call("portfolio_link", **hold(name, name, feature))["link"]
    assert "Held work" in kept(pm)[name]
    assert pm.refusal("portfolio_teardown_team", name=name)["code"] == "held_work"
    pm.call("portfolio_cancel_feature", board=name, feature_id=link["from_feature"])

    board = workspace(pm, name) / ".beads/issues.jsonl"
    good = board.read_bytes()
    board.write_bytes(good + b"<<<<<<< HEAD\n")
    assert "cannot be read" in kept(pm)[name]
    board.write_bytes(good)

    assert pm.call("portfolio_autodispose", dry_run=True)["would_dispose"] == [name]
    assert row(pm, name)["url"] == url
    assert pm.call("portfolio_autodispose")["disposed"] == [name]
    assert not listens(url)


def test_a_disposal_that_fails_is_an_error_and_not_only_a_team_that_is_kept(pm, name, repo):
    spin_up(pm, name, repo)
    assert "errors" not in pm.call("portfolio_autodispose")
    drain(pm, name)
    (team_id,) = [it["id"] for it in pm.call("fleet_list")["agents"] if it["name"] == name]
    (in_the_way := pm.home / "portfolio_archive" / team_id).parent.mkdir(exist_ok=True)
    in_the_way.touch()
    assert "could not be archived" in pm.call("portfolio_autodispose")["errors"][name]
    in_the_way.unlink()
    assert pm.call("portfolio_autodispose")["disposed"] == [name]


def test_auto_dispose_off_keeps_a_drained_team(pm, name, repo):
    spin_up(pm, name, repo, auto_dispose=False)
    drain(pm, name)
    assert "auto_dispose" in kept(pm)[name]
    assert pm.request("DELETE", f"/api/fleet/{name}").status_code == 409


@pytest.mark.parametrize("delay", [0, 0.005, 0.015, 0.04])
@pytest.mark.parametrize("tool", ["portfolio_dispatch", "portfolio_link"])
def test_work_that_races_autodispose_is_refused_or_keeps_the_team(pm, name, repo, tool, delay):
    spin_up(pm, name, repo)
    drain(pm, name)
    work = hold(name, name, "x") if tool == "portfolio_link" else {"board": name, "title": "Late", "spec": "Do it."}
    with ThreadPoolExecutor() as pool:
        sweep = pool.submit(pm.call, "portfolio_autodispose")
        time.sleep(delay)
        response = pm.request("POST", f"/api/tools/{tool}", json=work)
    assert response.status_code != 500
    if response.is_success:
        assert sweep.result()["disposed"] == []
    assert answers(pm, name) == (sweep.result()["disposed"] == [])


def test_force_archives_a_dead_team_and_keeps_its_unfinished_worktree(pm, name, repo):
    spin_up(pm, name, repo, coder="echo half > draft.txt; echo thinking; sleep 60")
    feature = send(pm, name)
    eventually(lambda: "thinking" in pm.call("portfolio_feature", board=name, feature_id=feature)["log"])
    branches = git(repo, "for-each-ref")
    os.kill(row(pm, name)["pid"], signal.SIGKILL)
    pm.ok("POST", f"/api/fleet/{name}/stop")
    assert feature in kept(pm)[name]

    result = pm.call("portfolio_teardown_team", name=name, force=True)
    archive, (worktree,) = Path(result["archive"]), map(Path, result["kept_worktrees"])
    assert json.loads((archive / "issues.jsonl").read_text())["id"] == feature
    assert "thinking" in next(archive.rglob(f"{feature}.log")).read_text()
    assert (archive / "workspace/daemon.log").exists()
    git(repo, "worktree", "prune")
    assert git(worktree, "status", "--porcelain") == "?? draft.txt"
    assert git(repo, "for-each-ref") == branches


def test_a_board_that_a_person_moved_is_still_the_one_that_counts(pm, name, repo):
    spin_up(pm, name, repo)
    drain(pm, name)
    config = workspace(pm, name) / "config.yaml"
    config.write_text(config.read_text().replace("db_path: .beads", "db_path: moved"))
    for step in ("stop", "start"):
        pm.ok("POST", f"/api/fleet/{name}/{step}")
    feature = send(pm, name)
    assert feature in kept(pm)[name]


def test_a_shared_board_stays_in_its_repo(pm, name, repo):
    spin_up(pm, name, repo, shared_board=True)
    drain(pm, name)
    before = (repo / ".beads/issues.jsonl").read_bytes()
    archive = Path(pm.call("portfolio_teardown_team", name=name)["archive"])
    assert (repo / ".beads/issues.jsonl").read_bytes() == (archive / "issues.jsonl").read_bytes() == before


def test_links_and_diffs_outlive_a_team_a_restart_and_the_reuse_of_its_name(daemons, repo):
    web = daemons.team("web")
    pm = daemons.pm(web)
    pm.call("portfolio_diff", reader="early")
    spin_up(pm, "api", repo, coder=BUILDS)
    merged, unmerged = send(pm, "api", "Merged"), send(pm, "api", "Unmerged")
    pm.call("portfolio_diff")
    pm.call("portfolio_link", **hold("web", "api", merged))
    pm.call("portfolio_link", **{**hold("web", "api", unmerged), "from_feature": "never", "title": "Never"})
    for feature in (merged, unmerged):
        reaches(pm, "api", feature, "in_review")
    pm.call("portfolio_merge_feature", board="api", feature_id=merged)
    result = pm.call("portfolio_teardown_team", name="api", force=True)
    assert [Path(it).name for it in result["kept_worktrees"]] == [unmerged]
    assert pm.refusal("portfolio_teardown_team", name="web", force=True)["code"] == "standing_team"

    def statuses():
        return [it["status"] for it in pm.call("portfolio_plan")["links"]]

    def merges(**arguments):
        return [it["id"] for it in pm.call("portfolio_diff", **arguments)["changes"].get("api", {}).get("merged", [])]

    assert statuses() == ["satisfied", "dangling"]
    assert merges(reader="early", boards="api") == [merged]
    pm.restart()
    spin_up(pm, "api", repo)
    assert statuses() == ["satisfied", "dangling"]
    assert (merges(), merges(), merges(reader="early"), merges(reader="new")) == ([merged], [], [], [])
    assert [it["title"] for it in pm.call("portfolio_autodispatch")["dispatched"]] == ["Later"]


def test_up_does_not_take_a_spawned_team_for_its_own(daemons, repo):
    pm = daemons.pm()
    spin_up(pm, "extra", repo)
    drain(pm, "extra")
    pm.call("portfolio_up", repos=[str(repo)])
    drain(pm, "repo")
    assert pm.call("portfolio_autodispose")["disposed"] == ["extra"]
    assert pm.refusal("portfolio_teardown_team", name="repo", force=True)["code"] == "standing_team"
    assert answers(pm, "repo")
