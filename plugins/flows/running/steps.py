"""How a step's outcome is kept: as JSON text, so that it reads the same after a restart or an upgrade."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import TypeVar

from pydantic import BaseModel

from protoagent.sdk import BadInput, Conflict, Model, NotFound, PeerError, ProtoagentError, StorageError, redact

M = TypeVar("M", bound=BaseModel)

_ERRORS = {kind.status: kind for kind in (BadInput, NotFound, Conflict, PeerError, StorageError)}

inside_step: ContextVar[bool] = ContextVar("inside_step", default=False)


class _Outcome(Model):
    version: int = 1
    value: str | None = None
    status: int = 0
    code: str = ""
    detail: str = ""


async def attempt(work: Callable[[], Awaitable[BaseModel]]) -> str:
    token = inside_step.set(True)
    try:
        outcome = _Outcome(value=(await work()).model_dump_json(by_alias=True, round_trip=True))
    except ProtoagentError as error:
        outcome = _Outcome(status=error.status, code=error.code, detail=redact(error.detail))
    finally:
        inside_step.reset(token)
    return outcome.model_dump_json()


def recall(kept: str, shape: type[M]) -> M:
    outcome = _Outcome.model_validate_json(kept)
    if outcome.value is None:
        raise _ERRORS.get(outcome.status, ProtoagentError)(outcome.detail, code=outcome.code)
    return shape.model_validate_json(outcome.value)
