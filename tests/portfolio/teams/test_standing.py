"""The tool behind `up`, on a PM that is running."""

import shutil
from types import SimpleNamespace

import pytest
import yaml

from protoagent.sdk import BadInput, Fleet
from protoagent_plugins.portfolio.cli.fleet.introduction import print_teams
from protoagent_plugins.portfolio.settings import PortfolioSettings
from protoagent_plugins.portfolio.teams.limits import Limits
from protoagent_plugins.portfolio.teams.naming import per_team
from protoagent_plugins.portfolio.teams.status import FleetStatus, TeamStatus
from tests.support.boxes import unconfined_box
from tests.support.gateway import calls, says
from tests.support.repos import git, make_repo
from tests.support.spawned import BUILDS, reaches, send, spin_up, workspace
from tests.support.teams import Latch
from tests.support.waiting import eventually


@pytest.fixture
def pm(pm):
    """The module's PM, which has no standing team and no workspace of one when the test starts."""
    yield pm
    for name in (name for name, it in teams(pm).items() if it["kind"] == "standing"):
        pm.ok("DELETE", f"/api/fleet/{name}")
    for folder in pm.home.glob("members/*"):
        if folder.name not in teams(pm):
            shutil.rmtree(folder)


def up(pm, *repos, **options):
    return pm.call("portfolio_up", repos=list(map(str, repos)), **options)


def teams(pm):
    return {it["team"]: it for it in pm.call("portfolio_status")["teams"]}


def config_file(pm, name):
    return workspace(pm, name) / "config.yaml"


def test_an_option_is_for_every_team_unless_it_names_one():
    names = ["api", "Web", "CI"]
    assert per_team(["web=b=1", "a", "CI="], names) == {"api": "a", "Web": "b=1", "CI": ""}
    assert per_team(["API=1 make"], names) == dict.fromkeys(names, "API=1 make")
    with pytest.raises(BadInput, match="wbe is not one of these teams"):
        per_team(["wbe=make"], names)


def test_a_change_restarts_only_its_own_team_and_keeps_the_other_options(pm, tmp_path):
    api, web, latch = make_repo(tmp_path / "api"), make_repo(tmp_path / "web"), Latch(tmp_path)
    assert up(pm, api, web, coder=f"{latch.script}; {BUILDS}", gate="true")["added"] == ["api", "web"]
    feature = send(pm, "api")
    latch.reached()
    urls = {name: it["url"] for name, it in teams(pm).items()}

    assert up(pm, web / ".." / "web", api, gate="true") == {"teams": ["web", "api"], "added": [], "changed": []}
    assert {name: it["url"] for name, it in teams(pm).items()} == urls
    assert up(pm, gate="web=false")["changed"] == ["web"]
    assert [(it["gate"], it["has_coder"]) for it in teams(pm).values()] == [("true", True), ("false", True)]

    latch.open()
    reaches(pm, "api", feature, "in_review")
    assert len(latch.pids) == 1
    reaches(pm, "web", send(pm, "web"), "blocked")


def test_a_failure_puts_back_every_team_and_limit(pm, tmp_path):
    api, web = make_repo(tmp_path / "api"), make_repo(tmp_path / "web")
    up(pm, api, gate="true", max_coders=3)
    file = config_file(pm, "api")
    file.write_text(before := f"# A person's comment.\n{file.read_text()}")

    options = {"repos": [str(api), str(web)], "gate": "false", "forge": "api=gitbuh", "max_coders": 9}
    detail = pm.refusal("portfolio_up", **options)["detail"]
    assert "forge" in detail and "project_board" not in detail
    assert detail.endswith(". The old settings of api are back. No team was added.")
    assert file.read_text() == before and not workspace(pm, "web").exists()
    assert {name: it["state"] for name, it in teams(pm).items()} == {"api": "running"}
    assert pm.call("portfolio_status")["coders"]["max"] == 3


def test_a_failure_puts_back_a_base_that_another_team_had_already_stored(pm, tmp_path):
    api, web = make_repo(tmp_path / "api"), make_repo(tmp_path / "web")
    git(api, "branch", "develop")
    up(pm, api, web)
    detail = pm.refusal("portfolio_up", base="develop")["detail"]
    assert detail.startswith("web did not start") and "no branch develop" in detail and "config.yaml" not in detail
    assert "project_board" not in detail and detail.endswith(". The old settings of api, web are back.")
    assert [(it["state"], it["base"]) for it in teams(pm).values()] == [("running", "main")] * 2
    assert up(pm)["changed"] == [] and "base_branch" not in config_file(pm, "api").read_text()


