"""JSON and YAML from outside, within the documented limits."""

import json
import re
from typing import Any, NoReturn

import yaml

from protoagent.errors import BadInput

MAX_NESTING = 64
MAX_YAML_BYTES = 1024 * 1024
MAX_YAML_VALUES = 200_000

_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(data: bytes, what: str) -> Any:
    """Parse `data`; `what` names it in errors."""
    try:
        value = json.loads(data, parse_constant=_refuse_constant)
    except RecursionError:
        raise _too_deep(what) from None
    except ValueError as error:
        raise BadInput(f"{what} is not valid JSON: {error}.", code="bad_json") from None
    _check_values(value, what, most=len(data) + 1)
    return value


def parse_yaml(data: bytes, what: str) -> Any:
    """Parse `data`. Errors give the line but never quote it, since it may hold a token."""
    if len(data) > MAX_YAML_BYTES:
        raise BadInput(f"{what} is larger than the limit of 1 MiB.", code="too_large")
    try:
        value = yaml.load(data, _StrictLoader)
    except RecursionError:
        raise _too_deep(what) from None
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{what} is not valid YAML{line}: {error.problem}.", code="bad_yaml") from None
    except (yaml.YAMLError, ValueError):
        raise BadInput(f"{what} is not YAML text; save it as UTF-8.", code="bad_yaml") from None
    _check_values(value, what, most=MAX_YAML_VALUES)
    return value


class _StrictLoader(yaml.SafeLoader):
    """Refuses a repeated key, where PyYAML would drop the first value in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} appears twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return node


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _too_deep(what: str) -> BadInput:
    return BadInput(f"{what} is nested deeper than the limit of {MAX_NESTING}.", code="too_deep")


def _check_values(root: Any, what: str, most: int) -> None:
    """Walk level by level. The count stops YAML aliases that expand a small file into a huge one."""
    level, count = [root], 0
    for depth in range(MAX_NESTING + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, str):
                if not value.isascii() and _SURROGATE.search(value):
                    raise BadInput(f"{what} holds half of a surrogate pair, which is not text.", code="bad_text")
            elif isinstance(value, dict | list):
                count += len(value)
                if depth == MAX_NESTING:
                    raise _too_deep(what)
                if count > most:
                    raise BadInput(f"{what} holds more than the limit of {most:,} values.", code="too_large")
                below += value
                below += value.values() if isinstance(value, dict) else ()
        if not below:
            return
        level = below
