"""A YAML file whose mistakes are named by their lines."""

from collections.abc import Sequence
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from protoagent.basics.errors import BadInput
from protoagent.basics.models import explain
from protoagent.basics.parsing import parse_yaml

M = TypeVar("M", bound=BaseModel)


class YamlFile:
    """A parsed YAML file that can say on which line a key is."""

    def __init__(self, data: bytes, name: str) -> None:
        self.values = parse_yaml(data, name)
        self._data = data
        self._name = name

    def read(self, shape: type[M]) -> M:
        try:
            return shape.model_validate(self.values)
        except ValidationError as failure:
            key, problem = explain(failure.errors()[0])
            raise self.error(key, f"{'.'.join(map(str, key))} {problem}".strip()) from None

    def error(self, key: Sequence[int | str], problem: str) -> BadInput:
        """It names the line of `key`, or of as much of it as the file has."""
        node, line = yaml.compose(self._data, yaml.SafeLoader), 0
        for step in key:
            if isinstance(node, yaml.MappingNode):
                found = next(((name, value) for name, value in node.value if name.value == step), None)
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                found = node.value[step], node.value[step]
            else:
                found = None
            if found is None:
                break
            line, node = found[0].start_mark.line, found[1]
        return BadInput(f"{self._name}, line {line + 1}: {problem.rstrip('.')}.")
