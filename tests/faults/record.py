"""What the harness did and was told. Every thread of a run writes here."""

import threading
import time
from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Acknowledged:
    """A write that was answered with success: the feature's line must hold `text` at the end."""

    board: str
    feature: str
    text: str


class Record:
    def __init__(self, path):
        self.faults = Counter()
        self.on_host = Counter()
        self.during_work = 0
        self.work_is_open = False
        self.unblocked = Counter()
        self.stashed = 0
        self.acknowledged = set()
        self.commits = []
        """(board, commit) for each commit that the person made on a base."""
        self.server_errors = []
        self._path = path
        self._lock = threading.Lock()

    @property
    def landed(self):
        with self._lock:
            return self.faults.total()

    def fault(self, kind, target):
        with self._lock:
            self.faults[kind] += 1
            if target.startswith("team-host"):
                self.on_host[kind] += 1
            self.during_work += self.work_is_open
        self.note(f"{kind}: {target}")

    def note(self, text):
        now = time.time()
        with self._path.open("a") as log:
            log.write(f"{time.strftime('%H:%M:%S', time.gmtime(now))}.{int(now % 1 * 1000):03} {text}\n")
