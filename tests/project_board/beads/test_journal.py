"""Rollbacks by real git, told apart from edits."""

import resource

import pytest

from protoagent.sdk import StorageError
from protoagent_plugins.project_board.board import transitions
from protoagent_plugins.project_board.board.batch import Batch, create_batch
from protoagent_plugins.project_board.board.beads import store
from protoagent_plugins.project_board.service.service import created
from tests.support.boards import issue, jsonl, records_in, save
from tests.support.repos import commit, git, make_repo

FILE = ".beads/issues.jsonl"
LATER = "2999-01-01T00:00:00Z"


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo", {FILE: jsonl(issue("a", labels=["ready"]), issue("b")).decode()})


@pytest.fixture
def board(open_board, repo):
    return open_board(folder=repo)


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("rollback", ["stash", "checkout -- .", "reset --hard", "rm -f " + FILE])
def test_merged_work_stays_done_and_keys_stay_known(board, repo, rollback, restart):
    board.merge("a")
    new = board.add("New", key="k")
    git(repo, *rollback.split())
    if restart:
        board.restart()
    assert (board.lanes()["a"], board.lanes()[new]) == ("done", "ready")
    again = board.create("New", key="k")
    assert (again.row.id, again.created) == (new, False)
    assert records_in(board.file)["a"]["status"] == "closed"


def test_reading_after_a_stash_leaves_the_file_alone_so_that_pop_works(board, repo):
    board.merge("a")
    git(repo, "stash")
    assert board.lanes()["a"] == "done"
    git(repo, "stash", "pop")
    assert board.lanes()["a"] == "done" and not board.store.restored


def test_an_older_branch_keeps_its_own_edits_but_cannot_reopen_merged_work(board, repo):
    git(repo, "checkout", "-b", "old")
    commit(repo, {FILE: jsonl(issue("a", title="Renamed", labels=["ready"]), issue("b", title="Theirs")).decode()})
    git(repo, "checkout", "main")
    board.merge("a")
    git(repo, "commit", "-am", "Board")
    git(repo, "checkout", "old")
    assert (board.lanes()["a"], board.brief("b").title) == ("done", "Theirs")


def test_a_newer_issue_from_a_pull_does_not_make_a_rollback_look_like_a_removal(board, repo):
    ours = board.add("Ours")
    git(repo, "stash")
    commit(repo, {FILE: jsonl(issue("a"), issue("pulled", created_at=LATER, updated_at=LATER)).decode()})
    board.do(transitions.make_ready, "pulled")
    git(repo, "checkout", "--", ".")
    assert ours in board.lanes()


@pytest.mark.parametrize("stamp", [{}, {"updated_at": LATER}], ids=["editor", "br"])
def test_a_person_may_reopen_merged_work(board, stamp):
    board.merge("a")
    board.edit_by_hand("a", status="open", **stamp)
    assert board.lanes()["a"] == "backlog"


@pytest.mark.parametrize(("merged", "state"), [(False, "cancelled"), (True, "done")])
def test_a_removed_line_stays_removed_and_its_key_stays_used(board, merged, state):
    first, _ = board.add("First", key="k"), board.add("Second")
    if merged:
        board.merge(first)
    board.remove_by_hand(first)
    assert first not in board.lanes()
    board.restart()
    again = created(board.create("First", key="k"))
    assert (again.feature.id, again.feature.state, again.created) == (first, state, False)
    assert first not in records_in(board.file)


def test_a_line_removed_from_the_latest_batch_stays_removed(board):
    kept, removed = (it.row.id for it in board.do(create_batch, Batch(plan=[{"title": "One"}, {"title": "Two"}])))
    board.remove_by_hand(removed)
    assert set(board.lanes()) == {"a", "b", kept}


def test_someone_elses_issue_stays_removed_although_we_edited_it(board):
    save(board.file, jsonl(issue("a"), issue("b", created_at="2025-04-01T00:00:00Z")))
    board.do(transitions.make_ready, "a")
    board.remove_by_hand("a")
    assert set(board.lanes()) == {"b"}


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("others", [[], [issue("a")]], ids=["alone", "newest"])
def test_a_line_that_may_have_been_withdrawn_comes_back_blocked(open_board, others, restart):
    board = open_board(jsonl(*others))
    newest = board.add("Newest")
    board.remove_by_hand(newest)
    if restart:
        board.restart()
    assert "Unblock it to go on, or cancel it" in board.brief(newest).reason
    assert board.do(transitions.claim, newest, "me") is False
    board.restart()
    assert board.lanes()[newest] == "blocked" and "blocked" in records_in(board.file)[newest]["labels"]
    board.do(transitions.unblock, newest)
    assert board.do(transitions.claim, newest, "me") is True


