"""Confining a job with the kernel's Landlock alone. The rules are made here, and the job takes them on as it starts."""

import asyncio
import ctypes
import os
import stat
import struct
import sys
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache

from protoagent.jobs.processes import spawn
from protoagent.jobs.sandbox.access import OUTSIDE, Streams
from protoagent.jobs.sandbox.kinds import programs
from protoagent.jobs.sandbox.prepared import Prepared
from protoagent.jobs.sandbox.view import Right, View

# The numbers are those of linux/landlock.h.
_CREATE_RULESET, _ADD_RULE = 444, 445
_PATH_RULE, _PORT_RULE = 1, 2
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_REFER, _TRUNCATE, _DEVICE_IOCTL, _UNIX_SOCKETS = 1 << 13, 1 << 14, 1 << 15, 1 << 16
_RIGHTS_SINCE = {1: _REFER - 1, 2: _REFER, 3: _TRUNCATE, 5: _DEVICE_IOCTL, 9: _UNIX_SOCKETS}
_ON_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _DEVICE_IOCTL | _UNIX_SOCKETS
_CONNECT_TCP, _PORTS_SINCE = 2, 4
_ABSTRACT_SOCKETS_AND_SIGNALS, _SCOPES_SINCE = 3, 6
_GAPS_BEFORE = {3: "emptying files", _SCOPES_SINCE: "signals", 9: "Unix sockets"}


@cache
def version() -> int:
    """The version of this kernel's Landlock; 0 if it has none."""
    with suppress(OSError):
        return _call(_CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    return 0


def gaps() -> list[str]:
    """What a newer kernel would stop too."""
    return [what for since, what in _GAPS_BEFORE.items() if version() < since]


@asynccontextmanager
async def start(job: Prepared, streams: Streams) -> AsyncIterator[Process]:
    closed = job.control_port if version() >= _PORTS_SINCE else None
    ports = [await asyncio.to_thread(_all_ports_but, closed)] if closed else []
    with await asyncio.to_thread(_Ruleset.of, job.view) as files:
        rulesets = [files.fd, *(it.fd for it in ports)]
        argv = programs.command_line("restrict", ",".join(map(str, rulesets)), job.folder, *job.command.argv)
        async with spawn(argv, cwd=OUTSIDE, env=job.command.env, pass_fds=rulesets, **vars(streams)) as process:
            yield process


class _Ruleset:
    def __init__(self, files: int, ports: int, scopes: int) -> None:
        self.fd = _call(_CREATE_RULESET, struct.pack("=QQQ", files, ports, scopes), 24, 0)

    def __enter__(self) -> "_Ruleset":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.fd)

    @classmethod
    def of(cls, view: View) -> "_Ruleset":
        everything = sum(rights for since, rights in _RIGHTS_SINCE.items() if version() >= since)
        ruleset = cls(everything, 0, _ABSTRACT_SOCKETS_AND_SIGNALS if version() >= _SCOPES_SINCE else 0)
        for path, right in view.grants():
            with suppress(OSError):  # What has gone since, or cannot be opened, stays denied.
                ruleset.allow(str(path), everything if right is Right.WRITE else _EXECUTE | _READ_FILE | _READ_DIR)
        return ruleset

    def allow(self, path: str, rights: int) -> None:
        opened = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        try:
            rights &= rights if stat.S_ISDIR(os.fstat(opened).st_mode) else _ON_FILES
            _call(_ADD_RULE, self.fd, _PATH_RULE, struct.pack("=Qi", rights, opened), 0)
        finally:
            os.close(opened)


@cache
def _all_ports_but(closed: int) -> _Ruleset:
    """Landlock can only allow ports, one by one, so a team host makes this once and keeps it."""
    # A ruleset that says nothing of it forbids moving a file to another folder.
    ruleset = _Ruleset(_REFER, _CONNECT_TCP, 0)
    ruleset.allow("/", _REFER)
    for port in range(2**16):
        if port != closed:
            _call(_ADD_RULE, ruleset.fd, _PORT_RULE, struct.pack("=QQ", _CONNECT_TCP, port), 0)
    return ruleset


@cache
def _libc() -> ctypes.PyDLL:
    """Its calls keep the interpreter's lock. They are short, and winning it back after each would take far longer."""
    return ctypes.PyDLL(None, use_errno=True)


def _call(*arguments: int | bytes | None) -> int:
    result = int(_libc().syscall(*(ctypes.c_long(it) if isinstance(it, int) else it for it in arguments)))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
