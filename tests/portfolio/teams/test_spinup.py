import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from protoagent_plugins.portfolio.teams.on_demand.templates import fill, read_template
from tests.support.files import files_holding
from tests.support.repos import git, make_repo
from tests.support.servers import Answer
from tests.support.spawned import BUILDS, drain, reaches, send, spin_up, workspace

KEY = "sk-the-pms-own-key"


def gateway_with(key):
    def answer(request):
        if (request.method, request.path) != ("GET", "/v1/models"):
            return Answer({}, 404)
        return Answer({"data": []}) if request.headers.get("authorization") == f"Bearer {key}" else Answer({}, 401)

    return answer


def coder_that_tells_its_key(file):
    """Teams share a process, so a team's key shows only in what that team starts."""
    script = f'printf %s "${{OPENAI_API_KEY-none}}" > "$0"; {BUILDS}'
    coder = {"name": "coder", "type": "command", "command": "sh", "args": ["-c", script, str(file)]}
    return coder | {"env_passthrough": ["OPENAI_API_KEY"]}


def config_of(pm, name):
    return yaml.safe_load((workspace(pm, name) / "config.yaml").read_text())


def assert_nothing_is_left(pm, name):
    assert pm.call("portfolio_teams") == {"teams": []}
    assert pm.call("portfolio_boards") == {"boards": []}
    assert not workspace(pm, name).exists()


def test_spin_up_dispatch_and_autodispose_with_the_pms_coder_and_gateway(daemons, repo, server, tmp_path):
    gateway = server(gateway_with(KEY))
    (tmp_path / "box").mkdir()
    (tmp_path / "box/host-config.yaml").write_text(
        f"model: {{api_base: {gateway.url}/v1, name: m}}\nsandbox: {{kind: off}}"
    )
    coder = coder_that_tells_its_key(tmp_path / "key")
    env = {"OPENAI_API_KEY": KEY, "PROTOAGENT_BOX_ROOT": str(tmp_path / "box")}
    pm = daemons.pm(config={"delegates": [coder]}, env=env)

    team = pm.call("portfolio_spinup_team", name="docs-team", repo=str(repo))
    assert team == {"team": "docs-team", "url": team["url"], "repo": str(repo), "ready": True, "created": True}
    assert config_of(pm, "docs-team")["model"]["api_base"] == f"{gateway.url}/v1"
    assert pm.call("portfolio_boards")["boards"][0]["spawned"]
    assert pm.ok("GET", "/api/plugins/portfolio/overview")["boards"][0]["spawned"]

    feature = send(pm, "docs-team")
    reaches(pm, "docs-team", feature, "in_review")
    assert (tmp_path / "key").read_text() == KEY
    assert pm.call("portfolio_autodispose")["disposed"] == []
    git(repo, "merge", f"feat/{feature}")
    reaches(pm, "docs-team", feature, "done")
    assert pm.call("portfolio_autodispose")["disposed"] == ["docs-team"]

    assert_nothing_is_left(pm, "docs-team")
    assert git(repo, "status", "--porcelain") == ""
    assert [it.path for it in gateway.requests] == ["/v1/models"]
    assert not files_holding(KEY, pm.home)


def test_the_result_says_what_a_team_lacks(pm, name, repo):
    coder, gateway = spin_up(pm, name, repo)["notes"]
    assert "build nothing" in coder and "typed dispatches only" in gateway


def test_two_spin_ups_of_one_name_make_one_team(pm, name, repo):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda it: spin_up(pm, it, repo), [name, name.upper(), name]))
    assert sorted(it["created"] for it in results) == [False, False, True]
    assert len({it["url"] for it in results}) == len(pm.call("portfolio_teams")["teams"]) == 1
    assert pm.refusal("portfolio_spinup_team", name=name, repo=str(repo), gate="true")["code"] == "name_taken"


@pytest.mark.parametrize(
    ("arguments", "template", "cause"),
    [
        ({"repo": "relative"}, "", "full path"),
        ({"repo": "/" + "x" * 300}, "", "too long"),
        ({"name": "../up"}, "", "letters"),
        ({"coder": "no-such-program"}, "", "not on PATH"),
        ({}, "- a list", "mapping"),
        ({}, "a: [", "not valid YAML"),
        ({}, "delegates: [text]", "delegates.0"),
        ({}, "project_board: {coder: nobody}", "nobody"),
        ({}, "project_board: {repo: {{REPOO}}}", "REPOO"),
        ({}, "project_board: {max_concurent: 2}", "max_concurent"),
    ],
)
def test_a_failed_spin_up_names_the_cause_and_leaves_nothing(pm, name, repo, tmp_path, arguments, template, cause):
    (tmp_path / "t.yaml").write_text(template)
    given = {"name": name, "repo": str(repo), "template": str(tmp_path / "t.yaml"), **arguments}
    assert cause in pm.refusal("portfolio_spinup_team", **given)["detail"]
    assert_nothing_is_left(pm, name)


