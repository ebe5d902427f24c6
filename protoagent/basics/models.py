"""The pydantic base classes and field types that arguments, results and settings are made of."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from protoagent.basics.errors import BadInput
from protoagent.basics.redaction import redact, remember_secret
from protoagent.basics.text import did_you_mean, shorten

M = TypeVar("M", bound=BaseModel)


class Model(BaseModel):
    """A value that we produce, or read from a peer that may be newer than we are."""

    model_config = ConfigDict(defer_build=True)

    def __repr__(self) -> str:
        return redact(super().__repr__())


class SparseModel(Model):
    """A value from a peer that gives null for what is not set. Such a field takes its default."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class Arguments(Model):
    """A value that a person typed. An unknown key is an error, and null means "not given"."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in known:
                raise UnknownKey(key, known)
        return {key: value for key, value in given.items() if value is not None}


class UnknownKey(ValueError):
    """In `{token:abc}`, with its space left out, the value is part of the key; so a key is shown up to its : or =."""

    def __init__(self, key: object, known: Iterable[str]) -> None:
        name, *rest = re.split(r"[:=\s]", str(key), maxsplit=1)
        self.key = shorten(name, 80) + ("…" if rest else "")
        hint = (
            " (write key: value with the space, and quote a text that has commas)"
            if rest
            else did_you_mean(name, known)
        )
        super().__init__(f"is not a known key{hint}")


def explain(error: ErrorDetails) -> tuple[tuple[int | str, ...], str]:
    """Where a validation error is and what is wrong there. The value is left out: it may be a token."""
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKey):
        return (*error["loc"], cause.key), str(cause)
    if error["type"] == "missing":
        return error["loc"], "is required"
    if error["type"] in ("model_type", "dict_type", "model_attributes_type"):
        return error["loc"], "should be a mapping of keys to values"
    if error["type"].startswith("date_"):
        return error["loc"], "should be a day, written as YYYY-MM-DD"
    if error["type"] == "string_type" and isinstance(error["input"], bool):
        return error["loc"], "should be text; put it in quotes"
    if cause is not None:
        return error["loc"], str(cause)
    return error["loc"], re.sub(r"^(Input|String|List|Value) ", "", error["msg"])


def validate(model: type[M], value: Any, what: str) -> M:
    """Validate `value`, or raise a `BadInput` that starts with `what` and names the key."""
    try:
        return model.model_validate(value)
    except ValidationError as failure:
        found = [explain(error) for error in failure.errors()[:3]]
        problems = "; ".join(f"{'.'.join(map(str, where))} {problem}".strip() for where, problem in found)
        raise BadInput(f"{what}: {problems}.") from None


def omitted_if_empty(**field: Any) -> Any:
    """A field that results leave out when it is None, empty or false."""
    return Field(exclude_if=lambda value: not value, **field)


def max_bytes(limit: int, label: str) -> AfterValidator:
    """An annotation that refuses text longer than `limit` bytes. `label` is that limit in the message."""

    def check(text: str) -> str:
        if len(text.encode()) > limit:
            raise ValueError(f"is longer than the limit of {label}")
        return text

    return AfterValidator(check)


def _no_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character")
    return text


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in re.split(r"[,\n]", value) if item.strip()]
    return value


def _secret(text: str) -> str:
    text = text.strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("must be printable ASCII, to fit in a header")
    return remember_secret(text)


FILLED = AfterValidator(_filled)
"""An annotation that refuses blank text."""
Text = Annotated[str, AfterValidator(_no_nul)]
"""A field for any text without a NUL character."""
Word = Annotated[Text, AfterValidator(str.strip), max_bytes(500, "500 bytes")]
"""A field for a short text, such as a name: trimmed, and at most 500 bytes."""
TextList = Annotated[list[Word], BeforeValidator(_split)]
"""A field for a list of words, which may also be typed as one text with commas."""
Secret = Annotated[str, AfterValidator(_secret), Field(max_length=4096)]
"""A field for a token, which `redact` masks once it has been read."""
Seconds = Annotated[float, Field(gt=0, le=10**9)]
"""A field for a positive number of seconds."""
