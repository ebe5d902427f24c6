import asyncio

import pytest

from protoagent_plugins.review.lenses import flow, worker
from protoagent_plugins.review.lenses.job import Outcome


@pytest.fixture
def lenses_in_process(monkeypatch):
    """For tests of a lens's rules. Those in test_flow.py and those of the command start its real worker process."""

    async def in_a_thread(job):
        return Outcome(envelope=await asyncio.to_thread(worker.review, job))

    monkeypatch.setattr(flow, "_in_worker", in_a_thread)
