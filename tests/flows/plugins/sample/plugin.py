"""Two flows that do what their payload says, and leave a line in its `log` file for each effect."""

import asyncio
import os
import signal
from pathlib import Path

from protoagent.sdk import BadInput, Model, NotFound, environment_without_secrets
from protoagent_plugins.flows.api import Flows

ROWS = [{"id": it, "title": it.upper(), "severity": "high", "badges": ["go"]} for it in ("api", "web, old", "cli")]
SCHEMA = {
    "type": "object",
    "properties": {
        "selected": {"type": "array", "items": {"enum": [row["id"] for row in ROWS]}},
        "notes": {"type": "object", "additionalProperties": {"type": "string"}},
        "author": {"type": "string", "x-autofill": "author"},
    },
}


class Done(Model):
    pass


async def effect(run, name):
    async def write():
        if log := run.payload.get("log"):
            with Path(log).open("a") as file:
                file.write(f"{name}\n")
        return Done()

    await run.step(name, write, Done)


async def parent(run):
    await effect(run, "parent")
    run.progress("Looking around.")
    result = {"config": run.config}
    if seconds := run.payload.get("ask"):
        result["answer"] = (await run.ask("pick", "Which projects?", ROWS, SCHEMA, seconds)).model_dump()
    run.max_cost_usd = run.payload.get("ceiling", run.max_cost_usd)
    await run.add_cost(run.payload.get("cost", 0))
    started = [await run.start(**{"flow": "worker", "payload": {}, **call}) for call in run.payload.get("calls", [])]
    result["children"] = [child.model_dump() for child in await run.wait(started)]
    (run.folder / "evidence/deep").mkdir(parents=True, exist_ok=True)
    (run.folder / "evidence/deep/report é.md").write_text("# Café\n")
    (run.folder / "private.txt").write_text("not evidence")
    if run.payload.get("link"):
        (run.folder / "evidence/link.txt").symlink_to(run.folder / "private.txt")
    return result


async def worker(run):
    async def work():
        if "pids" in run.payload:
            with Path(run.payload["pids"]).open("a") as file:
                file.write(f"{os.getpid()}\n")
        if run.payload.get("die"):
            os.kill(os.getpid(), signal.SIGKILL)
        while "until" in run.payload and not Path(run.payload["until"]).exists():
            await asyncio.sleep(0.02)
        if "fail" in run.payload:
            raise NotFound(run.payload["fail"], code="no_input")
        return Done()

    await effect(run, run.payload.get("name", "worker"))
    for usd in run.payload.get("costs", []):
        await run.add_cost(usd)
    result = {"flow": run.flow, "ceiling": run.max_cost_usd, **run.config}
    if seconds := run.payload.get("ask"):
        result["answer"] = (await run.ask("pick", "Which projects?", ROWS, SCHEMA, seconds)).answer
    await run.step("work", work, Done)
    if run.payload.get("sign"):
        run.progress(f"Signed by {os.getpid()}.")
        (run.folder / "evidence").mkdir(exist_ok=True)
        (run.folder / "evidence/signed é.txt").write_text(str(os.getpid()))
        result |= {"pid": os.getpid(), "environment": environment_without_secrets()}
    return result


def check(payload, config):
    if "bad" in payload:
        raise BadInput("The payload has a bad key.")


HERE = Path(__file__).parent
FLOWS = [(HERE / "parent.yaml", parent, check), (HERE / "worker.yaml", worker, check)]


def register(registry):
    for flow in FLOWS:
        registry.require(Flows).register(*flow)
