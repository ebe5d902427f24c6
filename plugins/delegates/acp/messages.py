"""The parts of an agent's messages that we read.

They follow the wire and not the protocol library's models, which gain and lose fields between minor versions while
the agents that people have installed go on sending the same thing.
"""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AwareDatetime, BeforeValidator, ConfigDict, Field, OnErrorOmit, ValidationError, WrapValidator
from pydantic.alias_generators import to_camel

from protoagent.sdk import Model

T = TypeVar("T")
MOST_ITEMS = 1000


def without_surrogates(value: Any) -> Any:
    """JSON can spell half of a surrogate pair, which no log or database can store."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _none_if_invalid(value: Any, validate: Any) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


def _not_too_many(value: Any) -> Any:
    """Counted before any is validated, since validating millions would hold up the event loop."""
    if isinstance(value, list | dict) and len(value) > MOST_ITEMS:
        raise ValueError(f"has more than {MOST_ITEMS} items")
    return value


Items = Annotated[list[T], BeforeValidator(_not_too_many)]
String = Annotated[str, BeforeValidator(without_surrogates)]
IfValid = Annotated[T | None, WrapValidator(_none_if_invalid)]
Tokens = Annotated[int, Field(ge=0, lt=2**53)]


class Message(Model):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)


class Failure(Message):
    code: IfValid[int] = None
    message: String = "Error"
    data: Any = None


class ErrorData(Message):
    error_kind: IfValid[str] = None
    error_name: IfValid[str] = None
    codex_error_info: IfValid[str] = None
    resets_at: IfValid[AwareDatetime] = None


class SessionFailure(Message):
    category: str
    severity: str = "error"
    title: String = ""
    actions: Items[str] = []


class QuotaMeter(Message):
    status: IfValid[str] = None
    resets_at: IfValid[AwareDatetime] = None


class QuotaPool(Message):
    meters: Items[QuotaMeter] = []


class Quota(Message):
    pools: Items[QuotaPool]


class AgentInfo(Message):
    name: str


class Initialized(Message):
    protocol_version: int
    agent_info: IfValid[AgentInfo] = None


class Mode(Message):
    id: str


class Modes(Message):
    available_modes: Items[Mode] = []


class NewSession(Message):
    session_id: str
    modes: IfValid[Modes] = None


class Usage(Message):
    total_tokens: Tokens
    output_tokens: IfValid[Tokens] = None
    thought_tokens: IfValid[Tokens] = None
    cached_read_tokens: IfValid[Tokens] = None


class Cost(Message):
    amount: float = Field(ge=0)
    currency: str


class Spending(Message):
    """The end of a turn carries `usage`, and a usage update the rest: totals so far, and the size of the context."""

    usage: IfValid[Usage] = None
    cumulative_usage: IfValid[Usage] = None
    cost: IfValid[Cost] = None
    used: IfValid[Tokens] = None


class TurnEnded(Message):
    stop_reason: Literal["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"]


class TextBlock(Message):
    text: String = ""


class Chunk(Message):
    content: TextBlock


class Place(Message):
    path: String = ""


class ToolCall(Message):
    """An update, and so a request for permission, carries only what changed since the call was announced."""

    tool_call_id: str
    kind: IfValid[String] = None
    title: IfValid[String] = None
    status: IfValid[str] = None
    locations: Items[Place] | None = None
    content: Items[Place] | None = None
    raw_input: Annotated[Any, BeforeValidator(_not_too_many)] = None


class Option(Message):
    option_id: str
    kind: str


class PermissionRequest(Message):
    tool_call: ToolCall
    options: Items[OnErrorOmit[Option]]


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc'])) or 'The message'}: {problem['msg']}"
