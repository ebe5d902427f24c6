"""Finding, in what a failed job printed, something that it was not given. Everything here blocks."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from protoagent.basics.text import listed
from protoagent.instance.current import environment
from protoagent.jobs.sandbox.access import Command
from protoagent.jobs.sandbox.loopback import listening_ports, loopback_ports
from protoagent.jobs.sandbox.prepared import Prepared
from protoagent.jobs.sandbox.variables import is_for_mirrors
from protoagent.jobs.sandbox.view import Right, exists, real, within

LINES = 200
MOST_NAMED = 3

_MISSING = re.compile(
    r"no such file|not (found|exist|appear to be)|nonexistent|ENOENT|can(no|')t (open|find|access|cd)", re.I
)
_REFUSED = re.compile(r"permission denied|not permitted|EACCES|EPERM", re.I)
_WRITING = re.compile(r"read-only file|EROFS|writ|creat|mkdir|touch|install|remov", re.I)
_NO_CONNECTION = re.compile(r"refused|(fail(ed|ure)|unable|could ?n.?t|can.?not|can't) (to )?connect", re.I)
_NO_LOGIN = re.compile(
    r"\bE?40[137]\b|unauthori[sz]ed|authentication|ENEEDAUTH|User for \S+:|from versions: none", re.I
)
_PATH = re.compile(r"""(?<=['"‘`])/[^'"’`\n]+|(?<![\w/:.])/[^\s'"‘’`:,;()<>]+""")  # noqa: RUF001 - GNU tools' quotes
_PROGRAM = re.compile(r"(?:^|\s)([\w.+-]+): (?:(?:command )?not found|No such file|Permission denied)")
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9_]{2,}\b")
_SET_BY_SHELLS = {"PWD", "OLDPWD", "SHLVL"}


def variable_hints(command: Command, output: str, key: str) -> Iterator[str]:
    """Variables that the daemon has and the job lacked, which its command or its last lines name."""
    own = {name: value for name, value in environment().items() if value and not name.startswith("PROTOAGENT_")}
    tail = "\n".join(output.splitlines()[-LINES:])
    mentioned = dict.fromkeys(_VARIABLE.findall(" ".join([tail, *command.argv])))
    if lacking := [it for it in mentioned if it in own and it not in command.env and it not in _SET_BY_SHELLS]:
        yield f"It was not given {listed(lacking, MOST_NAMED)}, which {key} can name."
    cut = [name for name, value in own.items() if is_for_mirrors(name) and command.env.get(name) != value]
    if cut and _NO_LOGIN.search(tail):
        yield f"It was not given the credentials in {listed(cut, MOST_NAMED)}, which {key} can name."


def sandbox_hints(job: Prepared, output: str, roots: Sequence[Path], *, own_loopback: bool) -> Iterator[str]:
    """Nothing under `roots`, which hold tokens, is ever suggested."""
    lines = output.splitlines()[-LINES:]
    needs = dict(it for line in lines for it in _needs(job, line[:1000]) if not within(it[0], roots))
    if unread := [str(path) for path, right in needs.items() if right is Right.READ]:
        yield f"The sandbox hid {listed(unread, MOST_NAMED)}, which sandbox.read can show."
    if unwritten := [str(path) for path, right in needs.items() if right is Right.WRITE]:
        yield f"The sandbox kept it from writing {listed(unwritten, MOST_NAMED)}, which sandbox.write can allow."
    if own_loopback and any(map(_NO_CONNECTION.search, lines)):
        named = loopback_ports([*lines, *job.command.argv, *job.command.env.values()]) - set(job.ports)
        if ports := sorted(named & listening_ports()):
            yield f"The sandbox hid this machine's port {listed(map(str, ports))}, which sandbox.ports can open."
    if job.lost_credentials and any(map(_NO_LOGIN.search, lines)):
        files = listed(map(str, job.lost_credentials))
        yield f"The sandbox left out the credentials in {files}, which sandbox.read can show."


def _needs(job: Prepared, line: str) -> Iterator[tuple[Path, Right]]:
    missing, refused, writing = (bool(it.search(line)) for it in (_MISSING, _REFUSED, _WRITING))
    if not (missing or refused or re.search("read-only file|EROFS|isn't writable", line, re.I)):
        return
    programs = (shutil.which(it, path=job.unconfined_env.get("PATH")) for it in _PROGRAM.findall(line))
    for text in [*_PATH.findall(line), *filter(None, programs)]:
        path = real(Path(text.rstrip(". ").replace("\0", "")))
        if missing and within(path, [job.home]) and not exists(path):
            path = real(job.user_home / path.relative_to(job.home))
        right, nearest = job.view.right(path), next(filter(exists, (path, *path.parents)))
        if right is Right.NONE and not writing and os.access(path, os.R_OK):
            yield path, Right.READ
        elif right < Right.WRITE and (writing or refused) and os.access(nearest, os.W_OK) and nearest.name:
            yield nearest, Right.WRITE
