"""Each lens as a flow. Its analyser gets a process of its own, so lenses use every core and can be stopped."""

import asyncio
import logging
import shutil
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from protoagent.sdk import (
    BadInput,
    ProtoagentError,
    environment_without_secrets,
    instance_root,
    last_line,
    run_command,
    shorten,
    validate,
)

from ...flows.api import Run
from ..estate.snapshot import Snapshot
from ..findings import REFERRALS, Referrals
from .catalog import LENSES
from .job import LensJob, Outcome
from .model.agents import OpenAgent, instance_agent
from .model.reading import read_with_model
from .options import Options, repository_of
from .security.osv.sources import VARIABLE as OSV_VARIABLE

log = logging.getLogger(__name__)

LONGEST_S = 7 * 86400  # The flow's own timeout ends the worker long before.


def check(payload: dict[str, Any], config: dict[str, Any]) -> None:
    """Refuse a start that could not work. A lens's preset names the lens in its config."""
    lens = LENSES.get(str(config.get("lens")))
    repository_of(validate(lens.options if lens else Options, payload, "The payload"), config)


async def run_lens(run: Run, open_agent: OpenAgent = instance_agent) -> dict[str, Any]:
    return (await run.step("analyse", lambda: _analyse(run, open_agent), Outcome)).envelope


async def _analyse(run: Run, open_agent: OpenAgent) -> Outcome:
    lens = LENSES[run.preset]
    options = validate(lens.options, run.payload, "The payload")
    source, branch = repository_of(options, run.config)
    folder = run.folder.resolve()
    scratch = folder / "snapshot"
    try:
        snapshot = await Snapshot.open(source, scratch, commit=options.commit, branch=branch)
        # The model reads here, since the worker is given no key.
        notes = await read_with_model(run, open_agent, snapshot, options, lens.slug) if options.use_model else None
        outcome = await _in_worker(
            LensJob(
                lens=lens.slug,
                payload=run.payload,
                pinned=snapshot.pinned,
                snapshot=scratch,
                folder=folder,
                notes=notes,
            )
        )
    finally:
        await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
    run.progress(f"{lens.title} of {options.project_path}: {outcome.envelope['standing']}")
    return outcome


async def check_whole_repository(snapshot: Snapshot, knobs: dict[str, Any]) -> Referrals:
    """`knobs` are the security lens's. A check that breaks is reported as that, and the review goes on."""
    job = LensJob(
        lens=REFERRALS, payload=knobs, pinned=snapshot.pinned, snapshot=snapshot.folder, folder=snapshot.folder
    )
    try:
        return Referrals.model_validate((await _in_worker(job)).envelope)
    except ProtoagentError as error:
        return Referrals(failure=error.detail)


def worker_environment() -> dict[str, str]:
    """The daemon's own variables are dropped, but for the advisory source and the place for its index."""
    own = {"PROTOAGENT_HOME": str(instance_root()), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    return environment_without_secrets(also=[OSV_VARIABLE]) | own


async def _in_worker(job: LensJob) -> Outcome:
    # -P keeps the working directory, which may be the reviewed checkout, off the import path.
    argv = [sys.executable, "-P", "-m", f"{__package__}.worker"]
    env = worker_environment()
    done = await run_command(argv, cwd=Path.cwd(), env=env, timeout_s=LONGEST_S, stdin=job.model_dump_json())
    if not done.ok:
        log.error("%s %s:\n%s", job.lens, done.ending, done.output)
        last = shorten(last_line(done.output), 300)
        raise ProtoagentError(f"{job.lens} {done.ending}: {last}", code="lens_failed")
    outcome = Outcome.model_validate_json(await asyncio.to_thread(job.outcome.read_bytes))
    if outcome.refusal:
        raise BadInput(outcome.refusal, code=outcome.code)
    return outcome


LENS_FLOWS: list[tuple[Path, Callable[[Run], Awaitable[dict[str, Any]]]]] = [
    (lens.preset, run_lens) for lens in LENSES.values()
]
