import pytest

from protoagent.basics.errors import BadInput
from protoagent_plugins.project_board.board import transitions
from protoagent_plugins.project_board.board.dependencies import add_dependency, remove_dependency
from tests.support.boards import issue, jsonl


def test_only_the_merge_of_every_blocker_releases(open_board):
    board = open_board(jsonl(issue("a"), issue("b"), issue("c", labels=["ready"], waits_for=["a", "b"])))
    board.merge("a")
    held = board.brief("c")
    assert (held.board_state, held.dag_blocked, held.open_depends_on) == ("ready", True, ("b",))
    assert board.do(transitions.claim, "c", "me") is False
    board.merge("b")
    assert board.do(transitions.claim, "c", "me") is True


@pytest.mark.parametrize(
    ("blockers", "why"),
    [
        ([issue("a", status="closed", labels=["cancelled"])], "cancelled"),
        ([issue("a", status="tombstone")], "cancelled"),
        ([issue("a", status="in_progress", labels=["in-review"])], "offered"),
        ([], "missing"),
    ],
)
def test_a_blocker_that_did_not_merge_holds_until_the_edge_is_removed(open_board, blockers, why):
    board = open_board(jsonl(*blockers, issue("b", labels=["ready"], waits_for=["a"])))
    assert board.brief("b").reason == f"Waits for a ({why})."
    assert board.do(transitions.claim, "b", "me") is False
    board.do(remove_dependency, "b", "a")
    assert board.do(transitions.claim, "b", "me") is True


@pytest.mark.parametrize(
    ("kind", "holds"),
    [("Blocks", True), ("conditional-blocks", True), ("waits_for", True), ("related", False), ("parent_child", False)],
)
def test_which_edges_hold(open_board, kind, holds):
    waiter = issue("b", labels=["ready"], dependencies=[{"depends_on_id": "a", "type": kind}])
    assert open_board(jsonl(issue("a"), waiter)).brief("b").dag_blocked is holds


def test_a_child_waits_for_what_holds_its_ancestors(open_board):
    epics = issue("top", issue_type="epic", waits_for=["a"]), issue("mid", issue_type="epic", parent="top")
    board = open_board(jsonl(issue("a"), *epics, issue("leaf", labels=["ready"], parent="mid")))
    assert board.brief("leaf").open_depends_on == ("a",)
    board.merge("a")
    assert not board.brief("leaf").dag_blocked


@pytest.mark.parametrize(
    ("waiter", "blocker", "message"),
    [
        ("a", "a", "cycle: a -> a"),
        ("a", "c", "cycle: a -> c -> b -> a"),
        ("top", "leaf", "cycle: top -> leaf -> mid -> top"),
        ("leaf", "mid", "a part of"),
        ("leaf", "top", "a part of"),
        ("a", "nowhere", "not on this board"),
    ],
)
def test_an_edge_that_could_never_be_satisfied_is_refused(open_board, waiter, blocker, message):
    chain = issue("a"), issue("b", waits_for=["a"]), issue("c", waits_for=["b"])
    data = jsonl(*chain, issue("top"), issue("mid", parent="top"), issue("leaf", parent="mid"))
    board = open_board(data)
    with pytest.raises(BadInput, match=message):
        board.do(add_dependency, waiter, blocker)
    assert board.file.read_bytes() == data


def test_cycles_already_in_the_file_hold_their_members(open_board):
    board = open_board(jsonl(issue("a", waits_for=["b"], parent="b"), issue("b", waits_for=["a"], parent="a")))
    assert board.view().waiting == {"a": ("b",), "b": ("a",)}
