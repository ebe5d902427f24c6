"""The daemons on this machine that a job must not command. Everything here blocks."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from protoagent.instance.lock import is_held, runs_open
from protoagent.instance.paths import address_file, box_root


@dataclass(frozen=True)
class Daemons:
    root: Path
    has_token: bool

    @property
    def pm_root(self) -> Path | None:
        """The root of the PM whose local team this instance is."""
        pm_root = self.root.parent.parent
        return pm_root if self.root.parent.name == "members" and (pm_root / "members.json").exists() else None

    @property
    def roots(self) -> list[Path]:
        return [box_root(), self.root, *filter(None, [self.pm_root])]

    def open_one(self) -> str:
        """Words for a daemon that takes requests with no token; empty if none is known."""
        if pm_root := self.pm_root:
            if runs_open(pm_root):
                return "this team's PM"
        elif not self.has_token:
            return "this daemon"
        others = (it.parent for it in box_root().glob("*/daemon.json"))
        return next((f"the daemon of {it}" for it in others if runs_open(it) and is_held(it)), "")

    def ports(self) -> set[int]:
        files = {*map(address_file, self.roots), *box_root().glob("*/daemon.json")}
        return {port for it in files if (port := urlsplit(_field(it, "url")).port)}

    def control_port(self) -> int | None:
        """Where the team host takes its PM's orders."""
        port = _field((self.pm_root or self.root) / "team-host" / "host.json", "port")
        return int(port) if port else None


def _field(file: Path, name: str) -> str:
    with suppress(OSError, ValueError, KeyError):
        return str(json.loads(file.read_bytes())[name])
    return ""
