"""The examples in the docs. Those that need only this machine are run; the rest are at least parsed."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
import typer
import yaml
from pydantic import TypeAdapter

from protoagent.cli.main import all_commands, build_cli
from protoagent.config.settings import Settings
from protoagent_plugins.delegates.plugin import TYPES
from protoagent_plugins.flows.api import Ceilings
from protoagent_plugins.forges.settings import ForgeSettings
from protoagent_plugins.portfolio.settings import PortfolioSettings
from protoagent_plugins.project_board.settings import BoardSettings
from tests.support.cli import run_cli
from tests.support.estates import commit_on
from tests.support.repos import make_repo
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SECTIONS = {
    "project_board": BoardSettings,
    "portfolio": PortfolioSettings,
    "forges": ForgeSettings,
    "flows": Ceilings,
}


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text())


def commands(page):
    whole = r"(?:[^\n'#]|'[^']*'|#.*)+"  # A quoted argument may span lines.
    lines = [line for block in blocks(page, "sh") for line in re.findall(whole, block.replace("\\\n", " "))]
    return [line for line in lines if line.startswith("protoagent ") and " [--" not in line]


def configs(page):
    """Its YAML blocks that are a daemon's config, and not a campaign or a flow."""
    found = (yaml.safe_load(re.sub(r"\{\{(\w+)\}\}", r"\1", block)) for block in blocks(page, "yaml"))
    return [it for it in found if isinstance(it, dict) and it.keys() & {*Settings.model_fields, *SECTIONS, "delegates"}]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_every_command_and_option_exists(page):
    known = all_commands(["serve"])
    root = typer.main.get_command(build_cli(known, list(known)))
    for line in commands(page):
        command, words = root, shlex.split(line, comments=True)[1:]
        while words and words[0] in getattr(command, "commands", {}):
            command = command.commands[words.pop(0)]
        options = {name for it in command.params for name in it.opts + it.secondary_opts}
        assert command is not root and {word for word in words if word.startswith("--")} <= options, line


@pytest.mark.parametrize("page", list(filter(configs, PAGES)), ids=lambda page: page.name)
def test_every_config_is_valid(page):
    for config in configs(page):
        for delegate in config.pop("delegates", []):
            TYPES[delegate["type"]].model_validate(delegate)
        for name in config.keys() & SECTIONS.keys():
            TypeAdapter(SECTIONS[name]).validate_python(config.pop(name))
        Settings.model_validate(config)


def run(line, daemon=None, cwd=None):
    """A real shell splits the line into the command's arguments."""
    script = f"protoagent() {{ printf '%s\\0' \"$@\"; }}\n{line}"
    words = subprocess.run(script, shell=True, cwd=cwd, capture_output=True, text=True, check=True).stdout
    assert words.endswith("\0"), f"{line} does more than run the command"
    done = run_cli(*words.split("\0")[:-1], env=daemon and daemon.env, cwd=cwd)
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


def test_the_readme_and_the_pms_pages_run_as_written(daemons, tmp_path):
    repos = [make_repo(tmp_path / name) for name in ("api", "web", "docs")]
    pm = daemons.start("pm", command=("up", *repos, "--coder", "cat > BRIEF.md"))
    dispatch, link, rollup, diff, merge, report, *_ = (
        it for it in commands(ROOT / "README.md") if " campaign " not in it
    )
    feature_id = re.search(r"bd-\w+", run(dispatch, pm))[0]
    run(link.replace("bd-1a2b3c", feature_id), pm)
    eventually(lambda: pm.call("portfolio_rollup")["totals"] == {"in_review": 1})
    assert "critical path" in run(rollup, pm)
    assert "+++ b/BRIEF.md" in run(diff.replace("bd-1a2b3c", feature_id), pm)
    assert "is done" in run(merge.replace("bd-1a2b3c", feature_id), pm)
    assert "1 merged" in run(report, pm)
    eventually(lambda: pm.call("portfolio_rollup")["totals"] == {"in_review": 1, "done": 1})

    feature_id = pm.call("portfolio_dispatch", board="api", title="Another", spec="S")["feature"]["id"]
    eventually(lambda: pm.call("portfolio_rollup")["totals"]["in_review"] == 2)
    lines = [line for name in ("portfolio", "schedules", "activity") for line in commands(ROOT / "docs" / f"{name}.md")]
    lines += commands(ROOT / "docs" / "held-work.md")
    for line in lines:
        if "--follow" not in line and "prompt=" not in line:
            run(line.replace("render", "again"), pm)  # The README has used that label.

    def offered():
        return (it := pm.call("portfolio_feature", board="api", feature_id=feature_id)["feature"])["commit"] and it

    pm.call("portfolio_resume")
    for line in commands(ROOT / "docs" / "steering.md"):
        commit = eventually(offered)["commit"] if " merge " in line or "request-changes" in line else ""
        run(line.replace("bd-1a2b3c", feature_id).replace("3f2a9c1b7e", commit), pm)


def test_the_readmes_campaign_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.setenv("PROTOAGENT_HOME", str(tmp_path / "home"))
    repos = [make_repo(tmp_path / name, {"Makefile": "test:\n\tls\n"}) for name in ("api", "web", "cli")]
    (tmp_path / "change.yaml").write_text(text := blocks(ROOT / "README.md", "yaml")[0])
    assert len(text.splitlines()) <= 10
    preview, apply, revert = (it for it in commands(ROOT / "README.md") if " campaign " in it)
    assert "+3.13" in run(preview, cwd=tmp_path)
    run(apply, cwd=tmp_path)
    assert [(it / ".python-version").read_text() for it in repos] == ["3.13\n"] * 3
    run(revert, cwd=tmp_path)
    assert not any((it / ".python-version").exists() for it in repos)


def test_the_boards_page_runs_as_written(daemons):
    team = daemons.team()
    assert "Add /health" in [run(line, team) for line in commands(ROOT / "docs" / "board.md")][-1]


def test_a_review_runs_as_written(tmp_path):
    commit_on(tmp_path / "estate", "2026-06-01", {"a/go.mod": "module a\n"})
    (tmp_path / "here").mkdir()
    for line in {it for page in PAGES for it in commands(page) if it.startswith("protoagent review ../estate")}:
        if not re.search("--publish|--file-to|--previous|--osv", line):
            assert "Verdict:" in run(line, cwd=tmp_path / "here")
