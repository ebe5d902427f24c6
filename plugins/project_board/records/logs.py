"""What the coder and the gate printed, in one file per feature."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import Model, safe_name

MAX_RUN_BYTES = 2 * 1024 * 1024
PAGE_BYTES = 32 * 1024


class LogPage(Model):
    text: str
    offset: int
    next_offset: int
    size: int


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

    def _path(self, feature_id: str) -> Path:
        return self._folder / f"{safe_name(feature_id)}.log"
