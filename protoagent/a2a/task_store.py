"""A2A tasks in SQLite. Only the newest finished ones are kept."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from a2a.helpers import new_text_message
from a2a.server.context import ServerCallContext
from a2a.server.tasks import TaskStore
from a2a.types import a2a_pb2 as pb
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE
from a2a.utils.errors import InvalidParamsError

from protoagent.basics.callers import current_caller
from protoagent.storage.database import Database

KEPT_TASKS = 1000

RUNNING_STATES = (pb.TASK_STATE_SUBMITTED, pb.TASK_STATE_WORKING)
RUNNING = f"state IN {RUNNING_STATES}"
_MIGRATIONS = [
    """CREATE TABLE tasks (
        saved INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, context_id TEXT NOT NULL,
        state INTEGER NOT NULL, updated_ns INTEGER NOT NULL, task BLOB NOT NULL)""",
    # REPLACE fires no delete trigger, so only pruning a task takes its configs.
    """CREATE TABLE push_configs (
        task_id TEXT NOT NULL, id TEXT NOT NULL, version TEXT NOT NULL, config BLOB NOT NULL,
        PRIMARY KEY (task_id, id));
    CREATE TRIGGER prune_push_configs AFTER DELETE ON tasks
        BEGIN DELETE FROM push_configs WHERE task_id = OLD.id; END""",
    "ALTER TABLE tasks ADD COLUMN narrow INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE push_configs ADD COLUMN awaits_end INTEGER NOT NULL DEFAULT 0",
]
_SAVE = """REPLACE INTO tasks (id, context_id, state, updated_ns, task, narrow)
    VALUES (?1, ?2, ?3, ?4, ?5, coalesce((SELECT narrow FROM tasks WHERE id = ?1), ?6))"""


def _narrow() -> bool:
    return current_caller.get().narrow


class StoredTasks(TaskStore):
    """The PM token sees only the tasks that it started: the owner's may hold what that token cannot reach."""

    def __init__(self, path: Path) -> None:
        self.database = Database(path, _MIGRATIONS, durable=False)

    async def fail_interrupted(self) -> Sequence[pb.Task]:
        """Nothing is working on the tasks that an earlier daemon left, so say that they failed."""
        failed = []
        for (stored,) in await self.database.execute(f"SELECT task FROM tasks WHERE {RUNNING}"):
            task = pb.Task.FromString(stored)
            why = "The daemon restarted before this task finished; send the message again."
            message = new_text_message(why, task_id=task.id, context_id=task.context_id)
            task.status.CopyFrom(pb.TaskStatus(state=pb.TASK_STATE_FAILED, message=message))
            task.status.timestamp.GetCurrentTime()
            await self.save(task, ServerCallContext())
            failed.append(task)
        return failed

    def close(self) -> None:
        self.database.close()

    async def save(self, task: pb.Task, context: ServerCallContext) -> None:
        updated_ns = task.status.timestamp.ToNanoseconds()
        row = (task.id, task.context_id, task.status.state, updated_ns, task.SerializeToString(), _narrow())

        def write(connection: sqlite3.Connection) -> None:
            connection.execute(_SAVE, row)
            oldest_kept = "SELECT saved FROM tasks ORDER BY saved DESC LIMIT 1 OFFSET ?"
            connection.execute(f"DELETE FROM tasks WHERE saved < ({oldest_kept}) AND NOT {RUNNING}", [KEPT_TASKS - 1])

        await self.database.run(write)

    async def get(self, task_id: str, context: ServerCallContext) -> pb.Task | None:
        rows = await self.database.execute("SELECT task FROM tasks WHERE id = ? AND narrow >= ?", task_id, _narrow())
        return pb.Task.FromString(rows[0][0]) if rows else None

    async def delete(self, task_id: str, context: ServerCallContext) -> None:
        await self.database.execute("DELETE FROM tasks WHERE id = ?", task_id)

    async def list(self, params: pb.ListTasksRequest, context: ServerCallContext) -> pb.ListTasksResponse:
        """Newest first. A page token is the position of the last task on the page before."""
        after = params.page_token or str(2**62)
        if not (after.isascii() and after.isdigit() and len(after) <= 19 and int(after) <= 2**62):
            raise InvalidParamsError("The page token is not one that this agent gave out.")
        size = params.page_size or DEFAULT_LIST_TASKS_PAGE_SIZE
        since = min(max(params.status_timestamp_after.ToNanoseconds(), 0), 2**63 - 1)
        matching = "FROM tasks WHERE ? IN ('', context_id) AND ? IN (0, state) AND updated_ns >= ? AND narrow >= ?"
        filters = (params.context_id, params.status, since, _narrow())
        [(total,)] = await self.database.execute(f"SELECT count(*) {matching}", *filters)
        rows = await self.database.execute(
            f"SELECT saved, task {matching} AND saved < ? ORDER BY saved DESC LIMIT ?", *filters, int(after), size + 1
        )
        return pb.ListTasksResponse(
            tasks=[pb.Task.FromString(stored) for _, stored in rows[:size]],
            next_page_token=str(rows[size - 1][0]) if len(rows) > size else "",
            total_size=total,
            page_size=size,
        )
