"""This plugin's part of `protoagent doctor`."""

import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from protoagent.sdk import BadInput, Examination, Finding, basic_environment, listed, run_command

from ..delegates.api import DelegateSettings, coder_config, read_settings, try_login, why_cannot_start
from .board.on_disk import read_board
from .clones.diagnosis import examine_repository
from .loop.crew import dollar_budget, why_unmeasured
from .settings import BoardSettings
from .team import board_folder, source_of

NO_CODER = "It builds only campaigns' scripts; give it a coder (`protoagent up --coder`, or a delegate named coder)."


async def checks(subject: Examination) -> AsyncIterator[Finding]:
    config = subject.config
    settings = config.section("project_board", BoardSettings, {})
    source, folder = source_of(config, settings), board_folder(subject.root, config, settings)
    yield await Finding.of("board file", _board(subject.root, folder))
    if settings.loop_enabled:
        yield (coder := await _coder(subject, "coder", settings.coder))
        if settings.fallback_coder:
            yield await _coder(subject, "fallback coder", settings.fallback_coder)
        if problem := _why_budget_cannot_trip(subject, settings):
            yield Finding("budget", "failed", problem)
        has_coder = coder.status != "failed" and coder.detail != NO_CODER
        if source is None and has_coder:
            yield Finding("repo", "failed", "A coder needs a repository to work in; set project_board.repo.")
        if source and (has_coder or settings.local_gate_cmd.strip()):
            yield await subject.sandbox_finding()
    if source:
        async for finding in examine_repository(subject, source, settings, folder):
            yield finding
    if settings.setup_cmd.strip():
        yield await Finding.of("set-up", _command(settings.setup_cmd, "setup_cmd"))
    if settings.local_gate_cmd.strip():
        yield await Finding.of("gate", _command(settings.local_gate_cmd, "local_gate_cmd"))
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


def _entries(subject: Examination) -> dict[str, dict[str, Any]]:
    return {str(it.get("name")).strip(): it for it in subject.config.section("delegates", list[dict[str, Any]], [])}


def _entry(subject: Examination, name: str) -> dict[str, Any] | None:
    preset = coder_config(name, name)
    return _entries(subject).get(name) or (preset if "preset" in preset else None)


def _why_budget_cannot_trip(subject: Examination, settings: BoardSettings) -> str:
    def named(*names: str) -> list[DelegateSettings]:
        return [read_settings(entry) for it in names if (entry := _entry(subject, it))]

    try:
        regulars, fallbacks = named(settings.coder or "coder", settings.reviewer), named(settings.fallback_coder)
    except BadInput:
        return ""  # The check of the delegates names what is wrong.
    key = dollar_budget(settings.budget, None)
    return next(filter(None, (why_unmeasured(key, it, regulars) for it in (*regulars, *fallbacks))), "")


async def _coder(subject: Examination, check: str, named: str) -> Finding:
    name, known = named or "coder", _entries(subject)
    delegate = _entry(subject, name)
    if delegate is None and not named:
        return Finding(check, "note", NO_CODER)
    if delegate is None:
        return Finding(check, "failed", f"No delegate is named {name}; add one, or name one of: {listed(known)}.")
    if (kind := str(delegate.get("type")).strip().lower()) not in ("command", "acp"):
        return Finding(check, "failed", f"{name} cannot work in a workspace; name a command or acp delegate.")
    if problem := why_cannot_start(delegate):
        return Finding(check, "failed", problem)
    return await try_login(subject, check, delegate) if kind == "acp" else Finding(check, "ok", f"{name} is installed.")


async def _command(command: str, key: str) -> str:
    parsed = await run_command(["/bin/sh", "-nc", command], cwd=Path("/"), env=basic_environment(), timeout_s=10)
    if not parsed.ok:
        raise BadInput(f"The shell cannot read it ({parsed.output.strip()}); mend project_board.{key}.")
    if why_cannot_start({"command": "/bin/sh", "args": ["-c", command]}):
        raise BadInput(f"{command.split()[0]} is not on PATH; install it, or mend project_board.{key}.")
    return command
