import dataclasses
import json
from typing import Any, Literal

import pytest
from pydantic import Field

from protoagent.agent.schemas import function_schema
from protoagent.basics.models import Arguments
from protoagent.plugins.manifest import bundled_manifests
from tests.support.gateway import calls, tool_problems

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


class Awkward(Arguments):
    size: Literal["", "small"] = ""
    state: Literal["open", "shut"] | Literal[""] = ""
    level: Literal[1, 2] = 1
    files: dict[str, str] = {}
    rows: list[dict[str, int]] = []
    anything: Any = None
    either: int | str = 1
    text: str = ""
    key: str = ""


def json_text(kind):
    return {"type": "string", "description": f"A JSON {kind}, as text."}


@pytest.mark.parametrize("spelled", [json.dumps, lambda it: it], ids=["as text", "as it is"])
async def test_what_no_common_schema_describes_is_asked_for_as_json_text(bench, gateway, spelled):
    bench.tools.add(dataclasses.replace(bench.tools.get("send"), name="odd", arguments=Awkward, description="x" * 2000))
    given = {"files": spelled({"a": "[1]"}), "rows": [spelled({"n": 1})], "anything": spelled([1]), "either": "word"}
    gateway.script(calls("odd", text="[1]", **given))
    await bench.turn()

    ((_, args),) = bench.made
    assert [getattr(args, it) for it in (*given, "text")] == [{"a": "[1]"}, [{"n": 1}], [1], "word", "[1]"]
    parameters = next(it["function"] for it in gateway.bodies[0]["tools"] if it["function"]["name"] == "odd")[
        "parameters"
    ]
    shown = parameters["properties"]
    assert (shown["size"]["enum"], shown["state"]["enum"]) == (["small"], ["open", "shut"])
    assert shown["level"] == {"type": "integer", "description": "One of 1, 2."}
    assert parameters["description"] == "x" * 2000


def test_the_major_gateways_take_the_schema_of_every_tool(daemons, gateway):
    config = gateway.config | {"plugins": {"enabled": list(bundled_manifests())}}
    daemon = daemons.team(config=config)

    def load_the_rest(body):
        loader = body["tools"][-1]["function"]
        listed = loader["parameters"].get("description", loader["description"]).partition(": ")[2]
        return calls("load_tools", names=listed.rstrip("."))

    gateway.script(load_the_rest)
    done = daemon.cli("chat", "Hello")
    assert done.returncode == 0, done.stderr
    assert {"portfolio_dispatch", "portfolio_campaign_preview", "board_create_feature"} <= set(gateway.offered())
    assert [problem for it in gateway.bodies[-1]["tools"] for problem in tool_problems(it["function"])] == []


async def test_a_schema_keeps_only_what_a_call_needs(bench):
    tool = dataclasses.replace(bench.tools.get("write"), arguments=Rich)
    part = {"title": {"type": "string"}, "parts": {"type": "array", "items": json_text("object")}}
    assert function_schema(tool)["function"]["parameters"] == {
        "type": "object",
        "required": ["title"],
        "properties": {
            "title": {"type": "string", "description": "Its name."},
            "default": {"type": "integer", "minimum": 0, "maximum": 4},
            "lane": {"type": "string", "enum": ["a", "b"]},
            "either": json_text("integer or string"),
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
