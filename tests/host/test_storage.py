import asyncio
import json
import sqlite3
from pathlib import Path

import psutil
import pytest

from protoagent.sdk import Database, Document, JsonFile, StorageError
from protoagent.storage import database as database_module
from tests.support.waiting import eventually

FIRST, SECOND = "CREATE TABLE t (a UNIQUE)", "ALTER TABLE t ADD b DEFAULT 7"


class Notes(Document):
    notes: list[int] = []


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state"


async def add(file, note):
    async with file.edit() as stored:
        await asyncio.sleep(0)
        stored.notes.append(note)


async def test_concurrent_edits_are_each_on_disk_when_they_return(path):
    file = JsonFile(path, Notes)

    async def add_and_check(note):
        await asyncio.sleep(note % 5 / 1000)
        await add(file, note)
        assert note in json.loads(path.read_text())["notes"]

    await asyncio.gather(*map(add_and_check, range(100)))
    assert sorted((await JsonFile(path, Notes).read()).notes) == list(range(100))
    assert list(path.parent.iterdir()) == [path]


async def test_an_edit_by_hand_shows_on_the_next_read(path):
    file = JsonFile(path, Notes)
    await add(file, 1)
    path.write_bytes('{"version": 1,\r\n"notes": [5]}\r\n'.encode("utf-8-sig"))
    await add(file, 2)
    assert json.loads(path.read_text()) == {"version": 1, "notes": [5, 2]}


@pytest.mark.parametrize("text", ["", "{", "[]", "{}", '{"version": 2}', '{"version": 1, "notes": "x"}'])
async def test_an_unreadable_or_newer_file_is_named_and_never_overwritten(path, text):
    file = JsonFile(path, Notes)
    await add(file, 1)
    path.write_text(text)
    for attempt in (file.read(), add(file, 2)):
        with pytest.raises(StorageError, match=str(path)):
            await attempt
    assert path.read_text() == text


async def test_a_failed_write_changes_neither_disk_nor_memory(path):
    file, obstacle = JsonFile(path, Notes), path.with_name(".state.protoagent.tmp")
    await add(file, 1)
    obstacle.mkdir()
    failures = await asyncio.gather(add(file, 2), add(file, 3), return_exceptions=True)
    assert [type(it) for it in failures] == [StorageError, StorageError]
    assert (await file.read()).notes == [1]
    obstacle.rmdir()
    await add(file, 4)
    assert json.loads(path.read_text())["notes"] == [1, 4]


async def test_a_path_that_cannot_be_used_is_a_storage_error(path):
    path.symlink_to(path)
    with pytest.raises(StorageError, match=str(path)):
        await JsonFile(path, Notes).read()
    with pytest.raises(StorageError, match=str(path)):
        await Database(path / "below", [FIRST]).execute("SELECT 1")


async def query(path, migrations, sql):
    database = Database(path, migrations)
    try:
        return await database.execute(sql)
    finally:
        database.close()


async def test_a_database_migrates_forward_whole_or_not_at_all(path):
    await query(path, [FIRST], "INSERT INTO t VALUES (1)")
    with pytest.raises(StorageError):
        await query(path, [FIRST, f"{SECOND}; NONSENSE"], "SELECT 1")
    assert await query(path, [FIRST, SECOND], "SELECT * FROM t") == [(1, 7)]
    with pytest.raises(StorageError, match="newer protoagent"):
        await query(path, [FIRST], "DELETE FROM t")


async def test_each_migration_runs_once_however_many_open_the_database_together(tmp_path):
    migrations = [f"{FIRST}; INSERT INTO t VALUES (0)", "UPDATE t SET a = a + 1"]
    for attempt in range(30):
        openers = (query(tmp_path / f"{attempt}.sqlite3", migrations, "SELECT a FROM t") for _ in range(4))
        assert await asyncio.gather(*openers) == [[(1,)]] * 4


async def test_a_failed_transaction_leaves_nothing(path):
    database = Database(path, [FIRST])
    await asyncio.gather(*(database.execute("INSERT INTO t VALUES (?)", number) for number in range(20)))
    with pytest.raises(sqlite3.IntegrityError):
        await database.run(lambda connection: connection.executemany("INSERT INTO t VALUES (?)", [(99,), (0,)]))
    assert await database.execute("SELECT count(*), max(a) FROM t") == [(20, 19)]
    database.close()


async def test_a_file_that_is_no_database_is_named_and_kept(path):
    path.write_text("someone's notes\n" * 100)
    with pytest.raises(StorageError, match=str(path)):
        await query(path, [FIRST], "SELECT 1")
    assert path.read_text() == "someone's notes\n" * 100


async def test_a_database_is_open_only_while_it_is_used(tmp_path, monkeypatch):
    def open_ones():
        return [
            it for it in psutil.Process().open_files() if it.path.startswith(str(tmp_path)) and it.path[-3:] == ".db"
        ]

    monkeypatch.setattr(database_module, "_open_databases", database_module._OpenDatabases())
    monkeypatch.setattr(database_module, "UNUSED_S", 0.2)
    monkeypatch.setattr(database_module, "MOST_OPEN", 3)
    busy, *others = [Database(tmp_path / f"{n}.db", ["CREATE TABLE t (n)"], durable=False) for n in range(9)]
    await busy.execute("INSERT INTO t VALUES (1)")
    with busy.transaction() as connection:
        for database in others:
            with database.transaction():
                pass
        assert len(open_ones()) <= 4
        connection.execute("INSERT INTO t VALUES (2)")
    eventually(lambda: not open_ones())
    assert await busy.execute("SELECT n FROM t") == [(1,), (2,)]
    busy.close()


async def test_a_database_in_memory_is_not_emptied_to_make_room_for_others(tmp_path):
    kept = Database(Path(":memory:"), ["CREATE TABLE notes (text)"])
    await kept.execute("INSERT INTO notes VALUES ('kept')")
    for number in range(database_module.MOST_OPEN + 1):
        await Database(tmp_path / f"{number}.sqlite3", [], durable=False).execute("SELECT 1")
    assert await kept.execute("SELECT text FROM notes") == [("kept",)]
