import asyncio
from types import SimpleNamespace

from protoagent_plugins.flows.hosting.durable import Local


class SlowToSubmit(Local):
    def __init__(self, path):
        super().__init__(path, None)
        self.submitting, self.reached = {}, asyncio.Event()

    async def open(self):
        """DBOS would take over this process's threads."""

    async def _submit(self, execution):
        self.submitting[execution.id] = asyncio.current_task()
        self.reached.set()
        await asyncio.Event().wait()


async def test_no_start_outlives_a_close(tmp_path):
    durable = SlowToSubmit(tmp_path / "steps.sqlite3")
    starting = asyncio.create_task(durable.start(SimpleNamespace(id="early")))
    await durable.reached.wait()
    starting.cancel()
    await durable.close()
    assert durable.submitting["early"].done()
    await asyncio.wait_for(durable.start(SimpleNamespace(id="late")), 30)
    assert list(durable.submitting) == ["early"]
