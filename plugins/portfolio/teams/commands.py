"""Noticing, before any feature is built, that a team's coder, set-up or gate names a program that is not there."""

import re
from pathlib import Path
from typing import Any

from protoagent.sdk import Config

from ...delegates.api import coder_config, why_cannot_start
from ...forges.api import Source
from .config import checkout_of, coder_in


class CommandChecks:
    """Asking the shell for a program takes a process, so each command is asked about once."""

    def __init__(self) -> None:
        self._on_path: dict[str, bool] = {}

    def missing(self, config: Config, workspace: Path) -> dict[str, str]:
        """For each of a team's commands that will not start, the reason."""
        board, coder = config.section("project_board", dict[str, Any], {}), coder_in(config)
        checkout = checkout_of(Source.of(str(board.get("repo") or ""), workspace))
        args = coder.get("args") or []
        in_shell = coder.get("command") == "/bin/sh" and len(args) == 2 and args[0] == "-c" and not coder.get("env")
        setup = str(board.get("setup_cmd") or "")
        later = None if setup else checkout  # The set-up command may make the programs that the others run.
        reasons = {
            "coder": self._why_not_found(str(args[1]) if in_shell else "", later),
            "setup": self._why_not_found(setup, checkout),
            "gate": self._why_not_found(str(board.get("local_gate_cmd") or ""), later),
        }
        return {what: reason for what, reason in reasons.items() if reason}

    def _why_not_found(self, command: str, checkout: Path | None) -> str:
        program = next(iter(command.split()), "")
        if not program:
            return ""
        if re.fullmatch(r"[\w.+-]+/[\w./+-]+", program):
            there = checkout is None or (not program.startswith("..") and (checkout / program).exists())
            return "" if there else f"it runs in a checkout of the repo, which has no {program}; give its full path."
        if program not in self._on_path:
            delegate = coder_config(command)
            self._on_path[program] = delegate["type"] != "command" or not why_cannot_start(delegate)
        return "" if self._on_path[program] else f"{program} is not on PATH; install it, or mend the command."
