import asyncio
import itertools

import pytest

from protoagent_plugins.review.estate.snapshot import Snapshot
from protoagent_plugins.review.findings import HEALTH
from protoagent_plugins.review.lenses.job import LensJob
from protoagent_plugins.review.lenses.worker import review
from tests.support.repos import make_repo


@pytest.fixture
def health(tmp_path):
    """Reviews a repository, or files that it commits under `app/`, as the lens's worker does."""
    runs = itertools.count()

    def run(given, **payload):
        folder = tmp_path / str(next(runs))
        if isinstance(given, dict):
            given = make_repo(folder / "repo", {f"app/{name}": text for name, text in given.items()})
        pinned = asyncio.run(Snapshot.open(str(given), folder / "snapshot")).pinned
        payload = {"project_path": "app", **payload}
        return review(LensJob(lens=HEALTH, payload=payload, pinned=pinned, snapshot=folder / "snapshot", folder=folder))

    return run


@pytest.fixture
def found(health):
    """The rule, pointer and severity of each finding in one category."""

    def run(files, category):
        findings = health(files)["findings"]
        return sorted(
            (it["rule"], it["evidence"].removeprefix("app/"), it["severity"])
            for it in findings
            if it["category"] == category
        )

    return run