def test_a_person_may_choose_the_name_of_a_new_team(pm, tmp_path):
    first, second = make_repo(tmp_path / "日本語"), make_repo(tmp_path / "中文")
    assert up(pm, first, name="nihongo")["added"] == ["nihongo"]
    assert up(pm, first)["teams"] == up(pm, first, name="Nihongo")["teams"] == ["nihongo"]
    for repos, name, why in [
        ([first], "other", "already has the team nihongo"),
        ([second], "NIHONGO", "the name of another team"),
        ([second], "中文", "must be up to 64 letters"),
        ([first, second], "both", "give exactly one"),
        ([], "none", "give exactly one"),
    ]:
        assert why in pm.refusal("portfolio_up", repos=list(map(str, repos)), name=name)["detail"]
    assert up(pm, second)["added"] == ["team"]


def test_a_team_that_cannot_start_fails_only_an_up_that_names_it(pm, tmp_path):
    api, web = make_repo(tmp_path / "api"), make_repo(tmp_path / "web")
    up(pm, api, web)
    pm.ok("POST", "/api/fleet/web/stop")
    with config_file(pm, "web").open("a") as file:
        file.write("project_bored: {}\n")
    assert up(pm)["teams"] == ["api", "web"]
    now = teams(pm)
    assert (now["api"]["state"], now["web"]["state"]) == ("running", "down")
    assert "project_bored" in now["web"]["error"]
    assert "project_bored" in pm.refusal("portfolio_up", repos=[str(web)])["detail"]
    assert list(teams(pm)) == ["api", "web"]


def test_a_config_that_a_person_edited_takes_effect_at_the_next_up(pm, repo):
    up(pm, repo, coder=BUILDS)
    config = yaml.safe_load(config_file(pm, "repo").read_text())
    config["project_board"]["auto_merge"] = True
    config_file(pm, "repo").write_text(yaml.safe_dump(config))
    assert up(pm)["changed"] == ["repo"]
    reaches(pm, "repo", send(pm, "repo"), "done")
    assert up(pm)["changed"] == []
    config_file(pm, "repo").write_text(yaml.safe_dump(config | {"project_bored": {}}))
    assert "project_bored" in pm.refusal("portfolio_up")["detail"]


def test_a_team_gets_the_delegate_that_is_named_as_every_teams_fallback(daemons, repo, tmp_path):
    box = unconfined_box(
        tmp_path / "box",
        project_board={"fallback_coder": "script"},
        delegates=[{"name": "script", "type": "command", "command": "true"}],
    )
    pm = daemons.start("own", command=("up", repo, "--coder", BUILDS), env={"PROTOAGENT_BOX_ROOT": box})
    assert teams(pm)["repo"]["state"] == "running"


def test_a_removed_teams_workspace_goes_only_to_its_own_repo(pm, tmp_path):
    first, second = make_repo(tmp_path / "a" / "app"), make_repo(tmp_path / "b" / "app")
    up(pm, first, gate="make test")
    pm.ok("DELETE", "/api/fleet/app")
    assert up(pm, second, first)["added"] == ["app-2", "app"]
    assert {name: it["gate"] for name, it in teams(pm).items()} == {"app-2": "", "app": "make test"}


def test_max_coders_bounds_all_teams(pm, tmp_path):
    latch = Latch(tmp_path)
    up(pm, *(make_repo(tmp_path / it) for it in "abc"), coder=f"{latch.script}; {BUILDS}", max_coders=2)
    features = {name: send(pm, name) for name in "abc"}
    eventually(lambda: pm.call("portfolio_status")["coders"] == {"in_use": 2, "waiting": 1, "max": 2})
    latch.reached(2)
    assert len(latch.pids) == 2
    latch.open()
    for name, feature in features.items():
        reaches(pm, name, feature, "in_review")


async def test_max_coders_is_remembered_until_the_config_changes(tmp_path):
    in_force, fleet = [], Fleet(tmp_path)

    async def set_limits(limits):
        in_force.append(limits.max_coders)

    fleet.members.set_limits = set_limits

    def started_with(**settings):
        return Limits(SimpleNamespace(root=tmp_path, fleet=fleet), PortfolioSettings(**settings))

    await started_with().remember(2)
    for settings in ({}, {"max_coders": 7}, {}):
        await started_with(**settings).apply()
    assert in_force == [2, 2, 7, 4]


