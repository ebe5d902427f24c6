"""The file's format, and the rules for sharing it with other writers."""

import codecs
import fcntl
import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protoagent.basics.errors import StorageError
from protoagent_plugins.project_board.board import transitions
from protoagent_plugins.project_board.board.beads.contents import Contents
from protoagent_plugins.project_board.board.beads.rows import instant
from protoagent_plugins.project_board.board.beads.store import MAX_BOARD_BYTES, BoardBroken
from protoagent_plugins.project_board.board.dependencies import add_dependency
from tests.support.boards import DIALECTS, THEN, LocalBoard, changed_lines, issue, jsonl, records_in, save
from tests.support.waiting import stays

SAVED_AS = {
    "clean": lambda data: data,
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "no last newline": bytes.rstrip,
}

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
unknown_keys = st.dictionaries(st.text(max_size=5).map("x_{}".format), values, max_size=3)


@st.composite
def files(draw):
    """Issues i-0, i-1 and so on, each encoded in its own way, with other lines between them."""
    lines = []
    for number in range(draw(st.integers(1, 4))):
        record = issue(f"i-{number}", title=draw(st.text(min_size=1))) | draw(unknown_keys)
        lines += draw(st.lists(st.sampled_from([b"", b'{"_type":"memory"}', b'{"_schema":"v1"}']), max_size=1))
        lines.append(json.dumps(record, ensure_ascii=draw(st.booleans()), sort_keys=draw(st.booleans())).encode())
    return SAVED_AS[draw(st.sampled_from(list(SAVED_AS)))](b"\n".join(lines) + b"\n")


@given(files())
def test_loading_and_saving_changes_no_byte(data):
    assert Contents.parse(data, "issues.jsonl").to_bytes() == data


@settings(max_examples=40)
@given(files())
def test_one_edit_changes_one_line_and_keeps_its_unknown_keys(data):
    with tempfile.TemporaryDirectory() as folder, closing(LocalBoard(Path(folder), data)) as board:
        before = board.view().rows["i-0"].record()
        board.do(transitions.make_ready, "i-0")
        (line,) = changed_lines(data, board.file.read_bytes())
        after = json.loads(line)
        assert after == before | {"labels": ["ready"], "updated_at": after["updated_at"]}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_reads_and_grows_however_it_was_saved(open_board, dialect, form):
    data = SAVED_AS[form](DIALECTS[dialect])
    board = open_board(data, dolt=dialect == "bd-dolt")
    assert board.lanes() == {"x-1": "backlog", "x-2": "done", "x-3": "ready"}
    assert board.brief("x-3").open_depends_on == ("x-1",)
    new = board.add("More")
    written = board.file.read_bytes()
    assert written.startswith(data) and written.endswith(b"}\r\n" if form == "crlf" else b"}\n")
    assert re.fullmatch("x-[0-9a-z]{6}", new)
    assert new in Contents.parse(written, "issues.jsonl").rows


@pytest.mark.parametrize(("dolt", "first"), [(False, "2999-01-01T08:00:00.000001Z"), (True, "2999-01-01T08:00:01Z")])
def test_every_change_moves_updated_at_forward_even_from_the_future(open_board, dolt, first):
    board = open_board(jsonl(issue("a", updated_at="2999-01-01T00:00:00.000000900-08:00"), issue("b")), dolt=dolt)
    stamps = []
    for change, *args in [(transitions.make_ready,), (add_dependency, "b"), (transitions.block, "why")]:
        board.do(change, "a", *args)
        stamps.append(records_in(board.file)["a"]["updated_at"])
    record = records_in(board.file)["a"]
    assert stamps[0] == first and instant(stamps[0]) < instant(stamps[1]) < instant(stamps[2])
    assert record["created_at"] == THEN
    assert isinstance(record["comments"][0]["id"], str if dolt else int)


def test_what_we_write_is_legal_for_both_tools(open_board):
    board = open_board()
    ids = [board.add("Same", key=f"any key/{number} é", difficulty="Large", priority=0) for number in range(4)]
    for feature_id, url in zip(ids, ["http://git.test/pull/1"] * 2 + ["a b", "x" * 201], strict=True):
        board.do(transitions.claim, feature_id, "me")
        board.do(transitions.send_to_review, feature_id, url)
        assert board.brief(feature_id).pr_url == url
    board.merge(ids[0])
    board.do(transitions.cancel, ids[1], "")
    for _ in range(70):
        board.do(transitions.count_attempt, ids[2])
    records = list(records_in(board.file).values())
    assert [it["status"] for it in records] == ["closed", "closed", "in_progress", "in_progress"]
    assert [it.get("external_ref") for it in records] == ["http://git.test/pull/1", None, None, None]
    assert len({it.get("notes") for it in records}) == 4
    for record in records:
        assert (record["priority"], record["issue_type"]) == (0, "feature")
        assert ("closed_at" in record) == (record["status"] == "closed")
        assert len(record["labels"]) <= 64 and all(re.fullmatch("[A-Za-z0-9_:-]{1,50}", it) for it in record["labels"])


