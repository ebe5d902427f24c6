"""Each test here runs itself again in a network namespace that has only loopback, and starts its agent only there."""

import subprocess
import sys

import pytest

from tests.coders.agents import AGENTS, installed
from tests.support import offline
from tests.support.programs import need
from tests.support.sandboxes import need_kind


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if offline.is_offline():
        return None
    folder = pyfuncitem.funcargs["tmp_path"] / "offline"
    test = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", pyfuncitem.nodeid, f"--basetemp={folder}"]
    command = [sys.executable, "-m", offline.__name__, *test]
    ran = subprocess.run(command, cwd=pyfuncitem.config.rootpath, capture_output=True, text=True, check=False)
    if ran.returncode or "1 passed" not in ran.stdout:
        pytest.fail(ran.stdout + ran.stderr, pytrace=False)
    return True


@pytest.fixture(params=AGENTS)
def agent(request, server, tmp_path):
    kind = AGENTS[request.param]
    need("unshare"), need_kind("bubblewrap"), installed(kind.program)
    return kind(server, tmp_path / "user") if offline.is_offline() else None
