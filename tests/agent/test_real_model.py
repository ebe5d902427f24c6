"""The protocol against llama.cpp and a real model. A model this small cannot choose among tools, so it gets one."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from protoagent.agent.agent import ModelAgent
from protoagent.agent.messages import Message, ToolCall
from protoagent.basics.models import Arguments, Model
from protoagent.config.settings import Settings
from protoagent.tools.registry import Tool, Tools
from tests.support.ports import reserved_port
from tests.support.waiting import eventually

WEIGHTS = os.environ.get("TEST_MODEL_GGUF")

pytestmark = pytest.mark.skipif(not WEIGHTS, reason="needs TEST_MODEL_GGUF and llama-server; see docs/model.md")


class Wanted(Arguments):
    title: str
    key: str = ""


class Added(Model):
    id: str


@pytest.fixture
def port():
    with reserved_port() as reserved:
        yield reserved


@pytest.fixture
def api_base(tmp_path, port):
    template = Path(__file__).with_name("tools_template.jinja")
    options = f"--host 127.0.0.1 --port {port} --jinja --offline -t 1 -tb 1 -np 1 -c 2048 -n 96 --temp 0".split()
    command = ["nice", "llama-server", "-m", WEIGHTS, "--chat-template-file", template, *options]
    log = tmp_path / "llama.log"

    def ready():
        assert server.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            eventually(ready, timeout=180, interval=0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


async def show_an_example(agent):
    example = await agent.conversations.open_turn("c", "example", "Add a feature titled Dark mode.")
    call = ToolCall(id="example", name="add_feature", arguments='{"title": "Dark mode"}')
    await example.add(Message(role="assistant", calls=[call]))
    await example.add(Message(role="tool", call_id=call.id, text='{"id":"web-1"}'))
    await example.add(Message(role="assistant", text="Added Dark mode as web-1."))


async def test_a_real_model_puts_one_feature_on_a_real_board(api_base, daemons, tmp_path):
    team, tools, events = daemons.team(), Tools(), []

    async def add_feature(args: Wanted) -> Added:
        """Add a feature to the board."""
        return Added(id=team.ready(args.title, key=args.key, force=True))

    async def record(event):
        events.append(event)

    tools.add(Tool.of(add_feature))
    model = {"api_base": api_base, "name": "local", "max_steps": 3, "max_retries": 0}
    agent = ModelAgent(tmp_path, Settings.model_validate({"model": model}), tools)
    await show_an_example(agent)
    result = await agent.run_turn("Add a feature titled CSV export.", context_id="c", turn_id="t", on_event=record)
    again = await agent.run_turn("Add a feature titled CSV export.", context_id="c", turn_id="t")
    await agent.close()
    print(*events, result, sep="\n")

    assert [(it["title"].lower(), it["board_state"]) for it in team.features()] == [("csv export", "ready")]
    assert result.steps > 1 and result.usage.tokens > 0 and result.usage.cost_usd is None
    assert again == result
