"""What the coder and the gate printed, in one file per feature."""

import mmap
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import Model, safe_name

MAX_RUN_BYTES = 2 * 1024 * 1024
PAGE_BYTES = 32 * 1024
EARLIER_RUN_BYTES = 2 * 1024
RUNS_OF_A_KIND = 10

_HEADING = re.compile(rb"==== ((Coder run|review of|(?:gate|check done_when|set-up|command|\S+ hook) on) .*)\n")
_OF_THE_GATE = re.compile(r"gate |(check done_when|set-up) on (?!the )")
"""The set-up and the check are a part of the gate unless they ran on "the base" or "the workspace"."""


class LogPage(Model):
    text: str
    offset: int
    next_offset: int
    size: int


class RunOutput(Model):
    """The end of what one run of a coder, a gate or another command printed."""

    heading: str
    text: str
    offset: int
    """Where the run begins in the log."""
    is_whole: bool


class Output(Model):
    coder: list[RunOutput] = []
    gate: list[RunOutput] = []


def output_in(log: bytes | mmap.mmap, offset: int = 0) -> Output:
    """The last run of each command gets a page, so that none crowds another out. `log` is the log from `offset` on."""
    output, end, seen = Output(), len(log), set()
    for heading in reversed(list(_HEADING.finditer(log))):
        title = heading[1].decode(errors="replace")
        runs = output.gate if _OF_THE_GATE.match(title) else output.coder
        if len(runs) < RUNS_OF_A_KIND:
            start = max(heading.end(), end - (EARLIER_RUN_BYTES if heading[2] in seen else PAGE_BYTES))
            text, is_whole = log[start:end].decode(errors="replace"), start == heading.end()
            runs.insert(0, RunOutput(heading=title, text=text, offset=offset + heading.start(), is_whole=is_whole))
        seen.add(heading[2])
        end = heading.start()
    if offset and end:
        text = log[:end].decode(errors="replace")
        output.coder.insert(0, RunOutput(heading="the end of a long run", text=text, offset=0, is_whole=False))
    return output


class FeatureLogs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def writer(self, feature_id: str, heading: str) -> Callable[[str], None]:
        """A function that appends. A flood is cut short, and a full disk costs the log but not the run."""
        room = MAX_RUN_BYTES

        def write(text: str) -> None:
            nonlocal room
            if room <= 0:
                return
            data = text.encode(errors="replace")[:room]
            room -= len(data)
            with suppress(OSError), self._path(feature_id).open("ab") as file:
                file.write(data if room > 0 else data + b"\n[the rest of this run's output is left out]\n")

        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        write(f"==== {heading}\n")
        return write

    def read(self, feature_id: str, offset: int | None) -> LogPage:
        """One page from `offset`, or the last page."""
        try:
            with self._path(feature_id).open("rb") as file:
                size = file.seek(0, 2)
                start = file.seek(max(size - PAGE_BYTES, 0) if offset is None else min(offset, size))
                data = file.read(PAGE_BYTES)
        except FileNotFoundError:
            return LogPage(text="", offset=0, next_offset=0, size=0)
        if start + len(data) < size:
            data = data[: data.rfind(b"\n") + 1] or data
        return LogPage(text=data.decode(errors="replace"), offset=start, next_offset=start + len(data), size=size)

    def by_run(self, feature_id: str) -> Output:
        try:
            with self._path(feature_id).open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as log:
                return output_in(log)
        except (FileNotFoundError, ValueError):  # An empty file cannot be mapped.
            return Output()

    def _path(self, feature_id: str) -> Path:
        return self._folder / f"{safe_name(feature_id)}.log"
