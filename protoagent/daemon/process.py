"""What belongs to the process, however many instances it holds: signals, limits, logging and the event loop."""

import asyncio
import gc
import logging
import os
import resource
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from protoagent.basics.errors import ProtoagentError
from protoagent.instance.current import current_instance
from protoagent.instance.logs import route_logs

log = logging.getLogger(__name__)

# A team holds a lock, a socket and a log, and its PM a connection or two. The usual soft limit is as low as 256.
WANTED_OPEN_FILES = 16384


def prepare_process(own_log: logging.Handler) -> None:
    """`own_log` gets the lines that belong to no instance."""
    route_logs(own_log)
    prepare_loop()
    # At Python's default of 700, collecting garbage takes a quarter of the CPU time of starting 500 teams. At this
    # threshold it takes a tenth, and they use no more memory.
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # Large boards are parsed in threads, and requests should not wait long for them.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = min(WANTED_OPEN_FILES, hard if hard > 0 else sys.maxsize)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def prepare_loop() -> None:
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(_log_stray)
    loop.set_task_factory(_create_owned_task)


def on_stop_signals(stop: Callable[[], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        # Under nohup, SIGHUP is ignored already, and must stay so.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, stop)


def become(argv: Sequence[str]) -> NoReturn:
    """Run another program as this very process, so that whatever waits for it, such as systemd, goes on waiting."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # Its reader may be gone.
            stream.flush()
    os.execv(argv[0], list(argv))


def _create_owned_task(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
    """Tell each instance of its tasks, so that none goes on after the instance has stopped."""
    task = asyncio.Task(coroutine, loop=loop, **options)
    if instance := current_instance(options.get("context")):
        instance.tasks.add(task)
        task.add_done_callback(instance.tasks.discard)
    return task


def _log_stray(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A refusal that ends a library's own task, as a full disk does a2a-sdk's, needs one line and no traceback."""
    if isinstance(error := context.get("exception"), ProtoagentError):
        log.error("%s", error.detail)
    else:
        loop.default_exception_handler(context)