def test_a_line_that_we_edit_has_closed_at_exactly_when_it_is_closed(open_board):
    board = open_board(jsonl(issue("a", closed_at=THEN), issue("b", status="closed"), issue("c")))
    board.do(add_dependency, "a", "c")
    board.do(add_dependency, "b", "c")
    assert [it for it, record in records_in(board.file).items() if "closed_at" in record] == ["b"]


def test_issues_with_one_title_never_have_identical_content(open_board):
    board = open_board()
    ids = [board.add("Same") for _ in range(3)]
    assert len({records_in(board.file)[it].get("notes") for it in ids}) == 3


def test_deleting_leaves_a_tombstone(open_board):
    board = open_board(jsonl(issue("a")))
    board.do(transitions.delete, "a", "Twice.")
    record = records_in(board.file)["a"]
    assert (record["status"], record["original_type"], record["delete_reason"]) == ("tombstone", "feature", "Twice.")


def test_a_write_waits_for_brs_lock_and_keeps_what_br_wrote(open_board):
    board = open_board(jsonl(issue("a")))
    with ThreadPoolExecutor() as pool, (board.folder / ".write.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        write = pool.submit(board.do, transitions.make_ready, "a")
        stays(lambda: not write.done(), 0.2)
        save(board.file, jsonl(issue("a", title="From br"), issue("b")))
    assert board.lanes() == {"a": "ready", "b": "backlog"}
    assert board.brief("a").title == "From br"
    assert (board.folder / ".write.lock").exists()


def test_a_lock_that_is_never_released_is_named(open_board, monkeypatch):
    monkeypatch.setattr("protoagent_plugins.project_board.board.beads.folder.LOCK_TIMEOUT_S", 0.05)
    board = open_board(jsonl(issue("a")))
    with (board.folder / ".write.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(StorageError, match=r"\.write\.lock"):
            board.add("New")
        assert board.lanes() == {"a": "backlog"}


@pytest.mark.parametrize("moment", ["before the rename", "after the rename", "through a file opened before"])
def test_a_line_appended_without_the_lock_during_a_write_is_kept(open_board, monkeypatch, moment):
    board, rename = open_board(jsonl(issue("a"))), Path.replace

    def append(now):
        if now == moment:
            with board.file.open("ab") as file:
                file.write(jsonl(issue("b")))

    def rename_while_appending(source, target):
        append("before the rename")
        rename(source, target)
        append("after the rename")

    with board.file.open("ab") as opened_before, monkeypatch.context() as patch:
        patch.setattr(Path, "replace", rename_while_appending)
        board.do(transitions.make_ready, "a")
        if moment == "through a file opened before":
            opened_before.write(jsonl(issue("b")))
    board.do(transitions.block, "a", "Wait.")
    assert [json.loads(line)["id"] for line in board.file.read_bytes().splitlines()] == ["a", "b"]


def test_an_editor_that_saves_during_a_write_loses_nothing(open_board):
    board = open_board(jsonl(issue("a")))
    saves = [jsonl(issue("a"), issue("b"))]

    def change(draft):
        transitions.make_ready(draft, "a")
        if saves:
            save(board.file, saves.pop())

    board.do(change)
    assert open_board().lanes() == {"a": "ready", "b": "backlog"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id":"b","tit', "not a whole JSON object"),
        (b"<<<<<<< HEAD", "conflict marker"),
        (b'{"id":"b","title":"caf\xe9"}', "UTF-8"),
        (b'{"id":"b"}', "title is required"),
        (b'{"id":"b","title":"t","priority":"high"}', "priority"),
        (b"[1]", "mapping"),
        (b'{"id":"b","title":"t","x":' + b"[" * 70 + b"]" * 70 + b"}", "limit of 64"),
    ],
)
def test_a_broken_line_is_named_and_the_last_good_state_stays(open_board, line, cause):
    board = open_board(jsonl(issue("a")))
    board.view()
    broken = jsonl(issue("a", labels=["ready"])) + line + b"\n"
    save(board.file, broken)
    assert board.lanes() == {"a": "backlog"}
    with pytest.raises(BoardBroken, match=f"Line 2 of .*issues.jsonl.*{cause}"):
        board.add("New")
    assert board.file.read_bytes() == broken
    save(board.file, jsonl(issue("a", labels=["ready"])))
    assert board.do(transitions.claim, "a", "me") is True


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: save(path, b""), lambda path: save(path, b"\r\n")])
def test_a_missing_or_empty_file_deletes_nothing(open_board, lose):
    board = open_board(jsonl(issue("a")))
    board.view()
    lose(board.file)
    assert board.lanes() == {"a": "backlog"}
    new = board.add("New")
    assert list(records_in(board.file)) == ["a", new]


def test_a_file_past_the_limit_is_refused_unread(open_board):
    board = open_board(b"")
    with board.file.open("wb") as file:
        file.truncate(MAX_BOARD_BYTES + 1)
    with pytest.raises(BoardBroken, match="512 MB"):
        board.add("New")


def test_of_two_lines_with_one_id_the_newest_counts(open_board):
    board = open_board(jsonl(issue("a", status="closed", updated_at="2025-04-01T00:00:00Z"), issue("a")))
    assert board.lanes() == {"a": "done"}
    assert board.store.contents.repeated == ("a",)
