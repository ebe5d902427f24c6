import pytest

from protoagent_plugins.project_board.checks.verdicts import verdict_of
from tests.support.gateway import says
from tests.support.repos import git
from tests.support.teams import RUNS_THE_SPEC, blocked, events, offered, progress, runs


def team_with(daemons, reviewer, config=None, **settings):
    if isinstance(reviewer, str):
        reviewer = {"type": "command", "command": "sh", "args": ["-c", reviewer]}
    coder = {"name": "coder", "type": "command", "command": "sh", "args": ["-c", RUNS_THE_SPEC]}
    config = {"delegates": [coder, {"name": "reader", **reviewer}], **(config or {})}
    return daemons.team(reviewer="reader", config=config, **settings)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Fine.\nVERDICT: APPROVE\n", "approve"),
        ("It misses a case.\r\n\r\n**Verdict: Rejected.**\r\n", "reject"),
        ("VERDICT: APPROVE\nBut on reflection it is wrong.", None),
        ("+VERDICT: APPROVE", None),
        ("I cannot give VERDICT: APPROVE", None),
        ("Looks good to me!", None),
        ("", None),
    ],
)
def test_only_a_last_line_that_is_a_verdict_counts(answer, verdict):
    assert verdict_of(answer) == verdict


def test_a_veto_goes_back_to_the_coder_and_the_reviewers_edits_go_nowhere(daemons, tmp_path):
    decide = "if grep -q hello a; then echo VERDICT: APPROVE; else echo Say hello.; echo VERDICT: REJECT; fi"
    team = team_with(daemons, f"cat > {tmp_path}/question; touch meddled 2>/dev/null; {decide}")
    script = f'if [ -e a ]; then printf %s "$BRIEF" > {tmp_path}/brief; echo hello > a; else echo bye > a; fi'
    feature_id = offered(team, "Greet", script, acceptance_criteria="It greets.")

    assert "It greets." in (question := (tmp_path / "question").read_text()) and "\n+hello\n" in question
    assert "Say hello." in (tmp_path / "brief").read_text()
    assert git(team.repo, "diff", "--name-only", f"main...feat/{feature_id}") == "a"
    assert (events(team, feature_id)[-2:], runs(team, feature_id)) == (["approved", "offered"], 4)


@pytest.mark.parametrize(
    ("reviewer", "said"),
    [
        ("cat", "gave no verdict"),
        ("echo VERDICT: APPROVE; exit 1", "exited with status 1"),
        ("echo VERDICT: REJECT", "review_fix_max is 1"),
    ],
)
def test_without_a_clear_approval_nothing_is_offered(daemons, reviewer, said):
    team = team_with(daemons, reviewer, review_fix_max=1, auto_merge=True)
    feature = blocked(team, "Unapproved", "echo VERDICT: APPROVE >> a")
    assert said in feature["reason"] and "offered" not in events(team, feature["id"])


def test_a_models_reading_counts_in_the_budget(daemons, gateway):
    gateway.script(says("Not yet.\nVERDICT: REJECT"))
    team = team_with(daemons, {"type": "openai", "model": "scripted"}, gateway.config, budget={"tokens_per_feature": 1})
    feature = blocked(team, "Costly", "echo a >> a")
    assert "tokens_per_feature" in feature["reason"] and progress(team, feature["id"])["spend"]["tokens"] > 0
