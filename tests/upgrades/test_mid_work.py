"""A fleet that 0.1.0 left in the middle of its work goes on from there."""

import os
import shutil

import pytest

from tests.support import spawned
from tests.support.repos import git
from tests.support.teams import branches
from tests.support.waiting import eventually
from tests.upgrades.mid_work import lay_out


@pytest.mark.parametrize("killed_after", ["", "read-tree", "update-ref --stdin"])
def test_offers_edits_held_work_members_and_schedules_all_carry_over(daemons, tmp_path, killed_after):
    """With `killed_after`, the team host is killed once in the middle of the upgrade, as that git command ends."""
    (wrapper := tmp_path / "bin" / "git").parent.mkdir()
    kill = f'case "$*" in *"{killed_after}"*) mkdir {tmp_path}/killed 2>/dev/null && kill -9 $PPID;; esac'
    wrapper.write_text(f'#!/bin/sh\n{shutil.which("git")} "$@" || exit\n{kill if killed_after else ""}\nexit 0\n')
    wrapper.chmod(0o755)
    config = {"plugins": {"enabled": ["portfolio"]}, "portfolio": {"follow": True}}
    pm = daemons.new("pm", process=True, env={"PATH": f"{wrapper.parent}:{os.environ['PATH']}"})
    ids, api = lay_out(tmp_path, pm.home), tmp_path / "repos" / "api"
    pm.configure({"identity": {"name": "pm"}, **config})
    pm.start()
    eventually(lambda: spawned.answers(pm, "api") and spawned.answers(pm, "web"), 60, explain=lambda: pm.log)

    def offer_of(title):
        spawned.reaches(pm, "api", ids[title], "in_review")
        return git(api, "diff", "--name-only", f"main...feat/{ids[title]}").split()

    assert (tmp_path / "killed").exists() == bool(killed_after)
    assert len(git(api, "worktree", "list").splitlines()) == 1 and git(api, "status", "--porcelain") == ""
    assert [it["id"] for it in pm.call("list_schedules")["jobs"]] == ["one-day"]
    [edited] = pm.home.glob(f"members/api/boards/*/workspaces/{ids['Edited']}")
    assert git(edited, "status", "--porcelain").split() == ["M", "README.md", "??", "notes"]
    assert offer_of("Running") == ["early", "late", "unsaved"]
    assert "early" in git(api, "log", "--format=%s", f"feat/{ids['Running']}").splitlines()

    for title in ("Edited", "Conflicting"):
        pm.call("portfolio_unblock_feature", board="api", feature_id=ids[title])
    assert offer_of("Edited") == ["README.md", "failed", "notes"]
    assert offer_of("Conflicting") == ["clash"] and git(api, "show", f"feat/{ids['Conflicting']}:clash") == "both"

    assert offer_of("Offered") == ["offered"]
    pm.call("portfolio_merge_feature", board="api", feature_id=ids["Offered"])
    assert (api / "offered").exists()
    eventually(lambda: pm.call("portfolio_board_read", board="web", state="in_review")["total"] == 1)
    eventually(lambda: f"feat/{ids['Offered']}" not in branches(api))
    assert f"feat/{ids['Cancelled']}" in branches(api)
    assert next(pm.home.glob(f"members/api/boards/*/workspaces/{ids['Cancelled']}/cancelled"))
