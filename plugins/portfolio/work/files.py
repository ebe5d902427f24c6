"""portfolio_links.json, and the journal of the edits since it was last written whole. Everything here blocks.

An edit is one line of the journal, so it costs what it changes. The file is written whole again while it is small,
once the journal has outgrown it, and when the PM stops.
"""

import os
import secrets
from pathlib import Path

from protoagent.sdk import BadInput, Document, Stamp, StorageError, file_stamp, parse_json, replace_file, validate

from .graph import Graph
from .records import Change, Hold, Link, WorkItem
from .upgrade import to_version_2

SMALL_BYTES = 32 * 1024


class LinkList(Document):
    version: int = 2
    writing: str = ""
    """Random, and new each time that the file is written. Lines of the journal that name another are older than it."""
    boards: dict[str, str] = {}
    """Each board's id, and the name under which the links know it. This is how a rename is noticed."""
    items: list[WorkItem] = []
    links: list[Link] = []
    holds: list[Hold] = []


class _Line(Change):
    after: str


class LinkFiles:
    def __init__(self, root: Path, pm_name: str) -> None:
        self.path = root / "portfolio_links.json"
        self.boards: dict[str, str] = {}
        self.must_rewrite = False
        """The file has an older format, or it is not known what a failed write left."""
        self._journal = root / "portfolio_links.journal.jsonl"
        self._pm_name = pm_name
        self._stamp: Stamp | None = None
        self._writing = ""
        self._size = self._journal_size = 0

    @property
    def changed_outside(self) -> bool:
        return file_stamp(self.path) != self._stamp

    @property
    def has_journal(self) -> bool:
        return self._journal_size > 0

    def load(self) -> Graph:
        try:
            stamp = file_stamp(self.path)
            data = self.path.read_bytes() if stamp else b""
            stored = self._parse(data) if stamp else LinkList()
            graph = Graph(Change.model_construct(items=stored.items, links=stored.links, holds=stored.holds))
            self._journal_size = self._replay(graph, stored.writing) if stamp else 0
        except OSError as error:
            raise StorageError(f"{error.filename} cannot be read: {error.strerror}.", code="unreadable_state") from None
        except BadInput as error:
            detail = f"{error.detail} It was left as it is; mend it or move it away."
            raise StorageError(detail, code="unreadable_state") from None
        self._stamp, self._size, self._writing, self.boards = stamp, len(data), stored.writing, stored.boards
        self.must_rewrite = bool(stamp) and not stored.writing
        return graph

    def append(self, change: Change) -> bool:
        """False if the file is to be written whole instead."""
        line = _Line.model_construct(after=self._writing, **vars(change)).model_dump_json().encode() + b"\n"
        if self.must_rewrite or self._size < SMALL_BYTES or self._journal_size + len(line) > self._size:
            return False
        self.must_rewrite = True
        if self._journal_size:
            self._append_line(line)
        else:
            replace_file(self._journal, line)
        self._journal_size, self.must_rewrite = self._journal_size + len(line), False
        return True

    def rewrite(self, everything: Change, boards: dict[str, str]) -> None:
        writing = secrets.token_hex(8)
        stored = LinkList.model_construct(
            writing=writing, boards=boards, items=everything.items, links=everything.links, holds=everything.holds
        )
        data = stored.model_dump_json(indent=1).encode() + b"\n"
        self._stamp = replace_file(self.path, data)
        self._writing, self.boards, self._size, self._journal_size = writing, boards, len(data), 0
        self.must_rewrite = False
        self._journal.unlink(missing_ok=True)

    def _parse(self, data: bytes) -> LinkList:
        stored = parse_json(data, str(self.path))
        version = stored.get("version") if isinstance(stored, dict) else 1 if isinstance(stored, list) else None
        if not isinstance(version, int):
            raise BadInput(f"{self.path} has no version, so it is not a protoagent state file.")
        if version > LinkList().version:
            raise BadInput(f"{self.path} has format version {version}, which needs a newer protoagent.")
        stored = to_version_2(stored, self._pm_name, str(self.path)) if version < 2 else stored
        return validate(LinkList, stored, str(self.path))

    def _replay(self, graph: Graph, writing: str) -> int:
        """Gives the length of what counts. A last line with no end is from a write that was never acknowledged."""
        data = self._journal.read_bytes() if self._journal.exists() else b""
        whole = data[: data.rfind(b"\n") + 1]
        for number, text in enumerate(whole.splitlines(), 1):
            where = f"Line {number} of {self._journal}"
            if text.strip():
                if (line := validate(_Line, parse_json(text, where), where)).after != writing:
                    return 0
                graph.apply(line)
        return len(whole)

    def _append_line(self, line: bytes) -> None:
        try:
            with self._journal.open("r+b") as file:
                file.truncate(self._journal_size)
                file.seek(self._journal_size)
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise StorageError(f"{self._journal} could not be written: {error.strerror}.") from None