def test_a_taken_port_is_rolled_back(pm, name, repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = pm.refusal("portfolio_spinup_team", name=name, repo=str(repo), port=taken.getsockname()[1])
    assert "Cannot listen" in refusal["detail"]
    assert_nothing_is_left(pm, name)


def test_placeholders_are_filled_as_values(pm, name, tmp_path):
    repo = make_repo(tmp_path / 'it\'s: a "repo"\n#{{GATE}}')
    gate = "test -n \"a: 'b'\"\nauto_merge=true # {{REPO}}"
    (tmp_path / "t.yaml").write_text(
        "project_board:\n  repo: {{REPO}}\n  local_gate_cmd: 'true && {{GATE}}'\n"
        "delegates: [{name: coder, type: command, command: sh, args: [-c, 'echo $0 > name', {{ TEAM_NAME }}]}]\n"
    )
    spin_up(pm, name, repo, template=str(tmp_path / "t.yaml"), gate=gate)
    board = config_of(pm, name)["project_board"]
    assert board == {"repo": str(repo), "local_gate_cmd": f"true && {gate}", "db_path": ".beads", "coder": "coder"}
    feature = send(pm, name)
    reaches(pm, name, feature, "in_review")
    assert git(repo, "show", f"feat/{feature}:name") == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_template_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "config.yaml").write_bytes("\r\na: {{repo}}\r\n\r\nb: 'é {{.Go}}'\r\n".encode(encoding))
    assert fill(read_template(tmp_path), {"REPO": "123"}) == {"a": "123", "b": "é {{.Go}}"}


def test_a_key_goes_only_to_the_gateway_that_the_pm_chose_for_it(daemons, repo, server, tmp_path):
    own, listed, unlisted = (server(gateway_with(key)) for key in ("another-key", "sk-listed", KEY))
    pm = daemons.pm(
        config={"model": {"api_base": f"{own.url}/v1"}, "delegates": [coder_that_tells_its_key(tmp_path / "key")]},
        env={"OPENAI_API_KEY": KEY, "LISTED_KEY": "sk-listed"},
        team_gateway_keys={f"{listed.url}/v1/": "LISTED_KEY"},
    )

    def arguments(gateway, name="t"):
        (tmp_path / "t.yaml").write_text(f"model: {{api_base: {gateway.url}/v1}}")
        return {"name": name, "repo": str(repo), "template": str(tmp_path / "t.yaml")}

    assert "refused the key in OPENAI_API_KEY" in pm.refusal("portfolio_spinup_team", **arguments(own))["detail"]
    assert "team_gateway_keys" in pm.refusal("portfolio_spinup_team", **arguments(unlisted))["detail"]
    own.answer = lambda _: Answer(status=307, headers={"Location": f"{unlisted.url}/v1/models"})
    assert "307" in pm.refusal("portfolio_spinup_team", **arguments(own))["detail"]
    own.answer = lambda _: None
    assert pm.refusal("portfolio_spinup_team", **arguments(own))["code"] == "gateway_unreachable"
    assert_nothing_is_left(pm, "t")

    unlisted.answer = lambda _: Answer({"data": []})
    pm.call("portfolio_spinup_team", **arguments(unlisted, "keyless"))
    pm.call("portfolio_spinup_team", **arguments(listed, "keyed"))
    assert [it.headers.get("authorization") for it in unlisted.requests] == [None, None]
    for name, key in (("keyless", "none"), ("keyed", "sk-listed")):
        reaches(pm, name, send(pm, name), "in_review")
        assert (tmp_path / "key").read_text() == key


def test_the_teams_command(pm, name, repo):
    assert "is ready at" in pm.cli("teams", "spinup", name, ".", cwd=repo).stdout
    assert pm.cli("teams").stdout.splitlines()[1].split()[:2] == [name, str(repo)]
    drain(pm, name)
    assert f'"would_dispose": [\n    "{name}"' in pm.cli("teams", "--json", "autodispose", "--dry-run").stdout
    assert "archived in" in pm.cli("teams", "teardown", name).stdout
