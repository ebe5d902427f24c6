"""What a model gateway is sent besides the conversation, for the daemon's own model and for an `openai` delegate."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue
from yarl import URL

from protoagent.basics.models import FILLED, Arguments, Text, Word
from protoagent.basics.redaction import remember_secret
from protoagent.basics.urls import agent_url

_OWN_FIELDS = ("model", "messages", "tools")
_OWN_HEADERS = ("content-length", "content-type", "host", "transfer-encoding")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SECRET_NAME = re.compile(r"key|token|auth|secret|passw|cookie|credential|signature|^(sig|code)$", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"(\w+ )?(?!\S*://)(?=\S*\d)\S{20,}")


def _gateway_url(typed: str) -> str:
    if "?" in typed:
        raise ValueError("must not hold a query; put what follows the ? in the setting query, as a mapping")
    return typed and agent_url(typed).removesuffix("/chat/completions")


def same_gateway(one: str, other: str) -> bool:
    """Whether two typed URLs name one gateway. A URL that is not valid names none."""
    try:
        return _gateway_url(one.strip()) == _gateway_url(other.strip())
    except ValueError:
        return False


def _extra_fields(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := [name for name in _OWN_FIELDS if name in fields]:
        raise ValueError(f"cannot set {taken[0]}, which is sent already")
    return fields


def _header_names(headers: dict[str, str]) -> dict[str, str]:
    if not all(map(_HEADER_NAME.fullmatch, headers)):
        raise ValueError("has a name that cannot be a header's; write Name: value with the space")
    if taken := [name for name in headers if name.lower() in _OWN_HEADERS]:
        raise ValueError(f"cannot set {taken[0]}, which is sent already")
    return headers


def _header_value(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise ValueError("must be printable ASCII, to fit in a header")
    return value


def _secrets_remembered(values: dict[str, str]) -> dict[str, str]:
    """Masking every value would mangle each text that holds one such as `openai`."""
    for name, value in values.items():
        if _SECRET_NAME.search(name) or _SECRET_VALUE.fullmatch(value):
            remember_credential(value)
    return values


def remember_credential(value: str) -> str:
    """Mask a header's or a parameter's value, also without its `Bearer`, and as a URL spells it."""
    remember_secret(value.rpartition(" ")[2])
    remember_secret(URL.build(query={"": value}).raw_query_string.removeprefix("="))
    return remember_secret(value)


def _spelled(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


GatewayUrl = Annotated[Word, AfterValidator(_gateway_url)]
"""A field for a model gateway's base URL, which may be empty."""
_Value = Annotated[Text, BeforeValidator(_spelled), AfterValidator(str.strip)]
_HeaderValue = Annotated[_Value, AfterValidator(_header_value)]


class GatewayOptions(Arguments):
    """What one gateway wants in each request. None of it is ever sent to another."""

    extra_body: Annotated[dict[str, JsonValue], AfterValidator(_extra_fields)] = Field(
        {}, description="More fields for each request, such as reasoning_effort. Null leaves a field out."
    )
    headers: Annotated[dict[Word, _HeaderValue], AfterValidator(_header_names), AfterValidator(_secrets_remembered)] = (
        Field({}, description="More headers for each request.")
    )
    headers_env: Annotated[dict[Word, Annotated[Word, FILLED]], AfterValidator(_header_names)] = Field(
        {}, description="More headers, each with the environment variable that holds its secret value."
    )
    query: Annotated[dict[Word, _Value], AfterValidator(_secrets_remembered)] = Field(
        {}, description="Query parameters for each request, such as api-version."
    )

    def gateway_options(self) -> dict[str, Any]:
        """Those of these options that were given."""
        return {name: getattr(self, name) for name in GatewayOptions.model_fields if name in self.model_fields_set}
