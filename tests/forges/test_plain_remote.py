"""Teams on a repository that is only a git remote, and on a forge that a plugin adds."""

from pathlib import Path

import pytest

from protoagent.sdk import BadInput
from protoagent_plugins.forges.api import Source
from tests.support.repos import commit, git, make_repo
from tests.support.teams import RUNS_THE_SPEC, branches, events, offered, reconfigure, shipped, workspace
from tests.support.waiting import eventually

QUICK = {"forges": {"poll_interval_s": 0.2}}


@pytest.fixture
def bare(tmp_path):
    git(make_repo(tmp_path / "seed", branch="trunk"), "clone", "-q", "--bare", ".", tmp_path / "api.git")
    git(tmp_path, "clone", "-q", "api.git", "colleague")
    return tmp_path / "api.git"


def colleague_pushes(bare, files):
    git(colleague := bare.with_name("colleague"), "pull", "-q")
    commit(colleague, files)
    git(colleague, "push", "-q")


@pytest.mark.parametrize("spelling", [str, Path.as_uri])
def test_a_bare_repository_gets_a_branch_then_a_merge_and_nothing_else(daemons, bare, spelling):
    team = daemons.team(repo=spelling(bare), coder=RUNS_THE_SPEC, local_gate_cmd="true")
    status = team.call("board_status")
    assert (status["forge"], status["base_branch"], status["db_path"]) == ("git", "trunk", str(team.home / ".beads"))
    assert list(team.home.glob("boards/*/clone.git")) == []

    feature_id = offered(team, "Pushed")
    assert branches(bare) == [f"feat/{feature_id}", "trunk"]
    assert team.call("board_merge", feature_id=feature_id)["merge_commit"] == git(bare, "rev-parse", "trunk")
    eventually(lambda: branches(bare) == ["trunk"] and not workspace(team, feature_id))


def test_a_checkout_on_the_git_forge_builds_on_what_colleagues_pushed(daemons, bare, tmp_path):
    git(tmp_path, "clone", "-q", "api.git", "mine")
    before = git(tmp_path / "mine", "rev-parse", "trunk")
    team = daemons.team(repo=tmp_path / "mine", forge="Git", coder=RUNS_THE_SPEC)
    colleague_pushes(bare, {"theirs": "one\n"})
    feature_id = offered(team, "On theirs", "cp theirs copy")
    colleague_pushes(bare, {"later": "two\n"})

    assert team.call("board_merge", feature_id=feature_id)["merge_commit"] == git(bare, "rev-parse", "trunk")
    assert git(bare, "ls-tree", "--name-only", "trunk").split() == ["README.md", "copy", "later", "theirs"]
    assert git(team.repo, "rev-parse", "trunk") == before


def test_a_merge_that_a_colleague_pushes_is_noticed(daemons, bare):
    team = daemons.team(repo=bare, coder=RUNS_THE_SPEC, config=QUICK)
    feature_id = offered(team, "By hand")
    git(colleague := bare.with_name("colleague"), "pull", "-q", "--squash", "origin", f"feat/{feature_id}")
    git(colleague, "commit", "-m", "Names nothing")
    git(colleague, "push", "-q")
    assert team.reaches(feature_id, "done")["merge_commit"] == git(bare, "rev-parse", "trunk")


def test_a_remote_that_refuses_the_merge_is_quoted(daemons, bare):
    hook = bare / "hooks" / "update"
    hook.write_text('#!/bin/sh\n[ "$1" != refs/heads/trunk ] || { echo trunk is frozen; exit 1; }\n')
    hook.chmod(0o755)
    team = daemons.team(repo=bare, coder=RUNS_THE_SPEC)
    assert "trunk is frozen" in team.refusal("board_merge", feature_id=offered(team, "Frozen"))["detail"]


def test_an_offer_moves_with_its_team_to_another_forge(daemons, bare, tmp_path):
    git(tmp_path, "clone", "-q", "api.git", "mine")
    team = daemons.team(repo=tmp_path / "mine", coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Moves")
    reconfigure(team, forge="git")
    eventually(lambda: events(team, feature_id).count("offered") == 2)
    assert team.call("board_merge", feature_id=feature_id)["merge_commit"] == git(bare, "rev-parse", "trunk")


def test_a_plugin_registers_a_kind_of_forge(daemons, bare, tmp_path):
    (plugin := tmp_path / "plugins" / "mirror").mkdir(parents=True)
    (plugin / "protoagent.plugin.yaml").write_text("{id: mirror, requires: [forges]}")
    (plugin / "plugin.py").write_text(
        "from ..forges.api import ForgeKind, Forges\nfrom ..forges.git import KIND\n"
        "def register(registry):\n    registry.require(Forges).register(ForgeKind('mirror', KIND.open))\n"
    )
    config = {"plugins": {"dir": str(plugin.parent), "enabled": ["project_board", "mirror"]}}
    team = daemons.team(repo=bare, forge="mirror", coder=RUNS_THE_SPEC, config=config)
    assert shipped(team, "Mirrored")["merge_commit"] == git(bare, "rev-parse", "trunk")
    assert team.call("board_status")["forge"] == "mirror"


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"forge": "local"}, "is not a checkout"),
        ({"forge": "gitlub"}, "the forges are: auto, git, gitea, github, gitlab, local"),
        ({"base_branch": "main"}, "has no branch main; set the base to one of: trunk"),
    ],
)
def test_a_choice_that_cannot_work_stops_the_start(daemons, bare, settings, said):
    team = daemons.team(repo=bare, start=False, **settings)
    assert said in team.launch().running.host.exception(timeout=60).detail


def test_every_spelling_of_a_url_is_one_repository(tmp_path):
    spellings = ["https://Example.org/acme/platform/api.git", " HTTPS://example.org/acme/platform/api/\r\n"]
    spellings += ["git@example.org:acme/platform/api.git", "ssh://git@example.org:2222/acme/platform/api"]
    sources = [Source.of(it, tmp_path) for it in spellings]
    assert {(it.identity, it.name, it.path) for it in sources} == {("example.org/acme/platform/api", "api", None)}


@pytest.mark.parametrize("url", ["https://me:secret@example.org/a.git", "ftp://example.org/a", "-oProxyCommand=x:y"])
def test_a_url_with_a_password_or_an_odd_form_is_refused(tmp_path, url):
    with pytest.raises(BadInput) as refusal:
        Source.of(url, tmp_path)
    assert "secret" not in refusal.value.detail
