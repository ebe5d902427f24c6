import os

import pytest

from protoagent.jobs.sandbox.variables import configures_tools
from tests.support.sandboxes import Jobs, need_kind


@pytest.fixture(params=["bubblewrap", "landlock"])
def kind(request):
    return need_kind(request.param)


@pytest.fixture
def jobs_of(tmp_path, monkeypatch):
    """None of this machine's own mirrors, proxies or toolchains is in the environment."""

    def make(kind):
        (tmp_path / "user").mkdir()
        for name in filter(configures_tools, list(os.environ)):
            monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", str(tmp_path / "user"))
        jobs = Jobs(tmp_path, kind)
        for name, value in jobs.env.items():
            monkeypatch.setenv(name, value)
        jobs.configure()
        return jobs

    return make


@pytest.fixture
def jobs(jobs_of, kind):
    return jobs_of(kind)
