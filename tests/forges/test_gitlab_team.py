"""Real daemons shipping merge requests on the fake of GitLab."""

import json

import pytest
import yaml

from tests.forges.test_campaigns import STEP, campaign_on
from tests.forges.test_gitlab import HAS_CI, TRAINS
from tests.forges.test_team import KEEPS_ITS_BRIEF, after_run, in_review, team_on
from tests.support.daemons import run_cli
from tests.support.files import files_holding
from tests.support.repos import git
from tests.support.teams import WRITES_A_FILE, runs
from tests.support.waiting import eventually


def waits_for(team, feature_id, words):
    eventually(lambda: words in team.feature(feature_id)["reason"], explain=lambda: team.feature(feature_id))


def test_a_team_ships_through_a_red_pipeline_an_approval_and_a_train(on_gitlab, daemons, tmp_path):
    site, seen = on_gitlab, tmp_path / "environments"
    site.project |= TRAINS
    site.protect(approvals=1)
    site.push("main", HAS_CI)
    git(site.checkout, "remote", "set-url", "origin", f"git@127.0.0.1:{site.name}.git")
    team = team_on(site, daemons, f"{KEEPS_ITS_BRIEF}; env >> {seen}", local_gate_cmd=f"env >> {seen}", auto_merge=True)
    feature_id, branch, request = in_review(team, site)

    site.job(site.pipeline(site.tip(branch)), "test", "failed", "test_greeting wants a comma")
    after_run(team, feature_id, 2)
    assert "test_greeting wants a comma" in site.look(branch, "show", "HEAD:brief.txt")
    site.job(site.pipeline(site.tip(branch)), "test", "success")
    waits_for(team, feature_id, "wants an approval")
    site.review(1, "bob", "approve", "Good.")
    waits_for(team, feature_id, "merge train")
    site.run_train(1, passes=True)

    done = team.reaches(feature_id, "done")
    assert (done["merge_commit"], done["pr_url"], runs(team, feature_id)) == (site.tip("main"), request["web_url"], 2)
    assert "PATH=" in seen.read_text() and "extraHeader" not in seen.read_text()
    assert site.token not in seen.read_text() + (site.checkout / ".git/config").read_text()
    assert not files_holding(site.token, team.home)


def test_a_comment_reaches_the_coder_and_a_branch_that_is_behind_is_brought_up_to_date(on_gitlab, daemons):
    site = on_gitlab
    site.project |= {"merge_method": "ff", "remove_source_branch_after_merge": True}
    site.protect(approvals=1)
    team = team_on(site, daemons, KEEPS_ITS_BRIEF, auto_merge=True)
    feature_id, branch, _ = in_review(team, site)
    site.comment(1, "ann", "Do not merge before it has a comma.")
    after_run(team, feature_id, 2)
    assert "before it has a comma" in site.look(branch, "show", "HEAD:brief.txt")

    site.push("main", {"theirs.txt": "A colleague's.\n"})
    site.review(1, "bob", "approve", "")
    waits_for(team, feature_id, "comment is unresolved")
    site.comment(1, "ann", "/resolve")
    assert team.reaches(feature_id, "done")["merge_commit"] == site.tip("main") and runs(team, feature_id) == 2
    assert site.look("main", "log", "--format=%s").splitlines() == ["feat: Greet (!1)", "A person's change", "first"]


@pytest.mark.parametrize(
    ("words", "to_coder"),
    [
        ("GitLab: Branch name 'feat/x' does not follow the pattern 'JIRA-.*'", False),
        ("GitLab:\nPUSH BLOCKED: Secrets detected in code changes\n-- runs.txt:1 | A token", True),
    ],
)
def test_a_refused_push_blocks_with_its_cause_or_goes_to_the_coder(on_gitlab, daemons, words, to_coder):
    on_gitlab.refuse_pushes(words)
    team = team_on(on_gitlab, daemons, "cat > /dev/null; date +%N >> runs.txt")
    blocked = team.reaches(team.ready("Greet"), "blocked", timeout=90)
    assert (runs(team, blocked["id"]) > 1) == to_coder and ("pattern" in blocked["reason"]) != to_coder


