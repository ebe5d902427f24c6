"""What a user gets from `pip install`: the wheel, with the newest libraries that its ranges allow.

`make wheel-check` installs it into the virtual environment that TEST_INSTALLED names, and runs this file.
"""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.acp_agent import acp_coder
from tests.support.ports import reserved_port
from tests.support.repos import git, make_repo
from tests.support.waiting import eventually

CHECKOUT = Path(__file__).parents[2]
PACKAGES = {"protoagent": "protoagent", "plugins": "protoagent_plugins"}


@pytest.fixture
def venv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return Path(os.environ["TEST_INSTALLED"])


def shipped_files():
    """Each file of the product, by its path in the wheel."""
    return [
        Path(package, name)
        for folder, package in PACKAGES.items()
        for name in git(CHECKOUT / folder, "ls-files").split()
    ]


def output_of(*argv):
    done = subprocess.run(argv, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_holds_every_module_template_manifest_and_static_file(venv):
    (installed,) = venv.glob("lib/*/site-packages")
    assert {".py", ".html", ".yaml", ".js"} <= {it.suffix for it in shipped_files()}
    assert [it for it in shipped_files() if not (installed / it).is_file()] == []


def test_every_module_can_be_imported(venv):
    sources = [it for it in shipped_files() if it.suffix == ".py" and not it.stem.startswith("__")]
    output_of(venv / "bin/python", "-c", "\n".join(f"import {'.'.join(it.with_suffix('').parts)}" for it in sources))


def test_the_installed_command_ships_a_feature_with_an_acp_coder(venv, tmp_path, monkeypatch):
    write = {"ask": {"kind": "edit", "locations": [{"path": "brief.txt"}]}, "then": [{"sh": "cat > brief.txt"}]}
    agent = acp_coder(write, {"cost": 0.25}, {"tokens": 1200})
    coder = tmp_path / "claude-agent-acp"
    coder.write_text(f"#!/bin/sh\nexec {shlex.join([agent['command'], *agent['args']])}\n")
    coder.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}:{os.environ['PATH']}")
    monkeypatch.setenv("PROTOAGENT_HOME", str(tmp_path / "pm"))
    repo, command, log = make_repo(tmp_path / "api"), venv / "bin/protoagent", tmp_path / "up.log"

    def cli(*args):
        return json.loads(output_of(command, *args, "--json"))

    def reaches(lane):
        eventually(lambda: cli("rollup")["totals"].get(lane), timeout=60, explain=log.read_text)

    with reserved_port() as port, log.open("w") as output:
        monkeypatch.setenv("PROTOAGENT_URL", f"http://127.0.0.1:{port}")
        argv = [command, "up", repo, "--coder", "claude", "--gate", "test -s brief.txt", "--port", str(port)]
        with subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as up:
            try:
                eventually(lambda: "protoagent dispatch" in log.read_text(), timeout=60, explain=log.read_text)
                feature_id = cli("dispatch", "api", "Greet", "Say hello.")["feature"]["id"]
                reaches("in_review")
                cli("merge", "api", feature_id)
                reaches("done")
                spent = cli("feature", "api", feature_id)["spend"]
            finally:
                up.terminate()

    assert "Say hello." in git(repo, "show", "main:brief.txt")
    assert (spent["tokens"], spent["cost_usd"]) == (1200, 0.25)
    assert up.returncode == 0 and "Traceback" not in log.read_text(), log.read_text()
