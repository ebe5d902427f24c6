import os
import shlex

import pytest

from protoagent_plugins.delegates.api import coder_config, installed_presets, why_cannot_start
from protoagent_plugins.portfolio.teams.config import coder_delegate
from tests.support.acp_agent import acp_coder
from tests.support.daemons import run_cli
from tests.support.repos import make_repo
from tests.support.waiting import eventually

KEYS = {name: f"value-of-{name}" for name in ("ANTHROPIC_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY")}
LOGINS = {"claude-agent-acp": "", "codex-acp": "api-key", "gemini": "gemini-api-key", "opencode": ""}


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """Scripted agents under the real programs' names. Each writes down and says its arguments and keys."""
    folder = tmp_path_factory.mktemp("bin")
    for program, login in LOGINS.items():
        agent = acp_coder(
            {"sh": "echo $ARGS $(env | grep -oE '^\\w+_(KEY|TOKEN)\\b' | sort) | tee seen.txt"}, login=login
        )
        (folder / program).write_text(f'#!/bin/sh\nARGS="$*" exec {shlex.join([agent["command"], *agent["args"]])}\n')
        (folder / program).chmod(0o755)
    return {**KEYS, "PATH": f"{folder}:{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def team(shared_daemons, env):
    delegates = [coder_config(name, name) for name in ("claude", "codex", "opencode")]
    delegates += [{**coder_config("codex", "named"), "env_passthrough": ["OPENAI_API_KEY"], "args": ["-v"]}]
    team = shared_daemons.team(config={"delegates": delegates}, env=env, token="team-token", start=False)
    team.config["project_board"] |= {"coder": "Gemini", "auto_merge": True}
    team.configure(team.config)
    return team.start()


@pytest.mark.parametrize(
    ("target", "seen"),
    [
        ("claude", "ANTHROPIC_API_KEY"),
        ("codex", "CODEX_API_KEY"),
        ("opencode", "acp"),
        ("named", "-v CODEX_API_KEY OPENAI_API_KEY"),
    ],
)
def test_a_preset_gets_its_own_login_and_the_gateway_key_only_when_named(team, target, seen):
    assert team.call("delegate_to", target=target, query="go")["reply"] == seen


def test_a_preset_is_a_coder_with_no_entry_in_delegates(team):
    team.reaches(team.ready("By name"), "done")
    assert (team.repo / "seen.txt").read_text() == "--acp GEMINI_API_KEY\n"
    assert team.refusal("delegate_to", target="gemini", query="go")["code"] == "unknown_delegate"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (" Codex ", "npm install -g @agentclientprotocol/codex-acp"),
        ("cluade", "name one of: claude, codex"),
        ("/no/such/program --flag", "/no/such/program is not on PATH"),
        ("cd src && make", ""),
        ("./in-the-repo.sh", ""),
    ],
)
def test_a_missing_program_is_named_with_its_mend(monkeypatch, tmp_path, typed, said):
    monkeypatch.setenv("PATH", str(tmp_path))
    problem = why_cannot_start(coder_config(typed))
    assert said in problem if said else not problem
    assert not installed_presets()


def test_a_misspelt_preset_names_the_known_ones(daemons):
    config = {"plugins": {"enabled": ["delegates"]}, "delegates": [{"name": "a", "type": "acp", "preset": "cluade"}]}
    done = run_cli("serve", "--port", 0, env=daemons.new("host", config).env)
    assert "delegates.0 needs a command, or a preset that is one of: claude, codex" in done.stderr


def test_up_takes_a_coder_by_name_and_says_which_it_found(daemons, env, tmp_path):
    repo = make_repo(tmp_path / "api")
    pm = daemons.start("pm", env=env, command=("up", repo, "--coder", "claude", "--auto-merge"))
    pm.call("portfolio_dispatch", board="api", title="By name", spec="Do it.")
    eventually(lambda: pm.call("portfolio_rollup")["totals"].get("done"), explain=lambda: pm.log)
    assert (repo / "seen.txt").read_text() == "ANTHROPIC_API_KEY\n"
    assert "--coder NAME: claude, codex, gemini, opencode." in pm.log


def test_running_up_again_keeps_the_permission_policy(monkeypatch, env):
    monkeypatch.setenv("PATH", env["PATH"])
    edited = {**coder_config("claude"), "permissions": "ask", "env_passthrough": ["HTTPS_PROXY"]}
    assert coder_delegate("claude", edited) == edited
    assert coder_delegate("codex", edited) == {**coder_config("codex"), "permissions": "ask"}
