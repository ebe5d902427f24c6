import json
import os
import re
import subprocess
import threading

import httpx
import pytest

from tests.support.daemons import PROTOAGENT
from tests.support.gateway import USAGE, Says, calls, fails, says


@pytest.fixture(scope="module")
def pm(shared_daemons, shared_gateway):
    return shared_daemons.pm(token="the-pm-token", config=shared_gateway.config)


def asked(gateway):
    return [it["content"] for it in gateway.bodies[-1]["messages"] if it["role"] == "user"]


def resume_flags(finished):
    return re.search(r"--context .*", finished.stderr)[0].split()


def test_the_route_streams_a_turn_and_the_conversation_can_be_read_back(pm, shared_gateway):
    shared_gateway.script(calls("portfolio_plan"), says("Quiet."))
    response = pm.request("POST", "/api/chat", json={"text": "Any news?", "context_id": "a/b c"})
    events = [json.loads(frame.removeprefix("data: ")) for frame in response.text.strip().split("\n\n")]

    assert [it["type"] for it in events] == ["start", "tool_call", "tool_result", "text", "done"]
    assert events[-1]["usage"] == {"input_tokens": 200, "output_tokens": 40, "cost_usd": None}
    (row,) = pm.ok("GET", "/api/conversations?limit=1")["conversations"]
    assert (row["context_id"], row["title"], row["turns"]) == ("a/b c", "Any news?", 1)
    (turn,) = pm.ok("GET", "/api/conversations/a%2Fb%20c")["turns"]
    assert [it["role"] for it in turn["messages"]] == ["user", "assistant", "tool", "assistant"]


def test_a_silent_turn_keeps_its_stream_alive(daemons, gateway):
    pm, pause = daemons.pm(config=gateway.config | {"a2a": {"keep_alive_s": 0.1}}), threading.Event()
    gateway.script(says("Slow.", pause=pause))
    with httpx.stream("POST", f"{pm.url}/api/chat", json={"text": "Go."}, trust_env=False, timeout=30) as response:
        lines = response.iter_lines()
        assert ": keep-alive" in lines
        pause.set()
        assert any('"type":"done"' in line for line in lines)


def test_bad_requests_are_refused_before_any_stream(pm):
    for body in ({}, {"text": " "}, {"text": "a\0"}, {"text": "a", "context": "c"}, {"text": "a" * 200_000}):
        assert pm.request("POST", "/api/chat", json=body).status_code == 400
    assert pm.request("GET", "/api/conversations/none").status_code == 404
    assert pm.request("POST", "/api/chat", {"Authorization": ""}, json={"text": "a"}).status_code == 401


def test_nothing_that_the_model_writes_can_drive_the_terminal(pm, shared_gateway):
    bold = "\x1b[1m\x9b1m\u202e"
    shared_gateway.script(Says(calls=[(f"tool{bold}", f"{bold}\r")]), says(f"a\r\nb{bold}", usage=USAGE | {"cost": 1}))
    finished = pm.cli("chat", "Say", "it")

    assert (finished.returncode, finished.stdout) == (0, "a\nb\\x1b[1m\\x9b1m\\u202e\n")
    assert finished.stderr.startswith("-> tool\\x1b") and finished.stderr.replace("\n", "").isprintable()
    assert asked(shared_gateway) == ["Say it"]


def test_lines_of_input_are_one_conversation_that_can_be_resumed(pm, shared_gateway):
    shared_gateway.script()
    first = pm.cli("chat", input="\ufeffOne\r\n\r\nOne\r\n")
    pm.cli("chat", *resume_flags(first), "Three")
    assert first.stdout == "Noted.\nNoted.\n" and asked(shared_gateway) == ["One", "One", "Three"]


def test_a_failed_turn_says_how_to_resume_it(pm, shared_gateway):
    shared_gateway.script(calls("portfolio_plan"), fails(400, "Out of credit"), says("Done."))
    failed = pm.cli("chat", "Plan.")
    reworded = pm.cli("chat", *resume_flags(failed), "Something else.")
    resumed = pm.cli("chat", *resume_flags(failed), "Plan.")

    assert failed.returncode == 1 and "Out of credit" in failed.stderr
    assert reworded.returncode == 1 and "began with another message" in reworded.stderr
    assert resumed.stdout == "Done.\n" and shared_gateway.bodies[2] == shared_gateway.bodies[1]


def test_text_shows_before_the_reply_ends_and_a_stopped_daemon_is_noticed(daemons, gateway):
    gateway.script(says("First line\n", pause=threading.Event()))
    daemon = daemons.start("agent", gateway.config)
    command = [*PROTOAGENT, "chat", "--url", daemon.url, "Go"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ) as chat:
        assert chat.stdout.readline() == "First line\n"
        assert daemon.stop() == 0
        complaint = chat.stderr.read()
    assert chat.returncode == 1 and "stopped in mid-turn" in complaint and "--turn" in complaint
