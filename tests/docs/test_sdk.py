import ast
import inspect
import re
from pathlib import Path

from protoagent import sdk

REFERENCE = Path(__file__).parents[2] / "docs" / "reference" / "sdk.md"


def test_every_name_loads_and_type_checkers_see_the_same_one():
    imports = [it for it in ast.walk(ast.parse(inspect.getsource(sdk))) if isinstance(it, ast.ImportFrom)]
    checked = {alias.asname: it.module for it in imports for alias in it.names if alias.asname}
    assert checked == {name: f"protoagent.{home}" for name, home in sdk._HOMES.items()}
    assert [name for name in checked if not hasattr(sdk, name)] == []


def test_every_name_and_hook_has_a_description():
    described = dict(re.findall(r"^\| `(\w+)[^`]*` \|(.*)\|$", REFERENCE.read_text(), re.MULTILINE))
    missing = [name for name in [*dir(sdk), *described] if not described.get(name, "").strip()]
    assert missing == [], "give each a docstring, and run make docs"
