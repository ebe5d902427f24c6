"""The publication's log, which has what git and the forge said."""

import asyncio
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import StorageError, redact, replace_file

from ..receipts import PUBLICATION_LOG


async def write_log(folder: Path, text: str) -> None:
    """No text removes the log of an earlier review in the same folder."""
    path = folder / PUBLICATION_LOG
    with suppress(StorageError, OSError):
        if text:
            await asyncio.to_thread(replace_file, path, f"{redact(text)}\n".encode(errors="replace"), mode=0o644)
        else:
            path.unlink()
