"""The teams that `protoagent up` runs: one local member for each repo."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from protoagent.sdk import BadInput, Fleet

from ...delegates.api import coder_config, why_cannot_start
from ...forges.api import default_branch, open_repository


@dataclass(frozen=True)
class TeamOptions:
    """None keeps what the team was last run with."""

    coder: str | None = None
    gate: str | None = None
    auto_merge: bool | None = None


async def check_repo(path: Path) -> Path:
    repo = path.expanduser().resolve()
    git = await open_repository(repo)
    if not await git.resolve(f"refs/heads/{await default_branch(git)}"):
        raise BadInput(f"{repo} has no commit yet; make one first.", code="bad_repo")
    return repo


async def name_teams(fleet: Fleet, repos: Sequence[Path]) -> dict[str, Path]:
    """A repo keeps the team that it had. A new one is named after its folder, with a number if that is taken."""
    had = {repo_of(fleet, member.name): member.name for member in await fleet.members.all() if not member.spawned}
    taken = {agent.name.lower() for agent in await fleet.agents()} | {"host"}
    named = {}
    for repo in dict.fromkeys(repos):
        name = had.get(str(repo)) or _free_name(repo, taken)
        taken.add(name.lower())
        named[name] = repo
    return named


def repo_of(fleet: Fleet, name: str) -> str:
    return str(board_config(fleet, name).get("repo", ""))


def board_config(fleet: Fleet, name: str) -> dict[str, Any]:
    section = fleet.members.read_config(name).get("project_board")
    return section if isinstance(section, dict) else {}


async def set_up_team(fleet: Fleet, name: str, repo: Path, options: TeamOptions) -> None:
    """Create the member or update it. What a person has added to its config file stays."""
    board: dict[str, Any] = {"repo": str(repo), "local_gate_cmd": options.gate, "auto_merge": options.auto_merge}
    config: dict[str, Any] = {"project_board": board}
    if options.coder is not None:
        had = fleet.members.read_config(name).get("delegates") or []
        others = [it for it in had if it.get("name") != "coder"]
        earlier = next((it for it in had if it.get("name") == "coder"), None)
        config["delegates"] = [*others, coder_delegate(options.coder, earlier)] if options.coder else others
        board["coder"] = "coder" if options.coder else ""
    if name not in {member.name for member in await fleet.members.all()}:
        await fleet.add_member(name, {"plugins": {"enabled": ["project_board"]}, **config})
    elif fleet.members.write_config(name, config):
        await fleet.members.stop(name)  # It may have outlived the last PM, with its old config.


def coder_delegate(name_or_command: str, earlier: dict[str, Any] | None = None) -> dict[str, Any]:
    """The same coder keeps what a person added to its entry, and another agent keeps the permission policy."""
    delegate = coder_config(name_or_command)
    if earlier and all(earlier.get(key) == value for key, value in delegate.items()):
        delegate = earlier
    elif earlier and "permissions" in earlier and delegate["type"] == "acp":
        delegate["permissions"] = earlier["permissions"]
    if missing := why_cannot_start(delegate):
        raise BadInput(missing, code="no_coder")
    return delegate


def why_not_found(command: str, repo: Path) -> str:
    """A sentence if a shell command's program would be missing in a checkout of `repo`; otherwise empty."""
    program = next(iter(command.split()), "")
    if re.fullmatch(r"[\w.+-]+/[\w./+-]+", program):
        there = not program.startswith("..") and (repo / program).exists()
        return "" if there else f"it runs in a checkout of {repo}, which has no {program}; give its full path."
    if coder_config(command)["type"] == "command" and why_cannot_start(coder_config(command)):
        return f"{program} is not on PATH; install it, or mend the command."
    return ""


def _free_name(repo: Path, taken: Collection[str]) -> str:
    plain = unicodedata.normalize("NFKD", repo.name).encode("ascii", "ignore").decode()
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", plain).strip("-")[:56] or "team"
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate.lower() not in taken)
