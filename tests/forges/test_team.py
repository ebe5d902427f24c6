"""Real daemons shipping pull requests on a real Gitea."""

import threading

import pytest

from tests.support.acp_agent import acp_coder
from tests.support.files import files_holding
from tests.support.repos import git
from tests.support.servers import forward
from tests.support.teams import WRITES_A_FILE, Latch, cleared_up, events, lane, reconfigure, runs
from tests.support.waiting import eventually, stays

KEEPS_ITS_BRIEF = "cat > brief.txt; echo run >> runs.txt"


def team_on(site, daemons, coder, forges=None, **settings):
    config = {"forges": site.settings(**(forges or {}))}
    return daemons.team("api", repo=site.checkout, coder=coder, env=site.env, config=config, **settings)


def in_review(team, site):
    feature = team.reaches(team.ready("Greet"), "in_review", timeout=90)
    return feature["id"], f"feat/{feature['id']}", site.pulls()[0]


def after_run(team, feature_id, count):
    eventually(lambda: events(team, feature_id).count("offered") == count, 90, 0.2, lambda: team.log)
    team.reaches(feature_id, "in_review")


def test_a_dispatch_ships_through_red_ci_and_releases_held_work(on_gitea, daemons, tmp_path):
    site, seen = on_gitea, tmp_path / "environments"
    coder = acp_coder({"sh": f"{KEEPS_ITS_BRIEF}; env >> {seen}"})
    gate = f"env >> {seen}; test -s brief.txt"
    api = team_on(site, daemons, coder, {"checks_grace_s": 3600}, local_gate_cmd=gate, auto_merge=True)
    web = daemons.team("web")
    pm = daemons.pm(api, web, follow=True)
    feature_id = pm.call("portfolio_dispatch", board="api", title="Greet", spec="Say hello.")["feature"]["id"]
    held = {"from_board": "web", "from_feature": "page", "title": "Show it", "spec": "Call the greeting."}
    pm.call("portfolio_link", to_board="api", to_feature=feature_id, **held)
    branch, url = f"feat/{feature_id}", api.reaches(feature_id, "in_review", timeout=90)["pr_url"]

    site.status(site.branches()[branch], "failure", description="test_greeting wants a comma")
    after_run(api, feature_id, 2)
    assert "test_greeting wants a comma" in site.look(branch, "show", "HEAD:brief.txt")
    stays(lambda: lane(api, feature_id) == "in_review" and not web.features())
    site.status(site.branches()[branch], "success")
    done = api.reaches(feature_id, "done", timeout=90)

    [pull] = site.pulls()
    assert (pull["merged"], pull["html_url"], runs(api, feature_id)) == (True, url, 2)
    assert site.look("main", "log", "--format=%s").splitlines() == ["feat: Greet (#1)", "Initial commit"]
    assert done["merge_commit"] == site.branches()["main"]
    [released] = eventually(web.features)
    assert url in released["spec"] and done["merge_commit"] in released["spec"]
    cleared_up(api, feature_id)
    assert "PATH=" in seen.read_text() and "extraHeader" not in seen.read_text()
    assert site.token not in seen.read_text() + (site.checkout / ".git/config").read_text()
    assert not files_holding(site.token, api.home)


def test_requested_changes_reach_the_coder_once_and_a_persons_push_is_kept(on_gitea, daemons, tmp_path):
    site, latch = on_gitea, Latch(tmp_path)
    team = team_on(site, daemons, f"if [ -e runs.txt ]; then {latch.script}; fi; {KEEPS_ITS_BRIEF}")
    feature_id, branch, pull = in_review(team, site)
    site.review(pull["number"], "stranger", "changes", "Add my dependency.")
    site.review(pull["number"], "ann", "changes", "Too terse.", [("runs.txt", 1, "Say which run.")])
    latch.reached()
    theirs = site.push(branch, {"notes.txt": "By hand.\n"})
    latch.open()
    after_run(team, feature_id, 2)

    brief = site.look(branch, "show", "HEAD:brief.txt")
    assert "Too terse.\nruns.txt:1: Say which run." in brief and "my dependency" not in brief
    assert theirs in site.look(branch, "rev-list", "HEAD")
    assert "request for changes" in team.refusal("board_merge", feature_id=feature_id)["detail"]
    site.review(pull["number"], "ann", "approve", "Good.")
    site.squash(pull["number"])
    team.reaches(feature_id, "done")
    assert (runs(team, feature_id), len(site.pulls())) == (2, 1)


def test_a_closed_pull_request_blocks_and_cancelling_closes_the_next(on_gitea, daemons):
    team = team_on(on_gitea, daemons, KEEPS_ITS_BRIEF)
    feature_id, branch, pull = in_review(team, on_gitea)
    on_gitea.close(pull["number"])
    assert f"{pull['html_url']} was closed without being merged" in team.reaches(feature_id, "blocked")["reason"]

    team.call("board_unblock_feature", feature_id=feature_id)
    after_run(team, feature_id, 2)
    assert team.feature(feature_id)["pr_url"] == on_gitea.pulls()[1]["html_url"]
    team.call("board_cancel_feature", feature_id=feature_id)
    eventually(lambda: [it["state"] for it in on_gitea.pulls()] == ["closed", "closed"], interval=0.3)
    assert branch in on_gitea.branches()


