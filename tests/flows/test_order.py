"""Children take their turns in the order of the calls, which decides who is left out when the money runs out."""

from tests.support.flows import PLUGINS, execution, outcomes, reaches, trigger
from tests.support.waiting import eventually

# DBOS starts workflows in no fixed order. This holds up every other one.
OVERTAKING = """
import asyncio, itertools
from protoagent_plugins.flows.running.engine import Engine

execute, delays = Engine.execute, itertools.cycle([0, 0.4])

async def late(self, execution_id):
    await asyncio.sleep(next(delays))
    await execute(self, execution_id)

Engine.execute = late
"""


def overtaken_daemon(daemons, folder):
    (folder / "sitecustomize.py").write_text(OVERTAKING)
    config = {"plugins": {"dir": str(PLUGINS), "enabled": ["sample"]}, "flows": {"max_parallel": 1}}
    return daemons.start("flows", config, env={"PYTHONPATH": str(folder)})


def test_the_earlier_calls_get_the_money_before_and_after_a_restart(daemons, tmp_path):
    daemon, log, go = overtaken_daemon(daemons, tmp_path), tmp_path / "log", tmp_path / "go"
    calls = [{"payload": {"log": str(log), "name": f"w{n}", "costs": [1]}} for n in range(7)]
    calls[1]["payload"]["until"] = str(go)
    run = trigger(daemon, ceiling=5, calls=calls)
    eventually(lambda: [it["cost_usd"] for it in execution(daemon, run)["children"]][1:2] == [1])
    daemon.kill()
    go.touch()
    assert outcomes(reaches(daemon.start(), run)["result"]) == ["SUCCEEDED"] * 5 + ["cost_exceeded"] * 2
    assert log.read_text().split() == ["w0", "w1", "w2", "w3", "w4"]
