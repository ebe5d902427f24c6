"""Pull requests that follow a team's habits, on a real Gitea."""

from tests.support.issues import team_on
from tests.support.teams import COMMIT, reconfigure
from tests.support.waiting import eventually

HABITS = {"title": "[{id}] {title}", "labels": "bot, needs review", "reviewers": ["@ann", "nobody"], "draft": True}


def test_an_offer_has_the_teams_habits_and_survives_a_change_of_them(on_gitea, daemons):
    site = on_gitea
    team = team_on(site, daemons, coder="touch a", branch_prefix="agent", pull_request={**HABITS, "body": "By a bot."})
    feature_id = team.reaches(team.ready("Greet"), "in_review", timeout=90)["id"]
    [pull] = site.pulls()
    assert (pull["title"], pull["head"]["ref"]) == (f"WIP: [{feature_id}] Greet", f"agent/{feature_id}")
    assert pull["draft"] and pull["body"].startswith("By a bot.\n\n")
    assert [it["name"] for it in pull["labels"]] == ["bot", "needs review"]
    assert [it["login"] for it in pull["requested_reviewers"]] == ["ann"]

    reconfigure(team, branch_prefix="other/", pull_request={})
    site.api("PATCH", "/pulls/1", {"title": "Greet"})
    site.squash(1)
    assert team.reaches(feature_id, "done")["pr_url"] == pull["html_url"] and len(site.pulls()) == 1


def test_a_spec_renders_but_mentions_nobody_and_closes_nothing(on_gitea, daemons):
    site = on_gitea
    spared, control = site.open_issue("Spared"), site.open_issue("Control")
    words = f"Fixes #{spared} for @bob"
    team = team_on(site, daemons, coder=f"touch a; {COMMIT} '{words}'", merge_method="merge")
    team.call("board_merge", feature_id=team.reaches(team.ready(words, f"**Goal**\n\n{words}"), "in_review", 90)["id"])

    def rendered(text):
        return site.gitea.call("POST", "/markdown", {"Text": text, "Mode": "comment", "Context": site.name}).text

    html = rendered(site.pulls()[0]["body"])
    assert "<strong>Goal</strong>" in html and '/bob"' not in html and '/bob"' in rendered(words)
    assert "issue-keyword" not in html and "issue-keyword" in rendered(words)
    # The same words, as a person writes them, do close an issue. Gitea reads pushes in their order.
    site.push("main", {"b": "b"}, message=f"Fixes #{control}")
    eventually(lambda: site.times_closed(control))
    assert site.times_closed(spared) == 0
