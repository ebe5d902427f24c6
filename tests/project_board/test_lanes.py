import pytest

from protoagent.basics.errors import BadInput
from protoagent_plugins.project_board.api import LANES
from protoagent_plugins.project_board.board import transitions
from tests.support.boards import THEN, issue, jsonl, records_in

IN_LANE = {
    "backlog": {},
    "ready": {"labels": ["ready"]},
    "in_progress": {"status": "in_progress"},
    "in_review": {"status": "in_progress", "labels": ["in-review"]},
    "blocked": {"labels": ["ready", "blocked"]},
    "done": {"status": "closed", "closed_at": THEN},
    "cancelled": {"status": "closed", "closed_at": THEN, "labels": ["cancelled"]},
}

# The lane that each change leads to from each of LANES: "!" is a refusal, "=" no change, "gone" a tombstone.
MOVES = [
    (transitions.make_ready, (), "ready = ! ! ! ! !"),
    (transitions.requeue, (), "ready = ready ready ready ! !"),
    (transitions.block, ("why",), "blocked blocked blocked blocked blocked ! !"),
    (transitions.unblock, (), "= = = = ready ! !"),
    (transitions.cancel, ("why",), "cancelled cancelled cancelled cancelled cancelled ! ="),
    (transitions.delete, ("why",), "gone gone gone gone gone ! gone"),
    (transitions.claim, ("me",), "= in_progress = = = = ="),
    (transitions.send_to_review, ("",), "= = in_review = = = ="),
    (transitions.take_back_from_review, ("me",), "= = = in_progress = = ="),
    (transitions.mark_merged, ("", "abc1234"), "done done done done done done ="),
    (transitions.confirm_done, ("why",), "done done done done done = !"),
    (transitions.mark_reverted, ("abc1234",), "= = = = = = ="),
    (transitions.mark_restored, (), "= = = = = = ="),
]


@pytest.mark.parametrize(("change", "args", "ends"), MOVES, ids=[move[0].__name__ for move in MOVES])
def test_each_transition_from_each_lane(open_board, change, args, ends):
    board = open_board(jsonl(*(issue(lane, **fields) for lane, fields in IN_LANE.items())))
    assert board.lanes() == {lane: lane for lane in LANES}
    found = []
    for lane in LANES:
        before = board.file.read_bytes()
        try:
            board.do(change, lane, *args)
        except BadInput as error:
            assert (error.code, board.file.read_bytes()) == ("wrong_lane", before)
            found.append("!")
        else:
            found.append("=" if board.file.read_bytes() == before else board.lanes().get(lane, "gone"))
    assert found == ends.split()


@pytest.mark.parametrize(
    ("status", "labels", "lane"),
    [
        ("deferred", ["ready"], "backlog"),
        ("draft", [], "backlog"),
        ("blocked", ["ready"], "blocked"),
        ("hooked", ["ready"], "in_progress"),
        ("open", ["ready", "in-review"], "ready"),
        ("closed", ["blocked", "ready"], "done"),
        ("Resolved", [], "done"),
        ("CLOSED", ["Canceled"], "cancelled"),
        ("cancelled", [], "cancelled"),
        ("In Progress", [], "in_progress"),
        ("in_review", [], "in_review"),
        ("Open", [" Ready "], "ready"),
        (None, None, "backlog"),
    ],
)
def test_states_written_by_others_find_their_lane(open_board, status, labels, lane):
    assert open_board(jsonl(issue("a", status=status, labels=labels))).lanes() == {"a": lane}


def test_unblocking_shows_the_lane_that_was_hidden(open_board):
    board = open_board(jsonl(issue("a", **IN_LANE["in_review"]), issue("b", status="blocked")))
    board.do(transitions.block, "a", "Needs a key.")
    assert board.brief("a").reason == "Needs a key."
    assert "unblock" in board.brief("b").reason
    board.do(transitions.unblock, "a")
    board.do(transitions.unblock, "b")
    assert board.lanes() == {"a": "in_review", "b": "backlog"}


@pytest.mark.parametrize("fields", [{"issue_type": "epic"}, {"issue_type": "Milestone"}, {"pinned": True}])
def test_epics_and_pinned_issues_are_never_built_even_when_labelled_ready(open_board, fields):
    board = open_board(jsonl(issue("a", labels=["ready"], **fields)))
    assert board.do(transitions.claim, "a", "me") is False
    for change in (transitions.make_ready, transitions.requeue):
        with pytest.raises(BadInput, match="never built"):
            board.do(change, "a")


def test_a_feature_needs_a_spec_to_be_ready(open_board):
    with pytest.raises(BadInput, match="no spec"):
        open_board(jsonl(issue("a", description=" \n"))).do(transitions.make_ready, "a")


def test_a_deferred_feature_is_not_claimed_until_a_person_readies_it(open_board):
    board = open_board(jsonl(issue("a", labels=["ready"], defer_until="2999-01-01T00:00:00Z")))
    assert board.do(transitions.claim, "a", "me") is False
    board.do(transitions.make_ready, "a")
    assert board.do(transitions.claim, "a", "me") is True


def test_a_cancelled_feature_that_is_reopened_and_readied_can_end_as_done(open_board):
    board = open_board(jsonl(issue("a", labels=["cancelled"])))
    board.do(transitions.make_ready, "a")
    board.edit_by_hand("a", status="closed")
    assert board.lanes() == {"a": "done"}


def test_a_reopened_feature_has_no_merge_commit(open_board):
    board = open_board(jsonl(issue("a")))
    board.merge("a")
    assert board.brief("a").merge_commit == "abc1234"
    board.edit_by_hand("a", status="open")
    assert (board.brief("a").board_state, board.brief("a").merge_commit) == ("backlog", "")


def test_a_label_in_other_letter_case_is_not_added_again(open_board):
    board = open_board(jsonl(issue("a", labels=["Ready"])))
    board.do(transitions.make_ready, "a")
    assert records_in(board.file)["a"]["labels"] == ["Ready"]
