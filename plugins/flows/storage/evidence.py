"""The files that an execution leaves under `evidence/` in its folder."""

import mimetypes
import os
import stat
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from protoagent.sdk import NotFound, shorten

# A report holds other people's text, so it gets an origin of its own and cannot reach the daemon or the network.
_POLICY = "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_TEXT = {".md": "text/markdown", ".log": "text/plain"}


def evidence_files(folder: Path) -> dict[str, int]:
    """Each file's size, by its path. Symbolic links are passed over."""
    top = folder / "evidence"
    if top.is_symlink():
        return {}
    sizes = {}
    for path in sorted(Path(parent, name) for parent, _, names in os.walk(top) for name in names):
        with suppress(FileNotFoundError):  # Its run may be pruned just now.
            if stat.S_ISREG((found := path.lstat()).st_mode):
                sizes[path.relative_to(top).as_posix()] = found.st_size
    return sizes


def serve_evidence(folder: Path, path: str) -> web.FileResponse:
    if path not in evidence_files(folder):
        raise NotFound(f"This execution has no evidence file {shorten(path, 200)}.", code="unknown_evidence")
    kind = _TEXT.get(Path(path).suffix) or mimetypes.guess_type(path)[0] or "application/octet-stream"
    headers = {
        "Content-Type": f"{kind}; charset=utf-8" if kind.startswith("text/") else kind,
        "Content-Security-Policy": f"{_POLICY}; img-src data:",
        "X-Content-Type-Options": "nosniff",
    }
    return web.FileResponse(folder / "evidence" / path, headers=headers)
