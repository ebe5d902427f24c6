"""Ready features that are left alone, and say why."""

import pytest

from protoagent_plugins.project_board.board import transitions
from tests.support.beads import seed
from tests.support.boards import issue, jsonl
from tests.support.teams import WRITES_A_FILE
from tests.support.waiting import eventually

READY = {"labels": ["ready"]}


def edge(kind):
    return {"dependencies": [{"depends_on_id": "other", "type": kind}]}


@pytest.mark.parametrize(
    ("fields", "others", "cause"),
    [
        ({"assignee": "alice"}, [], "assigned to alice"),
        ({"description": " \n"}, [], "no spec"),
        ({"defer_until": "2099/03/04"}, [], "until 2099-03-04"),
        ({"defer_until": " 2099.3.4 10:30 "}, [], "until 2099-03-04 10:30"),
        ({"defer_until": "03/04/2099"}, [], "until 2099-04-03"),
        ({"defer_until": "12/31/2099"}, [], "until 2099-12-31"),
        ({"defer_until": "next spring"}, [], '"next spring", which cannot be read'),
        ({"defer_until": "03/04/99"}, [], "cannot be read"),
        ({"defer_until": "9999-12-31T23:59:59-08:00"}, [], "cannot be read"),
        (edge("blocked-by"), [issue("other")], "Waits for other"),
        (edge("Depends_On"), [issue("other")], "Waits for other"),
        ({"parent": "epic"}, [issue("epic", status="deferred")], "part of epic, which is deferred"),
        ({"parent": "mid"}, [issue("mid", parent="top"), issue("top", defer_until="2099-01-01")], "part of top"),
        (edge("waits-for"), [issue("other", status="closed"), issue("child", parent="other")], "Waits for child"),
    ],
)
def test_what_holds_a_ready_feature_is_named(open_board, fields, others, cause):
    board = open_board(jsonl(issue("a", **READY, **fields), *others))
    assert board.do(transitions.claim, "a", "me") is False
    assert cause in board.brief("a").reason and board.lanes()["a"] == "ready"


@pytest.mark.parametrize(
    ("fields", "others"),
    [
        ({"assignee": "protoagent/team"}, []),
        ({"defer_until": "03/04/2020"}, []),
        ({"defer_until": "0001-01-01T00:00:00Z"}, []),
        ({"parent": "epic"}, [issue("epic", defer_until="2020/01/01", parent="a")]),
        (edge("blocks"), [issue("other", status="pinned")]),
        (edge("blocks"), [issue("other", pinned=True)]),
        (edge("waits-for"), [issue("other", status="closed"), issue("child", parent="other", status="cancelled")]),
    ],
)
def test_what_does_not_hold_it(open_board, fields, others):
    board = open_board(jsonl(issue("a", **READY, **fields), *others))
    assert (board.brief("a").reason, board.do(transitions.claim, "a", "me")) == ("", True)


def test_an_unknown_edge_type_is_warned_of(open_board):
    board = open_board(jsonl(issue("a", **edge("needs")), issue("b", **edge("discovered_from")), issue("other")))
    [warning] = board.view().warnings
    assert "unknown type holds nothing: needs on a." in warning


def test_a_mirror_hears_that_a_childs_epic_was_deferred(open_board):
    board = open_board(jsonl(issue("epic"), issue("a", parent="epic", **READY)))
    before = board.view()
    board.edit_by_hand("epic", status="deferred")
    assert board.view().changed_since(before) == ["a", "epic"]


def test_the_loop_passes_over_held_features(daemons):
    team = daemons.team(coder=WRITES_A_FILE)
    held = [
        issue("hers", assignee="alice", **READY),
        issue("vague", description="", **READY),
        issue("later", parent="epic", **READY),
    ]
    seed(team, *held, issue("epic", defer_until="2099/03/04"), issue("free", priority=4, **READY))
    eventually(lambda: team.feature("free")["state"] == "in_review")
    assert [team.feature(it["id"])["state"] for it in held] == ["ready"] * 3
    assert team.feature("hers")["assignee"] == "alice"
