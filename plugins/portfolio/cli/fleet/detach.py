"""Starting `up` as a process that outlives its terminal."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from protoagent.sdk import PROTOAGENT, Conflict, StorageError, last_line, make_private, running_daemon

PM_LOG = "daemon.log"
MAX_LOG_BYTES = 10 * 1024 * 1024


def start_detached(root: Path, arguments: Sequence[str]) -> Path:
    """Returns the PM's log file once the fleet is ready. If it never is, no process is left."""
    log_file, argv = root / PM_LOG, [*PROTOAGENT, "up", *arguments]
    make_private(root)
    try:
        if log_file.exists() and log_file.stat().st_size > MAX_LOG_BYTES:
            log_file.replace(log_file.with_suffix(".log.1"))
        with log_file.open("ab") as log:
            start = log.tell()
            pm = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    except OSError as error:
        raise StorageError(f"{root} cannot be used: {error.strerror}; set PROTOAGENT_HOME to another folder.") from None
    try:
        while pm.poll() is None and not ((address := running_daemon(root)) and address.pid == pm.pid):
            time.sleep(0.02)
    except BaseException:
        pm.terminate()
        pm.wait()
        raise
    # With status 0 and a PM running, another `up` started the fleet first, and this one has changed it.
    if pm.returncode or not running_daemon(root):
        said = last_line(log_file.read_bytes()[start:].decode(errors="replace"))
        raise Conflict(said if pm.returncode == 1 else f"The PM was stopped before it was ready; see {log_file}.")
    return log_file
