"""The faults that are done to a daemon or to its board. Each is undone, as far as it can be, before it returns."""

import fcntl
import json
import resource
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import psutil

from tests.faults.person import ask, stash, try_git
from tests.faults.record import Acknowledged
from tests.faults.victims import BOARD_FILE, rows_of
from tests.support.daemons import BOARD

ROOM = (0, 0, 0, 60, 300, 2000, 30_000, 500_000)
"""How long a file may be on a full disk. Some room lets an operation of several writes fail half way."""


class Injury:
    def __init__(self, kind, daemon, host, random, record):
        self._host = host
        self.kind, self.daemon, self._random, self._record = kind, daemon, random, record
        self._do, part, _ = INJURIES[kind]
        self.turn = getattr(daemon, part)
        """Held while it lasts. Injuries to different parts of one daemon overlap."""

    def __call__(self):
        try:
            self._do(self)
        finally:
            self.turn.release()

    def kill(self):
        if self.daemon.process_now():
            self._landed()
            self.daemon.kill()
            self._linger(0.5)
            self.daemon.start()

    def freeze(self):
        with suppress(psutil.Error):
            if process := self.daemon.process_now():
                process.suspend()
                self._landed()
                self._linger(self._random.choice((0.5, 1, 4)))
                process.resume()

    def fill_disk(self):
        """What the daemon starts meanwhile (git, the coder, the gate) inherits the limit."""
        process, room = self.daemon.process_now(), self._random.choice(ROOM)
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        if process and _limit_files(process, (room, usual[1])):
            self._landed(f"room for {room} bytes")
            self._linger(2)
            _limit_files(process, usual)
            # A team host that the PM started meanwhile has inherited the limit, and would keep it for good.
            if self.daemon.name == "pm" and (host := self._host.process_now()):
                _limit_files(host, usual)

    def edit(self):
        """Label an issue as br would. An edit to a rolled-back line would be a decision to keep that line."""
        if not (rows := rows_of(self.daemon)):
            return
        row, label = self._random.choice(rows[-4:]), f"outside-{self._random.getrandbits(32):x}"
        path = f"{BOARD}/features/{row['id']}"
        served = ask(self.daemon, self._record, "GET", path)
        if not served or datetime.fromisoformat(served["updated_at"]) != datetime.fromisoformat(row["updated_at"]):
            return
        with self._locked():
            if row not in (rows := rows_of(self.daemon)):
                return
            edited = row | {"labels": [*row.get("labels", []), label], "updated_at": datetime.now(UTC).isoformat()}
            self._replace("".join(json.dumps(edited if it == row else it) + "\n" for it in rows).encode())
        self._landed(row["id"])
        if label in json.dumps(ask(self.daemon, self._record, "GET", path)):
            self._record.acknowledged.add(Acknowledged(self.daemon.name, row["id"], label))

    def break_line(self):
        with self._locked():
            before = self._read()
            self._replace(before + self._random.choice((b"<<<<<<< HEAD\n", b'{"id": "bd-half", "tit')))
        self._landed()
        self._linger(1.5)
        self._replace(before)

    def remove(self):
        self._landed()
        if self._random.random() < 0.5:
            self._file.unlink(missing_ok=True)
        else:
            self._file.write_bytes(b"")

    def restore_copy(self):
        before = self._read()
        self._linger(4)
        if self._read() != before:
            self._landed()
            self._file.write_bytes(before)

    def stash(self):
        if self._git("diff", "--quiet", "HEAD", "--", BOARD_FILE) is None:
            if stash(self.daemon, "push", "--", BOARD_FILE) is not None:
                self._landed()
                self._linger(1.5)
                stash(self.daemon, "pop")  # git refuses if the daemon has written since.
            self._git("stash", "clear")
            self._git("reset", "--quiet", "--", BOARD_FILE)

    def check_out(self):
        changed = self._git("diff", "--quiet", "HEAD", "--", BOARD_FILE) is None
        if changed and self._git("checkout", "HEAD", "--", BOARD_FILE) is not None:
            self._landed()

    def commit(self):
        """It moves the base under merges, and gives stashes and checkouts somewhere new to go back to."""
        message = f"board {self._random.getrandbits(32):x}"
        if self._read() and self._git("commit", "-m", message, "--", BOARD_FILE) is not None:
            self._landed(message)
            self._record.commits.append((self.daemon.name, message))

    @property
    def _file(self):
        return self.daemon.repo / BOARD_FILE

    def _read(self):
        with suppress(FileNotFoundError):
            return self._file.read_bytes()
        return b""

    def _replace(self, data):
        temporary = self._file.with_name(".outside.tmp")
        temporary.write_bytes(data)
        temporary.replace(self._file)

    @contextmanager
    def _locked(self):
        with self._file.with_name(".write.lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _git(self, *args):
        return try_git(self.daemon, *args)

    def _landed(self, detail=""):
        self._record.fault(self.kind, f"{self.daemon.name} {detail}")

    def _linger(self, longest):
        time.sleep(self._random.uniform(0.1, 1) * longest)


def _limit_files(process, limits):
    with suppress(psutil.Error):
        process.rlimit(resource.RLIMIT_FSIZE, limits)
        return True
    return False


# What is done, the part of the daemon that it takes up, and how often it is drawn beside a proxy's fault.
INJURIES = {
    "SIGKILL": (Injury.kill, "life", 3),
    "SIGSTOP": (Injury.freeze, "life", 2),
    "full disk": (Injury.fill_disk, "disk", 4),
    "board edited": (Injury.edit, "board", 2),
    "board broken": (Injury.break_line, "board", 0.7),
    "board removed or emptied": (Injury.remove, "board", 0.5),
    "board replaced by a copy": (Injury.restore_copy, "board", 1.5),
    "git stash": (Injury.stash, "board", 1.2),
    "git checkout": (Injury.check_out, "board", 1.2),
    "git commit": (Injury.commit, "board", 1),
}
