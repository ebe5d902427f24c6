"""Running the `protoagent` command to its end."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryFile

from tests.support.forked import Forked, can_fork

PROTOAGENT = [sys.executable, "-P", "-m", "protoagent"]
TIMEOUT_S = 120


def run_cli(*args, env=None, cwd=None, input="", fresh=False):
    """Gives what `subprocess.run` would. `fresh` starts a new interpreter; `forked.py` says which tests need one."""
    fresh, env = fresh or not can_fork(env or {}), {**os.environ, **(env or {})}
    if fresh:
        options = {"env": env, "cwd": cwd, "input": input, "timeout": TIMEOUT_S}
        return subprocess.run([*PROTOAGENT, *map(str, args)], capture_output=True, text=True, check=False, **options)
    (out, out_end), (err, err_end) = _pipe(), _pipe()
    with out, err, ThreadPoolExecutor() as readers:
        with TemporaryFile() as stdin, out_end, err_end:
            stdin.write(input.encode())
            stdin.seek(0)
            process = Forked(args, env=env, cwd=cwd, stdin=stdin, stdout=out_end, stderr=err_end)
        printed = [readers.submit(it.read) for it in (out, err)]
        try:
            status = process.wait(TIMEOUT_S)
        finally:
            process.kill()
        return subprocess.CompletedProcess(process.args, status, *(it.result() for it in printed))


def _pipe():
    read_end, write_end = os.pipe()
    return os.fdopen(read_end), os.fdopen(write_end, "wb")
