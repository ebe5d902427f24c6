"""Lending an agent its login, without the folder that also holds the user's conversations. Everything here blocks."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from protoagent.basics.redaction import mask
from protoagent.jobs.sandbox.access import Login
from protoagent.jobs.sandbox.view import real
from protoagent.storage.files import read_plain, replace_file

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
        self._source = Path(env.get(login.variable) or home / login.default)
        self._credentials: dict[str, bytes] = {}
        folder.mkdir(mode=0o700)
        for name in (*login.credentials, *login.settings):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if not (content := read_plain(real(self._source / name))):
                continue
            if name in login.credentials:
                self._credentials[name] = content
                for value in _LONG_VALUE.findall(content.decode(errors="replace")):
                    mask(value)
            else:
                self.settings.append(_for_jobs(name, content.decode("utf-8-sig", errors="replace")))
                content = self.settings[-1].encode()
            (folder / name).touch(mode=0o600)
            (folder / name).write_bytes(content)

    def take_back(self) -> None:
        """Store renewed credentials, if they have the fields of the old ones and the user has not logged in since."""
        for name, lent in self._credentials.items():
            copy, original = self.folder / name, real(self._source / name)
            now = read_plain(copy) if real(copy) == copy else b""
            with suppress(ValueError, RecursionError):
                if now != lent and read_plain(original) == lent and _renews(json.loads(now), json.loads(lent)):
                    replace_file(original, now)


def _for_jobs(name: str, text: str) -> str:
    if name.endswith(".toml"):
        return _MCP_TABLE.sub("", text)
    if not name.endswith((".json", ".jsonc")):
        return text
    with suppress(ValueError, AttributeError):
        settings = json.loads(_JSON_COMMENT.sub(lambda it: it[1] or "", text))
        return json.dumps({key: value for key, value in settings.items() if key not in _NOT_FOR_JOBS})
    return "{}"


def _renews(new: Any, old: Any) -> bool:
    if isinstance(old, dict):
        return isinstance(new, dict) and new.keys() == old.keys() and all(_renews(new[it], old[it]) for it in old)
    return not isinstance(new, dict) and (bool(new) or not old)
