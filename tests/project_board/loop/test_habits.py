"""A team's own way of naming branches, titles and commits."""

import pytest
from pydantic import ValidationError

from protoagent_plugins.forges.api import PullOptions
from protoagent_plugins.forges.inert import BREAK
from protoagent_plugins.portfolio.reports.causes import cause_of
from protoagent_plugins.project_board.api import BoardSettings
from tests.support.repos import commit, git
from tests.support.teams import COMMIT, RUNS_THE_SPEC, blocked, branches, offered, progress, reconfigure, shipped
from tests.support.waiting import eventually


@pytest.mark.parametrize(("typed", "prefix"), [("agent", "agent/"), (" users/ann/ ", "users/ann/"), ("bot-", "bot-")])
def test_a_prefix_is_taken_as_people_type_it(typed, prefix):
    assert BoardSettings(branch_prefix=typed).branch_prefix == prefix


@pytest.mark.parametrize(
    "settings",
    [
        *({"branch_prefix": it} for it in ("", "/", "a b/", "-x/", "a//", "a..b/", "a.lock/", "refs/heads/", "a*/")),
        *({"pull_request": {"title": it}} for it in ("Fixed", "{titel}", "{title} {", "{title}\nmore", "{title.x}")),
        {"pull_request": {"labels": ["x" * 51]}},
        {"pull_request": {"reviewers": ["Ann Smith"]}},
        {"pull_request": {"draft": "perhaps"}},
    ],
)
def test_a_bad_value_is_refused(settings):
    with pytest.raises(ValidationError):
        BoardSettings.model_validate(settings)


def test_a_prefix_under_the_base_stops_the_start(daemons):
    team = daemons.team(branch_prefix="main/", start=False).launch()
    assert team.running.host.exception(timeout=60)
    assert "branch_prefix puts branches under main" in str(team.running.host.exception())


def test_a_campaign_adds_to_the_teams_habits():
    habits = BoardSettings(pull_request={"labels": "Bot", "reviewers": "@ann", "draft": True, "body": "Ours."})
    joined = habits.pull_request.joined_with(PullOptions(labels=["bot", "deps"], reviewers=["bob"], body="Why."))
    assert joined == PullOptions(labels=["Bot", "deps"], reviewers=["ann", "bob"], draft=True, body="Why.\n\nOurs.")


def test_failures_on_branches_of_any_prefix_have_one_cause():
    reasons = [f"{it} has no change to offer." for it in ("feat/x", "users/ann/bd-1a2b3c", "bot-api-zzzzzz")]
    assert set(map(cause_of, reasons)) == {"Its branch has no change to offer."}


def test_work_that_is_open_keeps_its_branch_when_the_prefix_changes(daemons):
    gate = "test ! -e half.txt || test -e rest.txt"
    team = daemons.team(coder=RUNS_THE_SPEC, branch_prefix="old/", local_gate_cmd=gate, local_gate_max=0)
    waiting, stopped = offered(team, "Waiting"), blocked(team, "Stopped", "echo half > half.txt")["id"]
    by_hand = team.call("board_create_feature", title="By hand")["id"]
    reconfigure(team, branch_prefix="bot-", pull_request={"title": "[{id}] {title}"})

    new = offered(team, "New {id}")
    assert set(branches(team.repo)) == {"main", f"old/{waiting}", f"old/{stopped}", f"bot-{new}"}
    team.call("board_update_feature", feature_id=stopped, spec="run: echo rest > rest.txt")
    team.call("board_unblock_feature", feature_id=stopped)
    team.reaches(stopped, "in_review")
    assert {"half.txt", "rest.txt"} <= set(git(team.repo, "ls-tree", "--name-only", f"old/{stopped}").split())
    team.call("board_merge", feature_id=new)
    assert git(team.repo, "log", "-1", "--format=%s") == f"[{new}] New {{id}}"
    git(team.repo, "switch", "-qc", f"old/{by_hand}")
    commit(team.repo, {"mine.txt": "Mine.\n"}, "By hand")
    git(team.repo, "switch", "-q", "main")
    for feature_id in (by_hand, waiting):
        git(team.repo, "merge", "-q", "--no-edit", f"old/{feature_id}")
        team.reaches(feature_id, "done")
    eventually(lambda: set(branches(team.repo)) == {"main", f"old/{stopped}", f"old/{by_hand}"})
    assert progress(team, waiting)["branch"] == f"old/{waiting}"


def test_no_commit_mentions_anyone_or_closes_an_issue(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, merge_method="merge")
    shipped(team, "Thank @ann, and fix #7", f"touch a; {COMMIT} 'As @bob asks' -m 'Closes: #8'")
    messages = git(team.repo, "log", "--format=%B")
    assert "feat: Thank @ann, and fix #7" in messages.replace(BREAK, "")
    assert not any(it in messages for it in ("@ann", "@bob", "fix #7", "Closes: #8"))
