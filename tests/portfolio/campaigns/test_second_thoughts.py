"""What a person stops stays stopped, and what cannot go on says so."""

import signal
import subprocess

import pytest

from protoagent_plugins.project_board.api import UNCONFIRMED
from tests.project_board.test_dispatch import dispatch
from tests.support.campaigns import BUMP, CampaignAt, on, subjects
from tests.support.cli import PROTOAGENT, run_cli
from tests.support.repos import commit, git, make_repo
from tests.support.teams import Latch
from tests.support.waiting import eventually


def test_after_a_restart_a_team_merges_only_what_its_campaign_confirms(daemons, tmp_path):
    team, latch = daemons.team(accept_commands=True, process=True), Latch(tmp_path)
    recipe = {"run": "touch made", "gate": latch.script, "auto_merge": True}
    feature_id = dispatch(team, recipe=recipe)["feature"]["id"]
    latch.reached()
    team.stop()
    latch.open()
    team.start()
    eventually(lambda: team.feature(feature_id)["reason"] == UNCONFIRMED)
    team.call("board_set_recipe", feature_id=feature_id, title="Work", spec="Do it.", recipe=recipe, attempt=0)
    team.reaches(feature_id, "done")


@pytest.mark.parametrize("then", ["abort", "apply"])
def test_after_ctrl_c_the_next_command_comes_before_any_merge(tmp_path, monkeypatch, remotes, then):
    monkeypatch.setenv("PROTOAGENT_HOME", str(tmp_path / "home"))
    repos, latch = remotes("a", "b"), Latch(tmp_path)
    campaign = CampaignAt(None, tmp_path).write(on("a", "b", run="touch wrong", gate=latch.script))
    with subprocess.Popen([*PROTOAGENT, "campaign", "apply", campaign.file], stdout=subprocess.DEVNULL) as command:
        try:
            latch.reached(2)
        finally:
            command.send_signal(signal.SIGINT)
    latch.open()
    campaign.write(on("a", "b", order="dependencies"))
    assert run_cli("campaign", then, campaign.file if then == "apply" else campaign.name).returncode == 0
    assert [subjects(it) for it in repos] == [["feat: Bump"] * (then == "apply")] * 2
    assert {git(it, "ls-tree", "--name-only", "main") for it in repos} == {"version"}


def test_only_resume_ends_a_persons_pause(campaign, remotes):
    (repo,) = remotes("a")
    campaign.apply(on("a", run="false"))
    campaign.rests("waiting")
    campaign.do("pause")
    campaign.do("retry")
    assert campaign.apply(on("a"))["paused"] == "A person paused it."
    campaign.rests("paused")
    assert subjects(repo) == []
    campaign.do("resume")
    campaign.rests("done")


def test_a_pause_for_failures_outlasts_an_apply_that_mends_none_of_them(campaign, remotes):
    remotes("a", "b")
    campaign.apply(wrong := on("a", run="false", stop_after_failures=1))
    campaign.rests("paused")
    assert campaign.apply(wrong, on("b", id="more"))["add"] == ["more b"]
    assert campaign.rests("paused")["counts"] == {"failed": 1, "waiting": 1}


@pytest.mark.parametrize("refused", ["refs/heads/", "refs/heads/main"])
def test_a_refused_push_fails_its_item_and_a_skipped_repo_stays_out_until_it_is_retried(campaign, remotes, refused):
    repo, _ = remotes("a", "b")
    (hook := repo / "hooks/pre-receive").write_text(f"#!/bin/sh\n! grep -q {refused} || ! echo It needs a ticket\n")
    hook.chmod(0o755)
    campaign.apply(on("a", "b"))
    assert "needs a ticket" in campaign.rests("waiting")["failures"][0]["cause"]
    campaign.do("skip", repo="a")
    hook.unlink()
    later = on("a", "b", id="later", title="Later", run="touch later", needs=[{"step": "bump", "same_repo": True}])
    assert campaign.apply(on("a", "b"), later)["add"] == ["later b"]
    assert campaign.rests("done")["counts"] == {"merged": 2, "skipped": 2} and subjects(repo) == []
    campaign.do("retry", repo="a")
    campaign.rests("done")
    assert subjects(repo) == ["feat: Bump", "feat: Later"]


def test_a_revert_that_conflicts_calls_no_coder_and_can_be_skipped(campaign, tmp_path):
    mine, other = (make_repo(tmp_path / name, {"version": "1\n"}) for name in ("mine", "other"))
    campaign.write(BUMP | {"repos": ["mine", "other"], "coder": "echo again >> version"})
    preview = campaign.pm.call("portfolio_campaign_preview", file=str(campaign.file))
    assert preview["destinations"] == {"main in the checkout, with no push": ["mine", "other"]}
    campaign.apply()
    assert campaign.rests("done")["reasons"] == ["Merged in your checkouts, and not pushed: mine, other."]
    commit(mine, {"version": "3\n"})
    campaign.do("revert")
    assert campaign.rests("waiting")["spend"]["runs"] == 0
    assert campaign.states() == {"bump mine": "failed", "bump other": "reverted"}
    assert campaign.do("skip", repo="mine")["items"] == ["bump mine"]
    assert campaign.rests("reverted")["counts"] == {"skipped": 1, "reverted": 1}
    assert [(it / "version").read_text() for it in (mine, other)] == ["3\n", "1\n"]
