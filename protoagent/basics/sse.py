"""Writing and reading server-sent events."""

KEEP_ALIVE = b": keep-alive\n\n"


def event_frame(data: bytes, **fields: object) -> bytes:
    """One event. `data` is one line, and `fields` are its `id`, `event` or `retry`."""
    return b"".join(f"{name}: {value}\n".encode() for name, value in fields.items()) + b"data: " + data + b"\n\n"


class EventReader:
    """Takes a stream in pieces of any size. httpx's own line reader would also split at a U+2028 in a string."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def data_in(self, piece: bytes) -> list[bytes]:
        """The data lines that `piece` completes."""
        self._pending += piece
        if b"\n" not in piece:
            return []
        *lines, self._pending = self._pending.split(b"\n")
        return [data for line in lines if line.startswith(b"data:") and (data := bytes(line[5:].strip()))]
