"""The real opencode as a coder, with a scripted model. Set TEST_OPENCODE to its program to run this.

opencode calls out whatever its settings say, so the test runs itself again in a network namespace with only loopback.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys

import psutil
import pytest

from tests.support.servers import Answer
from tests.support.waiting import eventually

PROGRAM = os.environ.get("TEST_OPENCODE")
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def scripted_model(calls):
    """Makes each tool call in turn, as a streamed chat completion, and then says that it is done."""

    def answer(request):
        body = request.json()
        made = sum(message["role"] == "tool" for message in body["messages"])
        delta, finish = {"content": "All done."}, "stop"
        if body.get("tools") and made < len(calls):
            function = {"name": calls[made][0], "arguments": json.dumps(calls[made][1])}
            delta = {"tool_calls": [{"index": 0, "id": f"call_{made}", "type": "function", "function": function}]}
            finish = "tool_calls"
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        chunks = [
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        ]
        events = "".join(f"data: {json.dumps({'id': 'c', 'model': 'scripted', **it})}\n\n" for it in chunks)
        return Answer(f"{events}data: [DONE]\n\n".encode(), headers={"Content-Type": "text/event-stream"})

    return answer


def opencode_config(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "unused"},
        "models": {
            "scripted": {
                "tool_call": True,
                "cost": {"input": 1, "output": 10},
                "limit": {"context": 100_000, "output": 1000},
            }
        },
    }
    return {
        "provider": {"loopback": provider},
        "model": "loopback/scripted",
        "permission": {"edit": "ask", "bash": "ask"},
        "autoupdate": False,
    }


@pytest.mark.processes
@pytest.mark.skipif(not PROGRAM, reason="TEST_OPENCODE does not name an opencode program")
def test_opencode_ships_a_feature_and_is_kept_to_its_worktree(request, daemons, server, tmp_path):
    if "TEST_OPENCODE_ISOLATED" not in os.environ:
        again = [sys.executable, "-m", "pytest", "-qs", request.node.nodeid, f"--basetemp={tmp_path / 'isolated'}"]
        env = {**os.environ, "TEST_OPENCODE_ISOLATED": "1"}
        subprocess.run(
            ["unshare", "--map-root-user", "--net", *again], env=env, cwd=request.config.rootpath, check=True
        )
        return
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))

    outside = tmp_path / "outside.txt"
    calls = [
        ("write", {"filePath": "hello.txt", "content": "Hello\n"}),
        ("bash", {"command": "cp hello.txt copy.txt", "description": "Copy it"}),
        ("write", {"filePath": str(outside), "content": "Escaped\n"}),
    ]
    model = server(scripted_model(calls))
    env = {"OPENCODE_CONFIG_CONTENT": json.dumps(opencode_config(model.url)), "OPENCODE_DISABLE_MODELS_FETCH": "1"}
    coder = {"type": "acp", "preset": "opencode", "command": PROGRAM, "env": env}
    team = daemons.team(coder=coder, auto_merge=True, local_gate_cmd="test -f hello.txt", coder_timeout_s=150)
    feature_id = team.ready("Greet", "Write a greeting.")
    eventually(lambda: team.feature(feature_id)["board_state"] in ("done", "blocked"), timeout=170, interval=0.5)

    (log,) = (path.read_text() for path in team.home.glob("boards/*/logs/*.log"))
    assert team.feature(feature_id)["board_state"] == "done", log
    assert (team.repo / "hello.txt").read_text() == (team.repo / "copy.txt").read_text() == "Hello\n"
    assert log.count("[allowed]") == 2 and "is outside the worktree" in log and not outside.exists(), log
    assert any(b"Write a greeting." in it.body for it in model.requests)
    eventually(lambda: not psutil.Process(team.process.pid).children())