def test_up_on_a_url_chooses_gitlab_and_doctor_says_what_the_token_lacks(on_gitlab, tmp_path):
    site, box = on_gitlab, tmp_path / "box"
    box.mkdir()
    (box / "host-config.yaml").write_text(yaml.safe_dump({"forges": site.settings(), "sandbox": {"kind": "off"}}))

    def cli(*args):
        return run_cli(*args, env={"PROTOAGENT_BOX_ROOT": str(box), **site.env}, fresh="--detach" in args)

    def forge_finding():
        return next(it for it in json.loads(cli("doctor", "--json").stdout)["findings"] if it["check"] == "app: forge")

    try:
        started = cli("up", site.url, "--coder", WRITES_A_FILE, "--auto-merge", "--port", 0, "--detach")
        assert ["app", site.url, "gitlab", "main"] in [line.split()[:4] for line in started.stdout.splitlines()], (
            started
        )
        assert forge_finding()["status"] == "ok"
        cli("dispatch", "app", "Greet", "Say hello.")
        eventually(lambda: [it["state"] for it in site.pulls()] == ["merged"], 90)
        site.scopes = ["read_api"]
        assert (found := forge_finding())["status"] == "failed" and "scope api" in found["detail"]
    finally:
        cli("stop")
    assert not [it for it in box.rglob("*") if it.is_file() and site.token.encode() in it.read_bytes()]


def test_a_team_that_merged_locally_before_forges_were_stored_does_not_begin_to_push(on_gitlab, daemons):
    team = daemons.team(repo=on_gitlab.checkout, coder=WRITES_A_FILE, config={"forges": on_gitlab.settings()})
    team.reaches(team.ready("Greet"), "in_review")
    team.stop()
    next(team.home.glob("boards/*/repository.json")).unlink()
    team.env |= on_gitlab.env
    assert team.start().call("board_status")["forge"] == "local"


def test_a_campaign_finds_a_groups_projects_and_ships_a_merge_request(on_gitlab, daemons, tmp_path):
    site, campaign = on_gitlab, campaign_on(on_gitlab, daemons, tmp_path)
    kinds = {
        "acme/app": {"topics": ["Python"]},
        "acme/platform/app-old": {},
        "acme/app-shut": {"archived": True},
        "acme/app-copy": {"forked_from_project": {"id": 1}},
        "acme/app-going": {"marked_for_deletion_on": "2030-01-01"},
        "elsewhere/app": {"shared": True},
        "bob/own": {},
    }
    named = {f"acme/other-{n}": {} for n in range(120)} | kinds
    site.others = [{"path_with_namespace": name} | more for name, more in named.items()]

    def found(**query):
        campaign.write({"id": "a", "title": "A", "spec": "A", "repos": [{"forge": "GitLab", **query}]})
        return campaign.pm.call("portfolio_campaign_preview", file=str(campaign.file))["steps"][0]["waves"][0]

    assert found(owner="acme", **{"name": "app*", "except": "app-old"}) == ["app", "app"]
    assert found(owner="Acme", name="platform/*") == ["app", "app-old"]
    assert (found(owner="acme", topic="python"), found(owner="bob")) == (["app"], ["own"])

    query = {"forge": "gitlab", "owner": "acme/platform", "name": "app"}
    campaign.apply(
        STEP | {"repos": [query], "merge": "auto", "pull_request": {"labels": ["fleet"], "reviewers": ["bob"]}}
    )
    assert campaign.rests("done")["counts"] == {"merged": 1} and site.look("main", "show", "HEAD:note") == "1"
    [request] = site.pulls()
    assert (request["labels"], request["reviewers"][0]["username"]) == (["fleet"], "bob")
    assert list(site.branches()) == ["main"]