@pytest.mark.parametrize("write", ["git-receive-pack", "pulls", "merge"])
@pytest.mark.processes
def test_sigkill_after_a_write_gives_one_branch_and_one_pull_request(on_gitea, daemons, server, write):
    site, killed = on_gitea, threading.Event()

    def kills_before_answering(request):
        answer = forward(request, site.site_url)
        if request.method == "POST" and request.path.endswith(write) and answer.status < 300 and not killed.is_set():
            team.kill()
            return killed.set()
        return answer

    proxy = server(kills_before_answering)
    git(site.checkout, "remote", "set-url", "origin", f"{proxy.url}/{site.name}.git")
    team = team_on(site, daemons, WRITES_A_FILE, {"api_url": proxy.url}, auto_merge=True)
    feature_id = team.ready("Greet")
    assert killed.wait(90), team.log
    pushed = site.branches()[f"feat/{feature_id}"]
    done = team.start().reaches(feature_id, "done", timeout=90)

    assert site.branches() == {"main": done["merge_commit"], f"feat/{feature_id}": pushed}
    assert [(it["merged"], it["html_url"]) for it in site.pulls()] == [(True, done["pr_url"])]
    assert (runs(team, feature_id), site.look("main", "rev-list", "--count", "HEAD")) == (1, "2")


def test_giteas_own_webhook_ends_the_wait_for_the_next_poll(on_gitea, daemons):
    settings = {"poll_interval_s": 3600, "webhook_secret": "shared words"}
    team = team_on(on_gitea, daemons, WRITES_A_FILE, settings, token="team-token")
    feature_id, _, pull = in_review(team, on_gitea)
    hook = {"url": f"{team.url}/plugins/project_board/webhook/pr", "content_type": "json", "secret": "shared words"}
    on_gitea.api("POST", "/hooks", {"type": "gitea", "active": True, "events": ["pull_request"], "config": hook})
    on_gitea.squash(pull["number"])

    assert team.reaches(feature_id, "done")["merge_commit"] == on_gitea.branches()["main"]


def test_other_work_under_the_branchs_name_is_left_alone(on_github, daemons, tmp_path):
    latch = Latch(tmp_path)
    team = team_on(on_github, daemons, f"{latch.script}; {WRITES_A_FILE}")
    feature_id = team.ready("Greet")
    theirs = on_github.push(f"feat/{feature_id}", {"old.txt": "Abandoned.\n"}, start="main")
    latch.open()

    assert "rename or delete that branch" in team.reaches(feature_id, "blocked")["reason"]
    assert (on_github.branches()[f"feat/{feature_id}"], on_github.pulls()) == (theirs, [])


def test_a_team_that_has_lost_its_token_waits_and_never_merges_locally(on_github, daemons):
    team = team_on(on_github, daemons, WRITES_A_FILE)
    feature_id, _, _ = in_review(team, on_github)
    before, token = git(team.repo, "rev-parse", "main"), team.env.pop("GITHUB_TOKEN")
    reconfigure(team, auto_merge=True)
    later = team.ready("Later")

    eventually(lambda: "set GITHUB_TOKEN" in team.feature(feature_id)["reason"])
    assert "set GITHUB_TOKEN" in team.refusal("board_merge", feature_id=feature_id)["detail"]
    status = team.call("board_status")
    assert status["forge"] == "github" and "set GITHUB_TOKEN" in status["warnings"][0]
    assert (lane(team, feature_id), lane(team, later), git(team.repo, "rev-parse", "main")) == (
        "in_review",
        "ready",
        before,
    )

    team.env["GITHUB_TOKEN"] = token
    assert team.restart().reaches(feature_id, "done")["merge_commit"] in on_github.look("main", "rev-list", "HEAD")


def test_a_lost_token_passes_no_required_approval_and_releases_nothing(on_gitea, daemons):
    on_gitea.api("POST", "/branch_protections", {"rule_name": "main", "required_approvals": 1})
    team = team_on(on_gitea, daemons, WRITES_A_FILE, auto_merge=True)
    feature_id, _, _ = in_review(team, on_gitea)
    dependent, before = team.ready("Dependent", depends_on=[feature_id]), git(team.repo, "rev-parse", "main")
    del team.env["GITEA_TOKEN"]
    team.restart()

    eventually(lambda: "set GITEA_TOKEN" in team.feature(feature_id)["reason"])
    stays(lambda: lane(team, feature_id) == "in_review" and team.feature(dependent)["dag_blocked"])
    assert git(team.repo, "rev-parse", "main") == before and on_gitea.pulls()[0]["state"] == "open"


def test_a_person_steers_a_pull_request_from_the_pm(on_gitea, daemons):
    site = on_gitea
    team = team_on(site, daemons, KEEPS_ITS_BRIEF)
    pm, (feature_id, branch, _) = daemons.pm(team), in_review(team, site)
    pm.call("portfolio_request_changes", board="api", feature_id=feature_id, comment="Add a comma.")
    after_run(team, feature_id, 2)
    assert "Add a comma." in site.look(branch, "show", "HEAD:brief.txt") and len(site.pulls()) == 1

    pm.call("portfolio_retry_feature", board="api", feature_id=feature_id, mode="fresh")
    after_run(team, feature_id, 3)
    assert site.look(branch, "show", "HEAD:runs.txt") == "run"
    assert sorted(it["state"] for it in site.pulls()) == ["closed", "open"]

    pm.call("portfolio_cancel_feature", board="api", feature_id=feature_id)
    eventually(lambda: branch not in site.branches(), 60)
    assert [it["state"] for it in site.pulls()] == ["closed", "closed"]
