"""What a running flow needs of the engine that runs it."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path
from typing import Protocol

from ..model.ceilings import Ceilings
from ..model.definitions import Flow, Json
from ..model.executions import Ending, Execution
from ..model.questions import Answer, Question
from ..storage.ledger import ExecutionLedger


class Catalog(Protocol):
    async def all(self) -> list[Flow]: ...

    def check(self, flow: Flow, payload: Json) -> None: ...


class Runtime(Protocol):
    """`Engine` says what each of these does."""

    ledger: ExecutionLedger
    ceilings: Ceilings

    @property
    def flows(self) -> Catalog: ...

    def folder(self, execution: Execution) -> Path: ...

    def changed(self, execution: Execution) -> None: ...

    async def remember(self, name: str, work: Callable[[], Awaitable[str]]) -> str: ...

    async def ask(self, execution_id: str, question: Question) -> Answer: ...

    async def note(self, execution: Execution, key: str, text: str) -> None: ...

    async def begin(self, new: Execution) -> Execution: ...

    async def launch(self, execution: Execution) -> None: ...

    async def end(self, execution_id: str, ending: Ending) -> None: ...

    async def until(
        self, execution: Execution, done: Callable[[list[Execution]], bool], deadline: datetime
    ) -> list[Execution]: ...
