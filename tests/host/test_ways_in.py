"""Each action is one tool, and none is missing from a way in."""

import re
from pathlib import Path

import pytest

from protoagent.plugins.manifest import bundled_manifests

ROOT = Path(__file__).parents[2]
# These are ways in themselves, or give streams, files and whole boards in pages.
NO_TOOL = re.compile(
    r"/(|a2a/?|mcp/?|healthz|metrics|openapi\.json|\.well-known/.*|console.*|plugins/.*/webhook.*)"
    r"|/api/(tools.*|chat|activity|v1/executions/\{id\}/evidence/\{path\})"
)
LISTINGS = {"summary", "changes", "features"}
AT_THE_PM = {
    "board_create_feature": ("portfolio_dispatch", "dispatch"),
    "board_take_issue": ("portfolio_dispatch", "dispatch"),
    "board_update_feature": ("portfolio_update_feature", "edit"),
    "board_mark_ready": ("portfolio_ready_feature", "ready"),
    "board_block_feature": ("portfolio_block_feature", "block"),
    "board_unblock_feature": ("portfolio_unblock_feature", "unblock"),
    "board_requeue_feature": ("portfolio_retry_feature", "retry"),
    "board_request_changes": ("portfolio_request_changes", "request-changes"),
    "board_merge": ("portfolio_merge_feature", "merge"),
    "board_mark_done": ("portfolio_mark_done", "done"),
    "board_cancel_feature": ("portfolio_cancel_feature", "cancel"),
    "board_delete_feature": ("portfolio_cancel_feature", "cancel"),
    "board_create_batch": ("portfolio_edit_plan", "link"),
    "board_add_dependency": ("portfolio_link", "link"),
    "board_remove_dependency": ("portfolio_link", "link"),
    "board_hold": ("portfolio_release", "release"),
    "board_set_recipe": ("portfolio_campaign_apply", "campaign"),
    "board_record_verdict": ("portfolio_campaign_apply", "campaign"),
    "board_try_gate": ("portfolio_campaign_apply", "campaign"),
    "board_pause": ("portfolio_pause", "pause"),
    "board_resume": ("portfolio_resume", "resume"),
}


@pytest.fixture(scope="module")
def daemon(shared_daemons):
    return shared_daemons.team(config={"plugins": {"enabled": list(bundled_manifests())}})


@pytest.fixture(scope="module")
def tools(daemon):
    return {it["name"]: it for it in daemon.ok("GET", "/api/tools")["tools"]}


@pytest.fixture(scope="module")
def routes(daemon):
    """The tool that each route calls, or None."""
    paths = daemon.ok("GET", "/openapi.json")["paths"]
    return {
        (method, path): next(iter(re.findall(r"It calls the tool (\w+)\.", operation.get("description", ""))), None)
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


def test_every_route_is_a_tool(routes, tools):
    own = {(method, path) for (method, path), tool in routes.items() if tool is None and not NO_TOOL.fullmatch(path)}
    assert own == {("get", f"/api/plugins/project_board/{it}") for it in LISTINGS}
    assert all(tools[tool]["read_only"] == (method == "get") for (method, _), tool in routes.items() if tool)


def test_every_tool_is_reached_by_http_and_mcp(daemon, routes, tools):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    listed = daemon.ok("POST", "/mcp", request, headers={"Accept": "application/json, text/event-stream"})
    assert {it["name"] for it in listed["result"]["tools"]} == tools.keys()
    assert all(("post", f"/api/tools/{name}") in routes for name in tools)


def test_every_change_to_a_board_has_a_route_a_tool_at_the_pm_and_a_command(routes, tools):
    changes = {name for name, it in tools.items() if name.startswith("board_") and not it["read_only"]}
    assert changes <= set(routes.values())
    assert changes - AT_THE_PM.keys() == {"board_create_epic", "board_take_labelled"}, (
        "an epic only groups the lines of one board, and the PM looks for its issue_label by itself"
    )
    for tool, command in AT_THE_PM.values():
        assert tool in tools and command in bundled_manifests()["portfolio"].commands


def test_every_tool_of_the_pm_has_a_command(tools):
    source = "".join(it.read_text() for it in (ROOT / "plugins/portfolio/cli").rglob("*.py"))
    assert [name for name in tools if name.startswith("portfolio_") and name not in source] == [
        "portfolio_approvals",
        "portfolio_answer",
    ], "the host's own `approvals` and `answer` reach the whole fleet"