def test_one_budget_holds_standing_and_spawned_teams(daemons, tmp_path):
    pm = daemons.pm(budget={"runs_per_day": 1, "tokens_per_day": 2500})
    up(pm, make_repo(tmp_path / "api"), coder=BUILDS)
    spin_up(pm, "extra", make_repo(tmp_path / "extra"), coder=BUILDS)
    reaches(pm, "api", send(pm, "api"), "in_review")
    feature = send(pm, "extra")
    eventually(
        lambda: (
            "portfolio.budget.runs_per_day"
            in str([pm.call("portfolio_feature", board="extra", feature_id=feature), teams(pm)])
        )
    )
    today = pm.call("portfolio_status")["today"]
    assert (today["runs"], today["tokens"]) == ({"used": 1, "budget": 1}, {"used": 0, "budget": 2500})


def test_a_team_that_the_fleets_dollar_budget_could_not_count_is_refused(daemons, tmp_path):
    pm = daemons.pm(budget={"usd_per_day": 2.5})
    refusal = pm.refusal("portfolio_up", repos=[str(make_repo(tmp_path / "api"))], coder=BUILDS)
    assert "portfolio.budget.usd_per_day cannot be kept" in refusal["detail"]


def test_a_bare_repo_or_a_url_makes_a_team_of_either_kind(pm, tmp_path):
    source = make_repo(tmp_path / "source", {"README": ""})
    git(source, "branch", "develop")
    for name in ("api", "web"):
        git(tmp_path, "clone", "--quiet", "--bare", source, f"{name}.git")
    coder = "cp made-by-setup built.txt"
    up(
        pm,
        (tmp_path / "api.git").as_uri(),
        coder=coder,
        setup="echo 1 > made-by-setup",
        base="develop",
        auto_merge=True,
    )
    assert (
        "not a checkout"
        in pm.refusal("portfolio_spinup_team", name="web", repo=str(tmp_path / "web.git"), shared_board=True)["detail"]
    )
    spin_up(pm, "web", tmp_path / "web.git", coder="echo 2 > built.txt", auto_merge=True)
    for name, base, content in (("api", "develop", "1"), ("web", "main", "2")):
        assert (teams(pm)[name]["forge"], teams(pm)[name]["base"]) == ("git", base)
        reaches(pm, name, send(pm, name), "done")
        assert git(tmp_path / f"{name}.git", "show", f"{base}:built.txt") == content
    assert pm.call("portfolio_autodispose")["disposed"] == ["web"]


@pytest.mark.parametrize(
    ("repo", "cause"),
    [("src/api", "full path"), ("/no/such/folder", "not a folder"), ("https://me:secret@127.0.0.1:1/a", "password")],
)
def test_a_repo_that_cannot_be_used_is_refused_before_anything_is_made(pm, repo, cause):
    detail = pm.refusal("portfolio_up", repos=[repo])["detail"]
    assert cause in detail and "secret" not in detail
    assert not list(pm.home.glob("members/*"))


def test_the_pms_own_model_cannot_reach_the_tool(daemons, gateway, repo):
    pm = daemons.pm(config=gateway.config)
    arguments = {"repos": [str(repo)], "gate": ""}
    job = {"tool": "portfolio_up", "arguments": arguments, "when": "every 1s"}
    gateway.script(calls("portfolio_up", **arguments), calls("schedule_task", **job), says("I could not."))
    pm.rpc("SendMessage", {"message": {"role": "ROLE_USER", "messageId": "1", "parts": [{"text": "Go."}]}})
    direct, by_a_job = (it["content"] for it in gateway.bodies[-1]["messages"] if it["role"] == "tool")
    assert "portfolio_up" in direct and "a person's decision" in by_a_job
    assert teams(pm) == {} and pm.call("list_schedules")["jobs"] == []


def test_status_covers_remotes(daemons):
    paused, gone = daemons.team("paused"), daemons.team("gone")
    pm = daemons.pm(paused, gone)
    pm.call("portfolio_pause", boards="paused")
    paused.ready("A feature")
    gone.stop()
    now = teams(pm)
    assert (now["paused"]["state"], now["paused"]["counts"]) == ("paused", {"ready": 1})
    assert now["gone"]["state"] == "down" and gone.url in now["gone"]["error"]


def test_a_thousand_teams_are_introduced_in_a_few_lines(capsys):
    usual = {"kind": "standing", "state": "running", "forge": "git", "base": "main", "has_coder": True}
    rows = [TeamStatus(team=f"t{n}", gate="make", warnings=["It is behind."], **usual) for n in range(999)]
    print_teams(FleetStatus(pm=None, teams=[*rows, TeamStatus(team="odd", gate="tox", **usual)]).model_dump())
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 10
    assert " ".join(lines[1].split()) == "t0, t1, t2 and 996 more git main make by hand"
    assert lines[2].split()[:4] == ["odd", "git", "main", "tox"]
    assert lines[-1].endswith("and 994 more: It is behind.")
