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
from protoagent_plugins.flows.model.definitions import Preset
from protoagent_plugins.forges.settings import ForgeSettings
from protoagent_plugins.portfolio.campaigns.file import CampaignFile
from protoagent_plugins.portfolio.settings import PortfolioSettings
from protoagent_plugins.portfolio.work.arguments import PlanEdit
from protoagent_plugins.project_board.settings import BoardSettings
from protoagent_plugins.review.full.payload import EndOfLifeTable
from protoagent_plugins.review.lenses.security.waivers import Waiver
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
KINDS_BY_KEY = {"steps": CampaignFile, "items": PlanEdit, "slug": Preset, "runtimes": EndOfLifeTable}


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text())


def commands(page):
    whole = r"(?:[^\n'#]|'[^']*'|#.*)+"  # A quoted argument may span lines.
    lines = [line for block in blocks(page, "sh") for line in re.findall(whole, block.replace("\\\n", " "))]
    return [line for line in lines if line.startswith("protoagent ")]


def commands_in_passing(page):
    """Those that its sentences, tables and transcripts give, which may have placeholders."""
    return re.findall(r"(?m)(?:`|^\$ )(protoagent [^`\n]+)", page.read_text())


@pytest.mark.parametrize("page", [it for it in PAGES if commands(it) + commands_in_passing(it)], ids=lambda it: it.name)
def test_every_command_and_option_exists(page):
    known = all_commands(["serve"])
    root = typer.main.get_command(build_cli(known, list(known)))
    for line in commands(page) + commands_in_passing(page):
        command, words = root, [it.strip("[]") for it in shlex.split(line, comments=True)[1:]]
        while words and not words[0].startswith("-") and getattr(command, "commands", {}):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        options = {"--help", *(name for it in command.params for name in it.opts + it.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options, line


def check_config(config):
    for delegate in config.pop("delegates", []):
        TYPES[delegate["type"]].model_validate(delegate)
    for name in config.keys() & SECTIONS.keys():
        TypeAdapter(SECTIONS[name]).validate_python(config.pop(name))
    Settings.model_validate(config)


@pytest.mark.parametrize("page", [it for it in PAGES if blocks(it, "yaml")], ids=lambda it: it.name)
def test_every_yaml_sample_is_valid(page):
    """One that is of no other kind must be a daemon's config, so none goes unchecked."""
    for block in blocks(page, "yaml"):
        sample = yaml.safe_load(re.sub(r"\{\{(\w+)\}\}", r"\1", block))
        if isinstance(sample, list):
            TypeAdapter(list[Waiver]).validate_python(sample)
        elif kind := next((kind for key, kind in KINDS_BY_KEY.items() if key in sample), None):
            kind.model_validate(sample)
        elif "scrape_configs" not in sample:  # That file is Prometheus's.
            check_config(sample)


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
    reviews = {it for page in PAGES for it in commands(page) if it.startswith("protoagent review ../estate")}
    local = sorted(it for it in reviews if not re.search("--publish|--file-to|--previous|--osv", it))
    assert local
    for line in local:
        assert "Verdict:" in run(line, cwd=tmp_path / "here")
