"""This plugin's part of `protoagent doctor`."""

import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from protoagent.sdk import BadInput, Examination, Finding, Git, basic_environment, listed, run_command

from ..delegates.api import coder_config, why_cannot_start
from ..forges.api import check_forge, default_branch, open_repository
from .board.on_disk import read_board
from .settings import BoardSettings


async def checks(subject: Examination) -> AsyncIterator[Finding]:
    config = subject.config
    settings = config.section("project_board", BoardSettings, {})
    repo = config.path(("project_board", "repo"), settings.repo) if settings.repo else None
    folder = config.path(("project_board", "db_path"), settings.db_path) if settings.db_path else None
    yield await Finding.of("board file", _board(subject.root, folder or (repo or subject.root) / ".beads"))
    if settings.loop_enabled:
        yield (coder := _coder(settings.coder, config.section("delegates", list[dict[str, Any]], [])))
        if repo is None and coder.status == "ok":
            yield Finding("repo", "failed", "A coder needs a repository to work in; set project_board.repo.")
    if repo:
        yield (found := await Finding.of("repo", _repo(repo, settings.base_branch)))
        if found.status == "ok":
            yield await Finding.of("forge", check_forge(subject, Git(repo), settings.forge, settings.base_branch))
    if settings.local_gate_cmd.strip():
        yield await Finding.of("gate", _gate(settings.local_gate_cmd))
    else:
        yield Finding("gate", "note", "Branches are offered untested; set project_board.local_gate_cmd.")


async def _board(root: Path, folder: Path) -> str:
    board = read_board(root, folder)
    if board.problem:
        raise BadInput(f"{board.problem} Mend it, or restore it from git.")
    nearest = next(it for it in board.file.parents if it.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise BadInput(f"{nearest} is not a folder that you can write in; mend it, or set project_board.db_path.")
    return f"{board.file} (features: {len(board.features)})"


async def _repo(repo: Path, base_branch: str) -> str:
    if not repo.is_dir():
        raise BadInput(f"{repo} is not a folder; set project_board.repo to the top of a git repository.")
    git = await open_repository(repo)
    base = base_branch or await default_branch(git)
    if not (await git.resolve(f"refs/heads/{base}") or await git.resolve(f"refs/remotes/origin/{base}")):
        raise BadInput(f"{repo} has no commit on {base}; make one, or set project_board.base_branch.")
    return f"{repo}, merging into {base}"


def _coder(named: str, delegates: list[dict[str, Any]]) -> Finding:
    name, known = named or "coder", {str(it.get("name")).strip(): it for it in delegates}
    preset = coder_config(name)
    delegate = known.get(name) or (preset if "preset" in preset else None)
    if delegate is None and not named:
        return Finding("coder", "note", "Nothing will be built; add a delegate named coder, or pass --coder to `up`.")
    if delegate is None:
        return Finding("coder", "failed", f"No delegate is named {name}; add one, or name one of: {listed(known)}.")
    if str(delegate.get("type")).strip().lower() not in ("command", "acp"):
        return Finding("coder", "failed", f"{name} cannot work in a worktree; name a command or acp delegate.")
    problem = why_cannot_start(delegate)
    return Finding("coder", "failed" if problem else "ok", problem or f"{name} is installed; its login is not checked.")


async def _gate(command: str) -> str:
    parsed = await run_command(["/bin/sh", "-nc", command], cwd=Path("/"), env=basic_environment(), timeout_s=10)
    if not parsed.ok:
        raise BadInput(f"The shell cannot read it ({parsed.output.strip()}); mend project_board.local_gate_cmd.")
    if why_cannot_start({"command": "/bin/sh", "args": ["-c", command]}):
        raise BadInput(f"{command.split()[0]} is not on PATH; install it, or mend project_board.local_gate_cmd.")
    return command
