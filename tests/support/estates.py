"""Repositories to review, and running a review on them in this process."""

import asyncio
import json
import os
import subprocess
from functools import cache

import jsonschema

from protoagent_plugins.flows.api import run_once
from protoagent_plugins.review import parent
from protoagent_plugins.review.full import flow as full
from protoagent_plugins.review.lenses.flow import LENS_FLOWS
from tests.support.repos import PERSON, git

AS_OF = "2026-06-30"
SCHEMA = parent.PRESET.with_name("result.schema.json")


def commit_on(repo, day, files):
    """Commit `files` on `day`, making the repository if need be."""
    if not (repo / ".git").exists():
        repo.mkdir(parents=True, exist_ok=True)
        git(repo, "init", "-q", "-b", "main")
    for name, content in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    git(repo, "add", "--all", "--force")
    env = {**os.environ, "GIT_COMMITTER_DATE": f"{day}T12:00:00Z", "GIT_AUTHOR_DATE": "2001-01-01T00:00:00Z"}
    subprocess.run(["git", "-C", repo, *PERSON, "commit", "-q", "-m", day], env=env, check=True)
    return repo


@cache
def _result_validator():
    """Checking the schema itself takes far longer than checking a result, so it is done once."""
    schema = json.loads(SCHEMA.read_text())
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


def review(repo, out, *, lenses_run_by=LENS_FLOWS, preset=parent.PRESET, ask=None, ceilings=None, config=None, **knobs):
    """The result, once it has been checked against the published schema and the file."""
    payload = {"target_repo_path": str(repo), "as_of": AS_OF} | knobs
    flows = [*lenses_run_by, (preset, parent.portfolio_review)]
    running = run_once(flows, "portfolio-review", payload, folder=out, ask=ask, ceilings=ceilings, config=config)
    return _checked(asyncio.run(running), out)


def full_review(repo, out, *, progress=None, **knobs):
    payload = {"target_repo_path": str(repo), "as_of": AS_OF, "osv": "off"} | knobs
    running = run_once([(full.PRESET, full.full_review)], "full-review", payload, folder=out, progress=progress)
    return _checked(asyncio.run(running), out)


def _checked(result, out):
    _result_validator().validate(result)
    assert json.loads((out / "result.json").read_text()) == result
    return result


def evidence(out, name):
    text = (out / "evidence" / name).read_text()
    return json.loads(text) if name.endswith(".json") else text
