"""Running many lenses in a few processes. Starting a process for each would cost more than the lenses do."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from protoagent.sdk import last_line, run_command, shorten

from ...flows.api import Child
from ..estate.snapshot import Snapshot
from ..lenses.flow import LONGEST_S, worker_environment
from ..lenses.job import Outcome
from .cache import recall
from .tasks import PROGRESS, Batch, Task

log = logging.getLogger(__name__)

MAX_WORKERS = 4
FILES_PER_WORKER = 1500


async def run_tasks(
    tasks: Sequence[Task], snapshot: Snapshot, folder: Path, timeout_s: float, progress: Callable[[str], None]
) -> list[Child]:
    """How each task ended, in their order. A worker that dies takes only the task that it was on with it."""
    kept = await asyncio.to_thread(lambda: [recall(it.kept_at, Outcome) for it in tasks])
    ended = {number: _as_child(tasks[number], it) for number, it in enumerate(kept) if it}
    if ended:
        progress(f"Reused {len(ended)} of {len(tasks)} results from an earlier review of this commit.")
    todo = {number: it for number, it in enumerate(tasks) if number not in ended}
    batch = Batch(pinned=snapshot.pinned, snapshot=snapshot.git.folder, folder=folder, tasks=todo, timeout_s=timeout_s)
    folder.mkdir(parents=True)

    async def keep_working(name: str) -> None:
        while waiting := [it for it in todo if it not in ended and not batch.claim(it).exists()]:
            done = await run_command(
                # -P keeps the working directory, which may be the reviewed checkout, off the import path.
                [sys.executable, "-P", "-m", f"{__package__}.worker", name],
                cwd=Path.cwd(),
                env=worker_environment(),
                timeout_s=LONGEST_S,
                stdin=batch.model_dump_json(),
                on_output=lambda text: _tell(text, progress),
            )
            mine = [it for it in waiting if batch.claim(it).exists() and batch.claim(it).read_text() == name]
            if not done.ok:
                log.error("A review's worker %s:\n%s", done.ending, done.output)
            last = shorten(last_line(done.output), 200)
            detail = f"Its worker {done.ending}" + ("." if last.startswith(PROGRESS) else f": {last}")
            for number in mine or ([] if done.ok else [it for it in waiting if not batch.claim(it).exists()]):
                if outcome := await asyncio.to_thread(recall, batch.outcome(number), Outcome):
                    ended[number] = _as_child(tasks[number], outcome)
                elif done.status == -signal.SIGALRM:
                    ended[number] = Child(execution_id=None, flow=tasks[number].lens, state="EXPIRED")
                else:
                    ended[number] = _as_child(tasks[number], Outcome(refusal=detail, code="lens_failed"))

    wanted = 1 + len(await snapshot.entries()) // FILES_PER_WORKER
    async with asyncio.TaskGroup() as workers:
        for number in range(min(wanted, len(todo), os.cpu_count() or 1, MAX_WORKERS)):
            workers.create_task(keep_working(str(number)), name=f"review worker {number}")
    return [ended[number] for number in range(len(tasks))]


def _tell(output: str, progress: Callable[[str], None]) -> None:
    for line in output.splitlines():
        if line.startswith(PROGRESS):
            progress(line.removeprefix(PROGRESS))


def _as_child(task: Task, outcome: Outcome) -> Child:
    """It has no execution of its own, and otherwise reads as a child's record."""
    if outcome.refusal:
        return Child(execution_id=None, flow=task.lens, state="FAILED", reason=outcome.code, detail=outcome.refusal)
    return Child(execution_id=None, flow=task.lens, state="SUCCEEDED", result=outcome.envelope)
