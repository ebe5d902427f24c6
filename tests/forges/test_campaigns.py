"""Campaigns on a real Gitea, and their queries and pull requests on the GitHub fake."""

import uuid

from tests.support.campaigns import CampaignAt
from tests.support.waiting import eventually

STEP = {"id": "note", "title": "Add a note", "run": "echo 1 > note"}


def campaign_on(site, daemons, folder):
    return CampaignAt(daemons.pm(process=True, env=site.env, config={"forges": site.settings()}), folder)


def test_a_pull_request_has_its_options_is_kept_through_a_redo_and_is_closed_by_abort(on_gitea, daemons, tmp_path):
    site, campaign = on_gitea, campaign_on(on_gitea, daemons, tmp_path)
    options = {"labels": ["fleet"], "reviewers": ["bob", "nobody"], "draft": True, "body": "See the plan."}
    step = STEP | {"repos": [site.url], "pull_request": options}
    campaign.apply(step | {"run": "echo wrong > wrong"})
    campaign.rests("waiting")
    campaign.apply(step)
    campaign.rests("waiting")
    [pull] = site.pulls()
    assert pull["draft"] and pull["body"].startswith("See the plan.")
    assert [it["name"] for it in pull["labels"]] + [it["login"] for it in pull["requested_reviewers"]] == [
        "fleet",
        "bob",
    ]
    assert site.look(pull["head"]["ref"], "ls-files").split() == ["README.md", "note"]
    campaign.do("abort")
    campaign.rests("aborted")
    assert [it["state"] for it in site.pulls()] == ["closed"] and list(site.branches()) == ["main"]


def test_a_merge_that_checks_held_up_leaves_no_reason_once_they_have_passed(on_gitea, daemons, tmp_path):
    site = on_gitea
    pm = daemons.pm(process=True, env=site.env, config={"forges": site.settings(checks_grace_s=3600)})
    campaign = CampaignAt(pm, tmp_path)
    campaign.apply(STEP | {"repos": [site.url]})
    [item] = campaign.rests("waiting")["items"]
    assert "may yet start" in str(campaign.do("merge")["errors"])
    site.status(item["commit"], "success")
    eventually(lambda: [it["reason"] for it in campaign.do("status")["items"]] == [""])


def test_a_query_on_gitea_reads_every_page_and_leaves_out_archived_repos_and_forks(on_gitea, daemons, tmp_path):
    gitea, owner = on_gitea.gitea, f"org{uuid.uuid4().hex[:8]}"
    gitea.call("POST", "/orgs", {"username": owner}).raise_for_status()
    wanted = [f"svc-{n:02}" for n in range(52)]
    for name in (*wanted, "svc-old", "svc-shut", "web"):
        gitea.call("POST", f"/orgs/{owner}/repos", {"name": name}).raise_for_status()
    gitea.call("PATCH", f"/repos/{owner}/svc-shut", {"archived": True}).raise_for_status()
    gitea.call("POST", f"/repos/{on_gitea.name}/forks", {"organization": owner, "name": "svc-fork"}).raise_for_status()
    gitea.call("PUT", f"/repos/{owner}/web/topics/python").raise_for_status()
    campaign = campaign_on(on_gitea, daemons, tmp_path)

    def found(**query):
        campaign.write({"id": "a", "title": "A", "spec": "A", "repos": [{"forge": "gitea", "owner": owner, **query}]})
        return campaign.pm.call("portfolio_campaign_preview", file=str(campaign.file))["steps"][0]["waves"][0]

    assert found(**{"name": "SVC-*", "except": ["svc-old"]}) == wanted and found(topic="Python") == ["web"]


def test_a_campaign_on_github_finds_its_repos_and_ships_a_pull_request(on_github, daemons, tmp_path):
    site, campaign = on_github, campaign_on(on_github, daemons, tmp_path)
    site.site.others = [{"name": f"other-{n}"} for n in range(120)]
    site.site.others += [{"name": "app-old", "archived": True}, {"name": "app-copy", "fork": True}]
    options = {"labels": ["fleet"], "reviewers": ["bob", "nobody"]}
    query = {"forge": "github", "owner": "ann", "name": "app*"}
    campaign.apply(STEP | {"repos": [query], "merge": "auto", "pull_request": options})
    assert campaign.rests("done")["counts"] == {"merged": 1} and site.look("main", "show", "HEAD:note") == "1"
    [pull] = site.pulls()
    assert [it["name"] for it in pull["labels"]] + [it["login"] for it in pull["requested_reviewers"]] == [
        "fleet",
        "bob",
    ]
