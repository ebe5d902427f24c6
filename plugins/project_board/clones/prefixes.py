"""Every prefix that a team's branches have had, so that it still follows them after the setting changes."""

from pathlib import Path

from protoagent.sdk import Document, JsonFile

from ...forges.api import USUAL_PREFIX


class Prefixes(Document):
    used: list[str] = [USUAL_PREFIX]
    """The present one first."""


async def used_prefixes(folder: Path) -> list[str]:
    return (await _file(folder).read()).used


async def use_prefix(folder: Path, prefix: str) -> list[str]:
    """Make it the present one, and give them all."""
    if (used := await used_prefixes(folder))[0] == prefix:
        return used
    async with _file(folder).edit() as stored:
        stored.used = list(dict.fromkeys([prefix, *stored.used]))
    return stored.used


def _file(folder: Path) -> JsonFile[Prefixes]:
    return JsonFile(folder / "branch_prefixes.json", Prefixes)
