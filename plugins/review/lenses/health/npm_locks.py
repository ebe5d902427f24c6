"""What a JavaScript lock file shows of packages that are needed although no code imports them."""

import json
import re
from dataclasses import dataclass

_ANY_COMMAND = ""  # It is part of every script, so the package counts as run.


@dataclass(frozen=True)
class NpmLock:
    peers: set[str]
    """The packages that another one expects the project to install."""
    commands: dict[str, list[str]]
    """The names of each package's commands."""


def read_npm_lock(text: str) -> NpmLock | None:
    """None for a format that records no peers: Yarn 1's, and npm's first."""
    if text.lstrip().startswith("{"):
        packages = json.loads(text).get("packages", {})
        peers = {peer for it in packages.values() for peer in it.get("peerDependencies", {})}
        commands = {path.rpartition("node_modules/")[2]: list(it.get("bin", {})) for path, it in packages.items()}
        return NpmLock(peers, commands) if packages else None
    if not re.search(r"^(__metadata|lockfileVersion):", text, re.MULTILINE):
        return None
    commands = {}
    for entry in text.split("\n\n"):
        if found := re.match(r"""\s*["']?/?(@?[^@\s"']+)@""", entry):
            commands[found[1]] = [_ANY_COMMAND] if "hasBin: true" in entry else _keys_below("bin", entry)
    return NpmLock(set(_keys_below("peerDependencies", text)), commands)


def _keys_below(key: str, text: str) -> list[str]:
    """Both tools write their YAML in one layout, and parsing all of it would take seconds."""
    blocks = re.findall(rf"^( +){key}:\n((?:\1 +.*\n?)+)", text, re.MULTILINE)
    return [name for _, block in blocks for name in re.findall(r"""^ +["']?([^\s"':]+)""", block, re.MULTILINE)]
