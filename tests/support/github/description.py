"""GitHub's own OpenAPI description, from the npm package @octokit/openapi under TEST_NODE_MODULES.

The fake's replies hold only some of GitHub's fields, so a reply is checked for the names, types and values that it
has. A request is checked whole.
"""

import json
import os
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

from filelock import FileLock

ABSENT = "@octokit/openapi is not under TEST_NODE_MODULES (see docs/forges.md)."
CACHE = Path(__file__).parents[3] / ".pytest_cache"
FROM_ANY_OPERATION = (301, 304, 307, 401, 403, 404, 429)
"""GitHub's guides give these for the whole API, and the description lists them only here and there."""


def source():
    folder = os.environ.get("TEST_NODE_MODULES")
    file = Path(folder or "", "@octokit/openapi/generated/api.github.com.json")
    return file if folder and file.exists() else None


def problems_with(operation, query, fields, status, reply):
    """What is wrong with one exchange. `operation` is as `GET /repos/{owner}/{repo}`."""
    method, path = operation.split()
    if (described := _lookup(f"#/paths{path}").get(method.lower())) is None:
        return [f"GitHub has no {operation}"]
    known = {it["name"]: it for it in map(_resolved, described.get("parameters", ())) if it["in"] == "query"}
    problems = [f"it takes no parameter {name}" for name in query if name not in known]
    for name in known.keys() & query.keys():
        is_number = _resolved(known[name]["schema"]).get("type") == "integer" and query[name].isdecimal()
        problems += _errors(known[name]["schema"], int(query[name]) if is_number else query[name], name, whole=True)
    if fields is not None:
        problems += _errors(_schema_of(described.get("requestBody", {})) or {"not": {}}, fields, "request", whole=True)
    if response := described["responses"].get(str(status)):
        problems += _errors(_schema_of(response), reply, "reply", whole=False) if status < 300 else []
    elif status not in FROM_ANY_OPERATION:
        problems.append(f"it never answers {status}")
    return [f"{operation}: {it}" for it in problems]


def schema(name):
    return _inlined({"$ref": f"#/components/schemas/{name}"}, whole=True)


def _schema_of(message):
    return _resolved(message).get("content", {}).get("application/json", {}).get("schema", {})


def _errors(described, value, what, whole):
    errors = _validator(json.dumps(described), whole).iter_errors(value)
    return [f"{what} at {it.json_path}: {it.message[:300]}" for it in errors]


@cache
def _validator(described, whole):
    from openapi_schema_validator import OAS30Validator

    return OAS30Validator(_inlined(json.loads(described), whole))


def _inlined(described, whole):
    """With references and `allOf` worked in, and closed to fields that it does not name."""
    found = dict(_resolved(described))
    for part in (_inlined(it, whole) for it in found.pop("allOf", ())):
        found = part | found | {"properties": part.get("properties", {}) | found.get("properties", {})}
    if choices := found.pop("oneOf", None) or found.get("anyOf"):
        found["anyOf"] = [_inlined(it, whole) for it in choices]
    if found.get("nullable") and "enum" in found:  # GitHub means null to be allowed, and often does not list it.
        found["enum"] = [*found["enum"], None]
    if "items" in found:
        found["items"] = _inlined(found["items"], whole)
    if found.get("properties"):
        found["properties"] = {name: _inlined(it, whole) for name, it in found["properties"].items()}
        found["additionalProperties"] = bool(found.get("additionalProperties") or choices)
    dropped = ("description", "example", "discriminator", *(() if whole else ("required",)))
    return {key: it for key, it in found.items() if key not in dropped}


def _resolved(value):
    return _resolved(_lookup(value["$ref"])) if "$ref" in value else value


@cache
def _lookup(reference):
    return json.loads(_parts().read(reference)) if reference in _parts().NameToInfo else {}


@cache
def _parts():
    """Parsing the whole takes 90 MiB, so another process splits it once, and each part is read when it is needed."""
    stat = source().stat()
    archive = CACHE / f"github-{stat.st_size}-{stat.st_mtime_ns}.zip"
    CACHE.mkdir(exist_ok=True)
    with FileLock(CACHE / "github.lock"):
        if not archive.exists():
            subprocess.run([sys.executable, "-P", __file__, source(), archive], check=True)
    return zipfile.ZipFile(archive)


def _split(file, archive):
    whole, partial = json.loads(file.read_bytes()), archive.with_suffix(".part")
    with zipfile.ZipFile(partial, "w") as parts:
        for path, item in whole["paths"].items():
            parts.writestr(f"#/paths{path}", json.dumps(item))
        for kind in ("schemas", "parameters", "responses"):
            for name, item in whole["components"][kind].items():
                parts.writestr(f"#/components/{kind}/{name}", json.dumps(item))
    partial.rename(archive)


if __name__ == "__main__":
    _split(*map(Path, sys.argv[1:]))
