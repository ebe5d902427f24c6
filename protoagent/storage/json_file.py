"""A versioned JSON document on disk."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from protoagent.basics.errors import BadInput, StorageError
from protoagent.basics.models import Model, validate
from protoagent.basics.parsing import parse_json
from protoagent.storage.files import Stamp, file_stamp, replace_file


class Document(Model):
    """The top level of a state file. Every field has a default, which is the state before the file exists."""

    version: int = 1

    @classmethod
    def upgrade(cls, stored: Any) -> Any:
        """Turn the parsed JSON of an older format into today's."""
        return stored


D = TypeVar("D", bound=Document)


class JsonFile(Generic[D]):
    """Keeps the document in memory, and reads it again if someone else changes the file.

    A file that cannot be understood is never overwritten: `read` and `edit` fail and name it.
    """

    def __init__(self, path: Path, shape: type[D]) -> None:
        self.path = path
        self._shape = shape
        self._document: D | None = None
        self._stamp: Stamp | None = None
        self._lock = asyncio.Lock()
        self._saving: asyncio.Task[None] | None = None

    async def read(self) -> D:
        """The document as it is on disk. It is shared: change it only inside `edit`."""
        while True:
            async with self._lock:
                if (saving := self._saving) is None:
                    return await self._current()
            await asyncio.wait([saving])

    @asynccontextmanager
    async def edit(self) -> AsyncIterator[D]:
        """Change the document; it is on disk when the block ends. Raise before the first change, or not at all.

        Edits that arrive together share one write, and fail together if it fails.
        """
        async with self._lock:
            yield await self._current()
            saving = self._saving = self._saving or asyncio.create_task(self._save(), name=f"save {self.path.name}")
        await asyncio.shield(saving)

    async def _current(self) -> D:
        if self._document is None or (self._saving is None and file_stamp(self.path) != self._stamp):
            self._document = None
            self._stamp, self._document = await asyncio.to_thread(self._load)
        return self._document

    async def _save(self) -> None:
        async with self._lock:
            document, self._document, self._saving = self._document, None, None
            assert document is not None
            self._stamp = await asyncio.to_thread(self._write, document)
            self._document = document

    def _write(self, document: D) -> Stamp:
        return replace_file(self.path, document.model_dump_json(indent=1).encode() + b"\n")

    def _load(self) -> tuple[Stamp | None, D]:
        stamp = file_stamp(self.path)
        if stamp is None:
            return None, self._shape()
        try:
            stored = self._shape.upgrade(parse_json(self.path.read_bytes(), str(self.path)))
            version = stored.get("version") if isinstance(stored, dict) else None
            if not isinstance(version, int):
                raise BadInput(f"{self.path} has no version, so it is not a protoagent state file.")
            if version > self._shape.model_fields["version"].default:
                raise BadInput(f"{self.path} has format version {version}, which needs a newer protoagent.")
            return stamp, validate(self._shape, stored, str(self.path))
        except OSError as error:
            raise StorageError(f"{self.path} cannot be read: {error.strerror}.", code="unreadable_state") from None
        except BadInput as error:
            detail = f"{error.detail} It was left as it is; mend it or move it away."
            raise StorageError(detail, code="unreadable_state") from None
