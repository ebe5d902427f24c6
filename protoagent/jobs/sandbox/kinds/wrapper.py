"""Handing a job to the user's own sandbox."""

import json
from asyncio.subprocess import Process
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

from protoagent.jobs.processes import spawn
from protoagent.jobs.sandbox.access import Streams
from protoagent.jobs.sandbox.prepared import Prepared
from protoagent.jobs.sandbox.view import Right


def start(wrapper: Sequence[str], job: Prepared, streams: Streams) -> AbstractAsyncContextManager[Process]:
    """The wrapper itself is not confined, so it keeps the user's HOME and PATH, in which no job can put anything."""
    outside, inside = dict(job.unconfined_env), job.command.env
    for name in outside.keys() & {"PATH", "LD_LIBRARY_PATH"}:  # A relative entry would lead into the job's folder.
        outside[name] = ":".join(it for it in outside[name].split(":") if it.startswith("/"))
    paths = {"read": job.view.paths(Right.READ), "write": job.view.paths(Right.WRITE), "hidden": job.view.hidden}
    described = {name: list(map(str, listed)) for name, listed in paths.items()}
    file = job.scratch.private / "sandbox.json"
    file.write_text(json.dumps({"folder": str(job.folder), **described, "ports": list(job.ports)}))
    unset = [word for name in outside if name not in inside for word in ("-u", name)]
    changed = [f"{name}={value}" for name, value in inside.items() if outside.get(name) != value]
    argv = [*wrapper, "env", *unset, *changed, *job.command.argv]
    return spawn(argv, cwd=job.folder, env={**outside, "PROTOAGENT_SANDBOX": str(file)}, **vars(streams))
