"""What a child on a worker passes to the daemon besides its record: its questions and its evidence."""

import asyncio
import os
from pathlib import Path

from protoagent.sdk import StorageError, replace_file

from ..model.questions import Answer, Question
from ..storage.evidence import evidence_files
from ..storage.postgres import Postgres
from ..storage.store import Sql

MAX_EVIDENCE_BYTES = 64 * 2**20
POLL_S = 0.5


async def ask_through_daemon(store: Postgres, execution_id: str, question: Question) -> Answer:
    sql = "INSERT INTO questions VALUES (:id, :key, :question) ON CONFLICT DO NOTHING"
    await store.change(sql, id=execution_id, key=question.key, question=question.model_dump_json())
    sql = "SELECT answer FROM questions WHERE execution = :id AND key = :key AND answer IS NOT NULL"
    while not (found := await store.select(sql, id=execution_id, key=question.key)):
        await asyncio.sleep(POLL_S)
    return Answer.model_validate_json(found[0][0])


async def unanswered(store: Postgres) -> list[tuple[str, Question]]:
    rows = await store.select("SELECT execution, question FROM questions WHERE answer IS NULL")
    return [(execution_id, Question.model_validate_json(question)) for execution_id, question in rows]


async def pass_answer(store: Postgres, execution_id: str, key: str, answer: Answer) -> None:
    sql = "UPDATE questions SET answer = :answer WHERE execution = :id AND key = :key"
    await store.change(sql, answer=answer.model_dump_json(), id=execution_id, key=key)


async def send_evidence(store: Postgres, execution_id: str, folder: Path) -> bool:
    """False if there is too much."""
    sizes = await asyncio.to_thread(evidence_files, folder)
    if sum(sizes.values()) > MAX_EVIDENCE_BYTES:
        return False
    contents = await asyncio.to_thread(lambda: {path: (folder / "evidence" / path).read_bytes() for path in sizes})

    def insert(db: Sql) -> None:
        sql = """INSERT INTO files VALUES (:id, :path, :content)
            ON CONFLICT (execution, path) DO UPDATE SET content = excluded.content"""
        for path, content in contents.items():
            db.execute(
                sql, {"id": execution_id, "path": os.fsencode(path).decode(errors="replace"), "content": content}
            )

    if contents:
        await store.write(insert)
    return True


async def receive_evidence(store: Postgres, execution_id: str, folder: Path) -> None:
    if files := await store.select("SELECT path, content FROM files WHERE execution = :id", id=execution_id):
        await asyncio.to_thread(_unpack, files, folder.resolve() / "evidence")
        await store.change("DELETE FROM files WHERE execution = :id", id=execution_id)


def _unpack(files: list[tuple[str, bytes]], top: Path) -> None:
    try:
        for path, content in files:
            if top in (target := (top / path).resolve()).parents:
                target.parent.mkdir(parents=True, exist_ok=True)
                replace_file(target, content)
    except OSError as error:
        raise StorageError(f"{top} cannot be written: {error.strerror}.") from None
