import dataclasses
from typing import Literal

from pydantic import Field

from protoagent.agent.schemas import function_schema
from protoagent.basics.models import Arguments
from protoagent.plugins.manifest import bundled_manifests
from tests.support.gateway import calls

LIMIT_BYTES = 12_000


class Part(Arguments):
    title: str
    parts: list["Part"] = []


class Rich(Arguments):
    """Not for the model."""

    title: str = Field(description="Its name.", max_length=500)
    default: int | None = Field(None, ge=0, le=4)
    lane: Literal["a", "b"] | None = None
    either: int | str = 1
    part: Part | None = None
    key: str = ""


async def test_a_schema_keeps_only_what_a_call_needs(bench):
    tool = dataclasses.replace(bench.tools.get("write"), arguments=Rich)
    part = {"title": {"type": "string"}, "parts": {"type": "array", "items": {"type": "object"}}}
    assert function_schema(tool)["function"]["parameters"] == {
        "type": "object",
        "required": ["title"],
        "properties": {
            "title": {"type": "string", "description": "Its name."},
            "default": {"type": "integer", "minimum": 0, "maximum": 4},
            "lane": {"type": "string", "enum": ["a", "b"]},
            "either": {"anyOf": [{"type": "integer"}, {"type": "string"}]},
            "part": {"type": "object", "required": ["title"], "properties": part},
        },
    }


async def test_tools_past_the_budget_are_named_and_can_be_loaded(bench, gateway):
    for number in range(100):
        bench.tools.add(dataclasses.replace(bench.tools.get("look"), name=f"extra_{number}", on_demand=number == 0))
    gateway.script(calls("load_tools", names="extra_0"), calls("extra_99", text="a"))
    await bench.turn()
    await bench.turn(turn_id="2")

    assert len(gateway.requests[0].body) < LIMIT_BYTES
    assert "extra_99, extra_0." in gateway.bodies[0]["tools"][-1]["function"]["description"]
    first, second, _, later = (set(gateway.offered(index)) for index in range(4))
    assert (second - first, later - first, len(bench.made)) == ({"extra_0"}, {"extra_0", "extra_99"}, 1)


async def test_a_tool_that_the_prompt_names_is_never_held_back(bench, gateway):
    tools = [dataclasses.replace(bench.tools.get("look"), name=f"extra_{number}") for number in range(100)]
    await bench.agent().run_once("Go.", system="Start with extra_99.", tools=tools)
    assert "extra_99" in gateway.offered() and "extra_98" not in gateway.offered()


def test_a_pms_first_request_is_small_and_reaches_every_tool(daemons, gateway):
    enabled = [name for name in bundled_manifests() if name != "project_board"]
    pm = daemons.pm(config=gateway.config | {"plugins": {"enabled": enabled}})
    assert pm.cli("chat", "What is blocked?").returncode == 0

    (request,) = gateway.requests
    assert len(request.body) < LIMIT_BYTES - 1000
    assert {"portfolio_rollup", "portfolio_dispatch", "portfolio_link", "portfolio_plan"} <= set(gateway.offered())
    names = [tool["name"] for tool in pm.ok("GET", "/api/tools")["tools"]]
    unreachable = [it for it in names if it not in gateway.offered() and it not in str(request.json()["tools"][-1])]
    assert {"portfolio_mark_done", "portfolio_answer", "install_plugin", "fleet_add_remote"} <= set(unreachable)
    decisions = ["mark_done", "answer", "campaign_resume", "campaign_skip", "campaign_abort", "campaign_revert"]
    assert [it.removeprefix("portfolio_") for it in unreachable if it.startswith("portfolio_")] == decisions
