"""Real daemons shipping merge requests on the fake of GitLab."""

from tests.forges.test_campaigns import STEP, campaign_on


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
