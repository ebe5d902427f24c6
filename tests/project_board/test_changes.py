import asyncio
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protoagent.basics.errors import BadInput, Conflict, NotFound
from protoagent_plugins.project_board.board import board as board_module
from protoagent_plugins.project_board.board import transitions
from protoagent_plugins.project_board.board.board import Board
from protoagent_plugins.project_board.board.creation import NewFeature, create_feature
from protoagent_plugins.project_board.board.dependencies import add_dependency, remove_dependency
from tests.support.boards import LocalBoard, issue, jsonl, records_in, save
from tests.support.daemons import BOARD
from tests.support.waiting import eventually, stays

START = jsonl(issue("a"), issue("b", waits_for=["a"]), issue("c", parent="b", labels=["ready"]), issue("d"))
WRITES = {
    "create": lambda draft, it, _: create_feature(draft, NewFeature(title="New", spec="s", parent=it), ready=True),
    "ready": lambda draft, it, _: transitions.make_ready(draft, it),
    "claim": transitions.claim,
    "block": transitions.block,
    "cancel": transitions.cancel,
    "delete": transitions.delete,
    "merge": lambda draft, it, _: transitions.mark_merged(draft, it, "", "abc1234"),
    "depend": add_dependency,
    "undepend": remove_dependency,
}
ids = st.sampled_from("abcd")
kinds = st.sampled_from([*WRITES, "remove", "roll back", "break", "empty", "delay"])


async def take_step(board, file, kind, one, other):
    if kind in WRITES:
        with suppress(BadInput, Conflict, NotFound):
            await board.write(lambda draft: WRITES[kind](draft, one, other))
    elif kind == "delay":
        await board.set_delay(one, other)
    else:
        rest = jsonl(*(row.record() for row in (await board.read()).rows.values() if row.id != one))
        save(file, {"remove": rest, "roll back": START, "break": b"{", "empty": b""}[kind])


@settings(max_examples=60)
@given(st.lists(st.tuples(kinds, ids, ids, st.booleans()), min_size=4, max_size=12))
def test_a_mirror_built_from_changes_equals_the_full_listing(steps):
    async def follow(local):
        board, mirror, cursor = Board(local.store), {}, ""
        for kind, one, other, looks in [("delay", "a", "", True), *steps, ("delay", "a", "", True)]:
            await take_step(board, local.file, kind, one, other)
            if looks:
                news = await board.changes(cursor)
                assert news.reset == (not cursor)
                mirror = {key: it for key, it in mirror.items() if key not in news.removed}
                mirror, cursor = mirror | {it.id: it for it in news.features}, news.cursor
                assert mirror == {it.id: it for it in (await board.changes("")).features}

    with tempfile.TemporaryDirectory() as folder, closing(LocalBoard(Path(folder), START)) as local:
        asyncio.run(follow(local))


async def test_the_watcher_writes_back_what_a_rollback_took(open_board, monkeypatch):
    monkeypatch.setattr(board_module, "RESTORE_AFTER_S", 0)
    local = open_board(START)
    local.merge("a")
    save(local.file, START)
    board = Board(local.store)
    await board.read()
    assert "rolled back" in board.warnings[0]
    watcher = asyncio.create_task(board.watch())
    await asyncio.to_thread(eventually, lambda: not board.warnings)
    watcher.cancel()
    assert records_in(local.file)["a"]["status"] == "closed"


@pytest.fixture(scope="module")
def team(shared_daemons):
    return shared_daemons.team(loop_enabled=False)


def changes(team, **params):
    return team.ok("GET", f"{BOARD}/changes", params=params)


def test_a_cursor_gives_only_what_changed_or_was_removed(team):
    _, changed, deleted = (team.ready(title) for title in ("Quiet", "Changed", "Deleted"))
    cursor = changes(team)["cursor"]
    quiet = {"cursor": cursor, "reset": False, "features": [], "removed": [], "warnings": []}
    assert changes(team, since=cursor, wait=0.05) == quiet
    team.call("board_block_feature", feature_id=changed)
    team.ok("DELETE", f"{BOARD}/features/{deleted}")
    news = changes(team, since=cursor, wait=600)
    assert ([it["id"] for it in news["features"]], news["removed"]) == ([changed], [deleted])


def test_an_unknown_cursor_gets_a_full_reset(team):
    team.ready("Present")
    cursor = changes(team)["cursor"]
    for unknown in ("nonsense", "0" + cursor, cursor + "999", cursor + "9" * 5000, cursor + "²"):
        news = changes(team, since=unknown, wait=600)
        assert news["reset"] and len(news["features"]) == len(team.features())


def test_a_waiting_reader_hears_of_a_close_made_in_an_editor(team):
    feature_id, file = team.ready("Closed by hand"), team.repo / ".beads/issues.jsonl"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(changes, team, since=changes(team)["cursor"], wait=50)
        stays(lambda: not waiting.done(), 0.3)
        closed = jsonl(records_in(file)[feature_id] | {"status": "closed"})
        save(file.with_name("edited"), b"".join(file.read_bytes().splitlines(keepends=True)[:-1]) + closed)
        file.with_name("edited").replace(file)
    assert [(it["id"], it["board_state"]) for it in waiting.result()["features"]] == [(feature_id, "done")]


def test_the_summary_is_not_sent_again_until_the_board_changes(team):
    first = team.request("GET", f"{BOARD}/summary")
    known = {"If-None-Match": first.headers["ETag"]}
    assert team.request("GET", f"{BOARD}/summary", known).status_code == 304
    team.ready("One more")
    assert team.request("GET", f"{BOARD}/summary", known).json()["total"] == first.json()["total"] + 1
