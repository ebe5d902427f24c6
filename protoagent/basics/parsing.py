"""JSON and YAML from outside, within the documented limits."""

import json
import math
import re
from itertools import chain
from typing import Any

import yaml

from protoagent.basics.errors import BadInput

MAX_NESTING = 64
MAX_YAML_BYTES = 1024 * 1024
MAX_YAML_VALUES = 200_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_QUOTED_NAME = re.compile(r"""(alias|anchor|tag|handle) ['"].*""")
_YAML_TAG = "tag:yaml.org,2002:"


def parse_json(data: bytes, what: str) -> Any:
    """Parse `data`; `what` names it in errors."""
    try:
        value = json.loads(data, parse_constant=_finite, parse_float=_finite)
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
        problem = _QUOTED_NAME.sub(r"\1; put a value that starts with *, & or ! in quotes", str(error.problem))
        raise BadInput(f"{what} is not valid YAML{line}: {problem}.", code="bad_yaml") from None
    except (yaml.YAMLError, ValueError):
        raise BadInput(f"{what} is not YAML text; save it as UTF-8.", code="bad_yaml") from None
    _check_values(value, what, most=MAX_YAML_VALUES)
    return value


class _StrictLoader(yaml.SafeLoader):
    """Never changes what was typed in silence, as PyYAML does with a repeated key, 0123, 1.10 or 12:30."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        kind = node.tag.removeprefix(_YAML_TAG)
        if isinstance(node, yaml.ScalarNode) and kind in ("timestamp", "value"):
            return node.value
        try:
            value = super().construct_object(node, deep)
            return node.value if kind in ("int", "float") and str(value) != node.value else value
        except (ValueError, LookupError, AttributeError, TypeError, OverflowError):
            raise yaml.MarkedYAMLError(problem="a value does not fit its type", problem_mark=node.start_mark) from None

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} appears twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return node


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


def _too_deep(what: str) -> BadInput:
    return BadInput(f"{what} is nested deeper than the limit of {MAX_NESTING}.", code="too_deep")


def _check_values(root: Any, what: str, most: int) -> None:
    """Walk level by level. The count stops YAML aliases that expand a small file into a huge one."""
    level: list[Any] = [[root]]
    count = 0
    for _ in range(MAX_NESTING + 1):
        count += sum(map(len, level))
        if count > most + 1:
            raise BadInput(f"{what} holds more than the limit of {most:,} values.", code="too_large")
        values = [
            *chain.from_iterable(level),
            *chain.from_iterable(it.values() for it in level if isinstance(it, dict)),
        ]
        if any(map(_SURROGATE.search, {it for it in values if type(it) is str and not it.isascii()})):
            raise BadInput(f"{what} holds half of a surrogate pair, which is not text.", code="bad_text")
        level = [it for it in values if type(it) in (dict, list)]
        if not level:
            return
    raise _too_deep(what)
