"""Lending an agent its login, without the folder that also holds the user's conversations. Everything here blocks."""

import json
import os
import re
import stat
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

from protoagent.basics.redaction import mask
from protoagent.jobs.sandbox.access import Login
from protoagent.jobs.sandbox.view import real
from protoagent.storage.files import read_plain, replace_file

LARGEST_LOGIN = 1024 * 1024

_ONE_AT_A_TIME = threading.Lock()
# The user's MCP servers come with tokens, perhaps this fleet's own, and the hooks name programs that are hidden.
_NOT_FOR_JOBS = ("mcp", "mcpServers", "hooks", "statusLine")
_MCP_TABLE = re.compile(r"^\s*\[+\s*mcp_servers\b.*?(?=^\s*\[|\Z)|^\s*mcp_servers\b.*?$", re.DOTALL | re.MULTILINE)
_LONG_VALUE = re.compile(r':\s*"([^"\s]{20,})"')
_JSON_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)


class LentLogin:
    def __init__(self, login: Login, env: Mapping[str, str], home: Path, folder: Path) -> None:
        self.folder = folder
        self.settings: list[str] = []
        """The text of each settings file."""
        self.credentials: dict[str, tuple[bytes, bytes]] = {}
        """The user's file and the job's copy, as they were when they were last in step."""
        self._source = Path(env.get(login.variable) or home / login.default)
        folder.mkdir(mode=0o700)
        for name in (*(() if login.is_replaced(env) else login.credentials), *login.settings):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if not (content := read_plain(real(self._source / name))):
                continue
            if name in login.credentials:
                self._note(name, content, content)
            else:
                self.settings.append(_for_jobs(name, content.decode("utf-8-sig", errors="replace")))
                content = self.settings[-1].encode()
            (folder / name).touch(mode=0o600)
            (folder / name).write_bytes(content)

    def keep_in_step(self) -> None:
        """A refresh ends the old token, so a renewal on either side goes to the other. The user's comes first."""
        for name, (stored, lent) in self.credentials.items():
            original = real(self._source / name)
            with _ONE_AT_A_TIME, suppress(ValueError, RecursionError), _opened_below(self.folder, name) as file:
                theirs, ours = read_plain(original), file.read(LARGEST_LOGIN)
                if theirs != stored and isinstance(json.loads(theirs), dict):
                    file.seek(0)
                    file.write(theirs)
                    file.truncate()
                    self._note(name, theirs, theirs)
                elif ours != lent:
                    if (renewed := _renewed(old := json.loads(stored), json.loads(ours))) != old:
                        replace_file(original, stored := json.dumps(renewed, indent=2).encode())
                    self._note(name, stored, ours)

    def _note(self, name: str, stored: bytes, lent: bytes) -> None:
        self.credentials[name] = stored, lent
        for value in _LONG_VALUE.findall(lent.decode(errors="replace")):
            mask(value)


def _opened_below(folder: Path, name: str) -> BinaryIO:
    """The job can write `folder`, so a link or a pipe that it put there must not be followed or waited for."""
    *parents, last = Path(name).parts
    with ExitStack() as stack:
        try:
            below = None
            for part in (str(folder), *parents):
                below = os.open(part, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=below)
                stack.callback(os.close, below)
            opened = os.open(last, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=below)
        except OSError as error:
            raise ValueError(name) from error
    if not stat.S_ISREG(os.fstat(opened).st_mode):
        os.close(opened)
        raise ValueError(name)
    return os.fdopen(opened, "r+b")


def _for_jobs(name: str, text: str) -> str:
    if name.endswith(".toml"):
        return _MCP_TABLE.sub("", text)
    if not name.endswith((".json", ".jsonc")):
        return text
    with suppress(ValueError, AttributeError):
        settings = json.loads(_JSON_COMMENT.sub(lambda it: it[1] or "", text))
        return json.dumps({key: value for key, value in settings.items() if key not in _NOT_FOR_JOBS})
    return "{}"


def _renewed(old: Any, new: Any) -> Any:
    """`old` with the values that `new` has for its fields. A job can neither add a field nor log the user out."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _renewed(value, new[key]) if key in new else value for key, value in old.items()}
    if old and (not new or isinstance(new, dict) or isinstance(old, dict)):
        raise ValueError("not a renewal")
    return new if old else old
