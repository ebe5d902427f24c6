"""A team template is a config file whose placeholders are filled as values, after it is parsed."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from protoagent.sdk import BadInput, did_you_mean, parse_yaml

MAX_BYTES = 1024 * 1024

_PLACEHOLDER = re.compile(r"\{\{ *([A-Z_]+|(?i:repo|team_name|gate)) *\}\}")
# To YAML, a bare {{REPO}} is a mapping. So each placeholder goes through the parser as a plain word.
_STAND_IN = re.compile(r"protoagent0placeholder0([A-Z_]+)0")


def read_template(path: Path) -> dict[str, Any]:
    """The parsed template, still to be filled. A folder stands for the config.yaml in it."""
    try:
        path = path / "config.yaml" if path.is_dir() else path
        if not path.is_file():
            raise BadInput(f"The template {path} is not a file; check its path.", code="bad_template")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise BadInput(f"The template {path} cannot be read: {error.strerror}.", code="bad_template") from None
    except UnicodeDecodeError:
        raise BadInput(f"The template {path} is not text of up to 1 MiB in UTF-8.", code="bad_template") from None
    if len(data) > MAX_BYTES:
        raise BadInput(f"The template {path} is larger than the limit of 1 MiB.", code="too_large")
    plain = _PLACEHOLDER.sub(lambda found: f"protoagent0placeholder0{found[1].upper()}0", text)
    values = parse_yaml(plain.encode(), f"The template {path}")
    if not isinstance(values, dict | None):
        raise BadInput(f"The template {path} should be a mapping of keys to values.", code="bad_template")
    return values or {}


def uses(value: Any, placeholder: str) -> bool:
    return isinstance(value, str) and placeholder in _STAND_IN.findall(value)


def fill(template: Any, values: Mapping[str, str]) -> Any:
    """One pass, so a value that looks like a placeholder stays as it is."""

    def value_of(found: re.Match[str]) -> str:
        if found[1] not in values:
            hint = did_you_mean(found[1], map(str.lower, values)) or f" (there are: {', '.join(values)})"
            raise BadInput(f"The template has the unknown placeholder {found[1]}{hint}.", code="bad_template")
        return values[found[1]]

    if isinstance(template, dict):
        return {fill(key, values): fill(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [fill(item, values) for item in template]
    return _STAND_IN.sub(value_of, template) if isinstance(template, str) else template