def test_someone_elses_only_line_comes_back_blocked_too(open_board):
    board = open_board(jsonl(issue("a", labels=["ready"])))
    assert board.lanes() == {"a": "ready"}
    board.remove_by_hand("a")
    assert board.lanes() == {"a": "blocked"}


def test_a_deletion_that_is_undone_leaves_no_block(board):
    newest = board.add("Newest")
    whole = board.file.read_bytes()
    board.remove_by_hand(newest)
    assert board.lanes()[newest] == "blocked"
    save(board.file, whole)
    assert board.lanes()[newest] == "ready"


def test_a_change_to_another_line_while_the_editor_is_open_does_not_excuse_a_deletion(board):
    newest = board.add("Newest")
    edited = jsonl(*(it for it in records_in(board.file).values() if it["id"] != newest))
    board.merge("a")
    save(board.file, edited)
    assert (board.lanes()["a"], board.lanes()[newest]) == ("done", "blocked")


def test_a_crash_between_the_journal_and_the_file_blocks_nothing(board, monkeypatch):
    def crash(*_, **__):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(store, "replace_file", crash)
        board.create("New", key="k")
    board.restart()
    again = created(board.create("New", key="k"))
    assert (again.created, again.feature.state) == (False, "ready")
    board.remove_by_hand(again.feature.id)
    assert board.lanes()[again.feature.id] == "blocked"


@pytest.mark.parametrize(
    ("stop", "args", "lane"),
    [
        (transitions.cancel, ["No."], "cancelled"),
        (transitions.delete, ["No."], None),
        (transitions.block, ["Wait."], "blocked"),
        (transitions.confirm_done, ["Not needed."], "done"),
        (transitions.mark_merged, ["", "abc1234"], "done"),
    ],
)
def test_an_edit_of_a_rolled_back_line_does_not_restart_stopped_work(board, repo, stop, args, lane):
    board.do(stop, "a", *args)
    reason = records_in(board.file)["a"].get("close_reason")
    git(repo, "stash")
    board.edit_by_hand("a", title="Edited", updated_at=LATER)
    for _ in range(2):
        assert board.do(transitions.claim, "a", "me") is False
        kept = records_in(board.file)["a"]
        assert (board.lanes().get("a"), kept["title"], kept.get("close_reason")) == (lane, "Edited", reason)
        board.restart()


@pytest.mark.parametrize("noted", [True, False], ids=["with the note", "closed by 0.1.0"])
def test_an_export_from_a_database_that_is_behind_does_not_rebuild_merged_work(open_board, noted):
    board = open_board(jsonl(issue("a", labels=["ready"])), dolt=True)
    board.merge("a")
    if not noted:
        board.edit_by_hand("a", notes="")
        assert board.lanes() == {"a": "done"}
    for priority in (0, 1):
        save(
            board.file,
            jsonl(issue("a", labels=["ready"], priority=priority, updated_at=f"299{priority}-01-01T00:00:00Z")),
        )
        assert board.do(transitions.claim, "a", "me") is False
        assert (board.brief("a").merge_commit, board.brief("a").priority) == ("abc1234", priority)
    board.edit_by_hand("a", status="open", labels=["ready"], close_reason=None, updated_at=LATER)
    assert board.do(transitions.claim, "a", "me") is True


def test_closing_a_copy_from_before_the_build_does_not_hide_the_unmerged_work(board):
    board.do(transitions.count_attempt, "a")
    save(board.file, jsonl(issue("a", status="closed", updated_at=LATER), issue("b")))
    assert board.brief("a").ending == "closed_unmerged"


def test_every_key_that_reused_a_feature_is_kept_in_the_file(board, open_board, repo):
    (first,) = {board.add("Same", key=f"k{number}", reuse_open=True) for number in range(70)}
    board.merge(first)
    assert len(records_in(board.file)[first]["labels"]) <= 64
    without_journal = open_board(folder=repo)
    assert {without_journal.add("Same", key=f"k{number}") for number in range(70)} == {first}


@pytest.mark.parametrize("restart", [False, True])
def test_a_disk_that_fills_between_the_journal_and_the_file_loses_no_keyed_feature(board, monkeypatch, restart):
    usual, replace_file = resource.getrlimit(resource.RLIMIT_FSIZE), store.replace_file

    def with_no_room(*args, **options):
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
        return replace_file(*args, **options)

    with monkeypatch.context() as patch, pytest.raises(StorageError):
        patch.setattr(store, "replace_file", with_no_room)
        try:
            board.create("New", key="k")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    board.add("Later")
    if restart:
        board.restart()
    again = board.create("New", key="k")
    assert again.on_board and records_in(board.file)[again.row.id]["title"] == "New"
