"""The faults that are done to a daemon or to its board. Each is undone, as far as it can be, before it returns."""

import fcntl
import json
import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from tests.faults.fleet import BOARD_FILE
from tests.faults.person import ask
from tests.faults.record import Acknowledged
from tests.support.daemons import BOARD
from tests.support.repos import PERSON
from tests.support.waiting import eventually

ROOM = (0, 0, 0, 60, 300, 2000, 30_000, 500_000)
"""How long a file may be on a full disk. Some room lets an operation of several writes fail half way."""


class Injury:
    def __init__(self, kind, daemon, random, record):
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
        self._landed()
        self.daemon.kill()
        self._linger(0.5)
        self.daemon.start()

    def freeze(self):
        self._landed()
        self.daemon.process.send_signal(signal.SIGSTOP)
        self._linger(self._random.choice((0.5, 1, 4)))
        self.daemon.process.send_signal(signal.SIGCONT)

    def fill_disk(self):
        """What the daemon starts meanwhile (git, the coder, the gate) inherits the limit."""
        process, room = self.daemon.process, self._random.choice(ROOM)
        if not self.daemon.url or process.poll() is not None:
            return
        with suppress(ProcessLookupError):
            usual = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, usual[1]))
            self._landed(f"room for {room} bytes")
            self._linger(2)
            if process.poll() is None:
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)

    def edit(self):
        """Label an issue as br would. An edit to a rolled-back line would be a decision to keep that line."""
        if not (rows := self.daemon.rows()):
            return
        row, label = self._random.choice(rows[-4:]), f"outside-{self._random.getrandbits(32):x}"
        path = f"{BOARD}/features/{row['id']}"
        served = ask(self.daemon, self._record, "GET", path)
        if not served or datetime.fromisoformat(served["updated_at"]) != datetime.fromisoformat(row["updated_at"]):
            return
        with self._locked():
            if row not in (rows := self.daemon.rows()):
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
            if self._stash("push", "--", BOARD_FILE) is not None:
                self._landed()
                self._linger(1.5)
                self._stash("pop")  # git refuses if the daemon has written since.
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
        """None if git refuses, as it does while the daemon's git holds the index."""
        command = ["git", "-C", self.daemon.repo, *PERSON, *args]
        done = subprocess.run(command, env=self.daemon.env, capture_output=True, text=True, check=False)
        return None if done.returncode else done.stdout

    def _stash(self, *args):
        """`git stash` writes back an index that it read before it had the lock, and so unstages a merge beside it."""
        head = self._git("rev-parse", "HEAD")
        output = self._git("stash", *args)
        git_folder = os.open(self.daemon.repo / ".git", os.O_RDONLY)
        try:
            fcntl.flock(git_folder, fcntl.LOCK_EX)  # The daemon holds it while it merges.
            if self._git("rev-parse", "HEAD") != head:
                eventually(lambda: self._git("reset", "--quiet", "--", ".") is not None)
        finally:
            os.close(git_folder)
        return output

    def _landed(self, detail=""):
        self._record.fault(self.kind, f"{self.daemon.name} {detail}")

    def _linger(self, longest):
        time.sleep(self._random.uniform(0.1, 1) * longest)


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
