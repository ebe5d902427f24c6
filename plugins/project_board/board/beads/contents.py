"""The whole of issues.jsonl in memory. Lines that we do not edit are kept byte for byte, and in order."""

import codecs
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from .rows import Row, instant, parse_line


@dataclass(frozen=True)
class Contents:
    lines: list[bytes] = field(default_factory=lambda: [b""])
    """The file split at each newline, so the last is empty when the file ends in one."""
    rows: Mapping[str, Row] = field(default_factory=dict)
    positions: Mapping[str, int] = field(default_factory=dict)
    keys: Mapping[str, str] = field(default_factory=dict)
    """Dispatch key digest to feature id."""
    byte_order_mark: bytes = b""
    repeated: tuple[str, ...] = ()
    """Ids that are on more than one line, as after a union merge. The newest line counts."""

    @classmethod
    def parse(cls, data: bytes, name: str, earlier: "Contents | None" = None) -> "Contents":
        """Only lines that `earlier` does not have are parsed. A bad line raises, with its number."""
        mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        # Line by line: one `split` of a large board would keep the event loop's thread waiting until it was done.
        lines = [line.removesuffix(b"\n") for line in io.BytesIO(data)] + [b""] * (data[-1:] in (b"\n", b""))
        lines[0] = lines[0].removeprefix(mark)
        known = {row.line: row for row in earlier.rows.values()} if earlier else {}
        rows: dict[str, Row] = {}
        positions, repeated = {}, []
        for position, line in enumerate(lines):
            row = known.get(line) or parse_line(line, f"Line {position + 1} of {name}")
            if row is None:
                continue
            lines[position] = row.line
            if twin := rows.get(row.id):
                repeated.append(row.id)
                if instant(twin.updated_at) > instant(row.updated_at):
                    continue
            rows[row.id], positions[row.id] = row, position
        return cls(lines, rows, positions, keys_of(rows.values()), mark, tuple(repeated))

    @property
    def line_ending(self) -> bytes:
        """What precedes the newline: a carriage return in a file saved on Windows."""
        return b"\r" if self.lines[0].endswith(b"\r") else b""

    def with_rows(self, changed: Iterable[Row]) -> "Contents":
        """Each row replaces its own line, or is added at the end."""
        changed = list(changed)
        if not changed:
            return self
        lines, rows, positions = list(self.lines), dict(self.rows), dict(self.positions)
        for row in changed:
            if row.id not in positions:
                if lines[-1]:
                    lines.append(b"")
                positions[row.id] = len(lines) - 1
                lines.append(b"")
            lines[positions[row.id]], rows[row.id] = row.line, row
        return replace(self, lines=lines, rows=rows, positions=positions, keys={**self.keys, **keys_of(changed)})

    def to_bytes(self) -> bytes:
        return self.byte_order_mark + b"\n".join(self.lines)


def keys_of(rows: Iterable[Row]) -> dict[str, str]:
    return {key: row.id for row in rows for key in row.keys}
