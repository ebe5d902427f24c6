"""Running one flow to its end in this process, with no daemon and nothing stored."""

import asyncio
import contextvars
import tempfile
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

from protoagent.sdk import ProtoagentError, cancel_all, check_answer, digest, merge, utc_now

from ..model.ceilings import Ceilings
from ..model.definitions import Json
from ..model.executions import Ending, Execution
from ..model.questions import Answer, Question
from ..storage.ledger import ExecutionLedger
from ..storage.store import Sqlite
from .catalog import Check, Flows
from .engine import Engine
from .run import Code

Ask = Callable[[Question], Awaitable[Answer]]
Progress = Callable[[str], object]


async def run_once(
    flows: Iterable[tuple[Path, Code] | tuple[Path, Code, Check | None]],
    slug: str,
    payload: Json,
    *,
    folder: Path,
    config: Json | None = None,
    ask: Ask | None = None,
    progress: Progress | None = None,
    ceilings: Ceilings | None = None,
) -> Json:
    """Give the result of the flow `slug`, or raise what it raised.

    It works in `folder`, with `config` merged over its preset's. Its children work in temporary folders.
    """
    catalog = Flows()
    for entry in flows:
        catalog.register(*entry)
    flow = await catalog.get(slug)
    flow = flow.model_copy(update={"config": merge(flow.config, config or {})})
    with tempfile.TemporaryDirectory(prefix="protoagent-flows-", ignore_cleanup_errors=True) as scratch:
        engine = _InProcess(catalog, ceilings or Ceilings(), folder, Path(scratch), ask, progress)
        try:
            top = await engine.trigger(flow, payload)
            await engine.tasks[top.id]
            top = await engine.ledger.get(top.id)
        finally:
            await engine.halt()
            await cancel_all(engine.tasks.values())
            engine.ledger.close()
    if top.result is None:
        raise engine.error or ProtoagentError(top.detail, code=top.reason)
    return top.result


class _InProcess(Engine):
    def __init__(
        self, flows: Flows, ceilings: Ceilings, folder: Path, scratch: Path, ask: Ask | None, progress: Progress | None
    ) -> None:
        super().__init__(flows, ExecutionLedger(Sqlite(Path(":memory:"))), ceilings)
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.error: Exception | None = None
        self._folder, self._scratch, self._ask, self._progress = folder, scratch, ask, progress

    async def prepare(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    async def submit(self, execution: Execution) -> None:
        work = self.execute(execution.id)
        self.tasks[execution.id] = asyncio.create_task(work, name=execution.flow, context=contextvars.Context())

    async def remember(self, name: str, work: Callable[[], Awaitable[str]]) -> str:
        return await work()

    async def ask(self, execution_id: str, question: Question) -> Answer:
        if not self._ask:
            return Answer(status="unroutable")
        try:
            given = await asyncio.wait_for(self._ask(question), (question.expires_at - utc_now()).total_seconds())
        except TimeoutError:
            given = Answer(status="expired")
        if given.status == "answered":
            await asyncio.to_thread(check_answer, question.input_schema, given.answer)
        if given.status in ("answered", "declined"):
            given = given.model_copy(update={"answered_by": given.answered_by or "local", "answered_at": utc_now()})
        request_id = digest(execution_id, question.key)[:16]
        return given.model_copy(update={"request_id": request_id, "expires_at": question.expires_at})

    async def note(self, execution: Execution, key: str, text: str) -> None:
        if self._progress:
            self._progress(text)

    def folder(self, execution: Execution) -> Path:
        return self._scratch / execution.id if execution.parent_id else self._folder

    def failed(self, execution: Execution, error: Exception) -> Ending:
        if execution.parent_id:
            return super().failed(execution, error)
        self.error = error
        return Ending(state="FAILED")
