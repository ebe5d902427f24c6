"""The official kit. It listens on every interface and registers outside webhooks, so it runs with only loopback."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support.a2a import agent_config

KIT = os.environ.get("TEST_A2A_TCK")


@pytest.mark.skipif(not KIT, reason="set TEST_A2A_TCK to a checkout of the conformance kit; see docs/a2a.md")
def test_the_conformance_kit_finds_no_failure(daemons):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this in a network namespace; see docs/a2a.md"
    agent = daemons.start("kit", agent_config("conformance", push_allowed_hosts=["localhost", "example.com"]))
    command = [Path(KIT, ".venv/bin/python"), "run_tck.py", "--sut-host", agent.url, "--transport", "jsonrpc"]
    done = subprocess.run([*command, "--", "-rxs"], cwd=KIT, capture_output=True, text=True, timeout=600)
    print(done.stdout)
    assert done.returncode == 0 and " passed" in done.stdout, done.stderr
