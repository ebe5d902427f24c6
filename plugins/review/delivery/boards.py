"""Whether a board builds the repository that is reviewed. Its coder would make the changes in any other as readily."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

from protoagent.sdk import Model, ProtoagentError, validate

from ..estate.repository import identity
from ..estate.snapshot import is_url, origin_of, without_credentials
from .config import FollowUpFiling, clone_config

if TYPE_CHECKING:
    from .channels import DeliveryChannels


class _Team(Model):
    repo: str = ""


class _Status(Model):
    teams: list[_Team]


async def board_mismatch(channels: "DeliveryChannels | None", wanted: FollowUpFiling, source: str) -> str:
    """A warning if follow-ups of `source` go to the board of another repository. Empty also when that is unknown."""
    if not (channels and wanted.enabled and wanted.board and source):
        return ""
    if not (built := await _repo_of(channels, wanted.board)):
        return ""
    theirs, ours = await _names_of(built), await _names_of(source)
    if not (theirs and ours and theirs.isdisjoint(ours)):
        return ""
    return (
        f"The board {wanted.board} builds {without_credentials(built)}, not {without_credentials(source)}, "
        "so its coder would work on the follow-ups in another repository."
    )


async def config_warnings(channels: "DeliveryChannels", config: dict[str, Any]) -> list[str]:
    """About a flow that names its own repository."""
    wanted = clone_config(config)
    source = wanted.repositories[0].url if wanted.repositories else ""
    return [mismatch] if (mismatch := await board_mismatch(channels, wanted.follow_up_filing, source)) else []


async def _repo_of(channels: "DeliveryChannels", board: str) -> str:
    """Empty if the PM does not know it, as for a remote team."""
    try:
        status = validate(_Status, await channels.call_pm("portfolio_status", {"boards": [board]}), "The PM's answer")
    except ProtoagentError:
        return ""
    return next((it.repo for it in status.teams), "")


async def _names_of(place: str) -> set[str]:
    """A checkout also goes by its origin. A folder that is not on this machine has no name."""
    if is_url(place):
        return {identity(place)}
    if not (folder := await asyncio.to_thread(_folder_at, place)):
        return set()
    origin = await origin_of(folder)
    return {str(folder), identity(origin) if is_url(origin) else str((folder / origin).resolve())}


def _folder_at(place: str) -> Path | None:
    try:
        folder = Path(place).expanduser()
        return folder.resolve() if folder.is_absolute() and folder.is_dir() else None
    except (RuntimeError, OSError, ValueError):
        return None
