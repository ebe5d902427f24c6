"""Checking answers against a JSON Schema. A schema can make that slow, so call these off the event loop.

Each imports `jsonschema` itself: that takes a twentieth of a daemon's start, and few daemons ask for a typed answer.
"""

import re
from typing import Any

from protoagent.basics.errors import BadInput
from protoagent.basics.text import shorten

# A valid schema can still fail as it is applied: a `$ref` may lead to anything, and a number may overflow.
_UNWORKABLE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError, re.error)


def check_schema(schema: dict[str, Any]) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        detail = f"The input_schema is not a JSON Schema at {error.json_path}: {shorten(error.message, 300)}."
        raise BadInput(detail, code="bad_schema") from None
    except _UNWORKABLE:
        raise BadInput("The input_schema is too intricate to check; simplify it.", code="bad_schema") from None


def check_answer(schema: dict[str, Any], answer: dict[str, Any]) -> None:
    """Raise a `BadInput` unless `answer` fits the JSON Schema."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import UnknownType, best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        # With no registry of our own, a `$ref` to a URL would be fetched.
        error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(answer))
    except (Unresolvable, RecursionError):
        detail = "The question's input_schema has a $ref that leads nowhere, so it can only be declined."
        raise BadInput(detail, code="bad_schema") from None
    except (UnknownType, *_UNWORKABLE):
        detail = "The question's input_schema cannot be applied to this answer; give another, or decline."
        raise BadInput(detail, code="bad_schema") from None
    if error:
        where = ".".join(map(str, ["answer", *error.absolute_path]))
        detail = f"{shorten(where, 100)} does not fit the question: {shorten(error.message, 300)}."
        raise BadInput(detail, code="bad_answer")
