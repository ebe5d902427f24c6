"""The shapes of a gateway's replies and errors, which every vendor bends a little."""

import json
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from protoagent.agent.usage import Usage
from protoagent.basics.models import SparseModel
from protoagent.config.settings import Prices

_Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def _text_of(content: Any) -> Any:
    """Content may be a list of parts. Those that hold the model's thinking are no part of its answer."""
    if not isinstance(content, list):
        return content
    parts = [it if isinstance(it, dict) else {"text": it} for it in content]
    return "".join(str(it.get("text") or "") for it in parts if it.get("type", "text") in ("text", "output_text"))


class _Function(SparseModel):
    name: str = ""
    arguments: Annotated[str, BeforeValidator(lambda it: json.dumps(it) if isinstance(it, dict) else it)] = ""


class CallPart(SparseModel):
    index: int | None = None
    id: str = ""
    function: _Function = Field(default_factory=_Function)
    extra_content: dict[str, Any] = {}


class Delta(SparseModel):
    content: Annotated[str, BeforeValidator(_text_of)] = ""
    refusal: str = ""
    tool_calls: list[CallPart] = []
    reasoning_content: str | None = None
    reasoning_details: list[dict[str, Any]] = []
    extra_content: dict[str, Any] = {}


class _Choice(SparseModel):
    delta: Delta = Field(default_factory=Delta)
    message: Delta | None = None
    """In place of `delta`, from a gateway that does not stream."""
    finish_reason: str = ""
    error: Any = None


class _CostDetails(SparseModel):
    upstream_inference_cost: _Dollars | None = None


class Counts(SparseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int = 0
    cost: Annotated[
        _Dollars | None, BeforeValidator(lambda it: it.get("total_cost") if isinstance(it, dict) else it)
    ] = None
    is_byok: bool = False
    """The provider bills the user's own key, so `cost` is only the gateway's fee."""
    cost_details: _CostDetails = Field(default_factory=_CostDetails)

    def usage(self, prices: Prices | None) -> Usage:
        read, written, priced = self.prompt_tokens, self.completion_tokens, None
        if read is not None and written is not None:
            written = max(written, self.total_tokens - read)  # Some count the model's thinking in the total alone.
            priced = (read * prices.input + written * prices.output) / 1_000_000 if prices else None
        return Usage(input_tokens=read, output_tokens=written, cost_usd=self._cost(priced))

    def _cost(self, priced: float | None) -> float | None:
        providers = self.cost_details.upstream_inference_cost or priced
        if self.is_byok:
            return None if providers is None else providers + (self.cost or 0)
        # A gateway also says 0 for a model whose price it does not know.
        return self.cost if self.cost or providers is None else providers


class Chunk(SparseModel):
    choices: list[_Choice] = []
    usage: Counts | None = None
    error: Any = None

    @model_validator(mode="before")
    @classmethod
    def _with_error_in_its_place(cls, given: Any) -> Any:
        if isinstance(given, list) and len(given) == 1:
            given = given[0]
        if isinstance(given, dict) and not given.keys() & {"choices", "usage", "error"} and complaint(given):
            return {"error": given}
        return given

    @property
    def failure(self) -> Any:
        return self.error or next((choice.error for choice in self.choices if choice.error), None)


def complaint(error: Any) -> str:
    """The cause that an error's body gives, wherever this gateway puts it."""
    if isinstance(error, list):
        return "; ".join(filter(None, map(complaint, error)))
    if not isinstance(error, dict):
        return error if isinstance(error, str) else ""
    metadata, where = error.get("metadata"), error.get("loc")
    said = [complaint(error.get(key)) for key in ("error", "errors", "message", "detail", "msg")]
    providers = complaint(metadata.get("raw")) if isinstance(metadata, dict) else ""
    field = ".".join(map(str, where)) if isinstance(where, list) else ""
    return ": ".join(filter(None, [field, *said, providers]))


def status_in(error: Any) -> int | None:
    """The HTTP status that an error would have had, if it had not come after a 200."""
    code = str(error.get("code", "")) if isinstance(error, dict) else ""
    return int(code) if len(code) == 3 and code.isdecimal() else None
