"""/api/plugins/project_board: the routes that stand for the board's tools."""

from functools import partial
from typing import Any

from aiohttp import web

from protoagent.sdk import Tools, tool_route

from ..board.creation import EpicRef
from ..board.feature import Feature
from ..board.wire import FeatureRef
from .service import BoardService
from .tools import CLEARABLE


def board_routes(tools: Tools, service: BoardService) -> list[web.RouteDef]:
    async def whole(named: FeatureRef | EpicRef) -> Feature:
        return await service.feature(named.id)

    route = partial(tool_route, tools, path={"id": "feature_id"})
    change = partial(route, answer=whole)
    return [
        route("GET /status", "board_status"),
        route("GET /report", "board_report"),
        route("POST /pause", "board_pause"),
        route("POST /resume", "board_resume"),
        change("POST /features", "board_create_feature"),
        route("POST /features/batch", "board_create_batch"),
        change("POST /epics", "board_create_epic"),
        change("POST /milestones", "board_create_epic"),
        route("GET /features/{id}", "board_get_feature"),
        route("GET /features/{id}/progress", "board_feature_progress"),
        route("GET /features/{id}/log", "board_feature_log"),
        route("GET /features/{id}/output", "board_feature_output"),
        route("GET /features/{id}/diff", "board_feature_diff"),
        route("GET /features/{id}/tags", "board_feature_tags"),
        change("PATCH /features/{id}", "board_update_feature", prepare=_blanks_clear),
        route("DELETE /features/{id}", "board_delete_feature"),
        change("POST /features/{id}/ready", "board_mark_ready"),
        change("POST /features/{id}/block", "board_block_feature"),
        change("POST /features/{id}/unblock", "board_unblock_feature"),
        change("POST /features/{id}/requeue", "board_requeue_feature"),
        change("POST /features/{id}/request-changes", "board_request_changes"),
        change("POST /features/{id}/cancel", "board_cancel_feature"),
        change("POST /features/{id}/done", "board_mark_done"),
        change("POST /features/{id}/hold", "board_hold"),
        change("POST /features/{id}/recipe", "board_set_recipe"),
        change("POST /features/{id}/verdict", "board_record_verdict"),
        route("POST /issues", "board_take_issue"),
        route("POST /issues/labelled", "board_take_labelled"),
        route("POST /try-gate", "board_try_gate"),
        route("POST /features/{id}/merge", "board_merge"),
        change("POST /features/{id}/dep", "board_add_dependency"),
        change("DELETE /features/{id}/dep", "board_remove_dependency"),
    ]


def _blanks_clear(given: dict[str, Any]) -> dict[str, Any]:
    """The tool passes over a blank field, since models send them unasked. In a PATCH, one is meant."""
    blank = [key for key, it in given.items() if it == [] or (isinstance(it, str) and not it.strip())]
    return {"clear": [key for key in blank if key in CLEARABLE]} | given
