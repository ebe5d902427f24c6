"""The coding agents that work by name, and turning what a person typed into a delegate."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from protoagent.sdk import Login, environment, listed


@dataclass(frozen=True)
class Stance:
    """How an agent is started, so that it asks for no more and no less than it should."""

    mode: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    session_meta: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Preset:
    argv: tuple[str, ...]
    package: str
    login_variables: tuple[str, ...]
    auth_methods: Mapping[str, str] = field(default_factory=dict)
    """For a variable that is set, the ACP method that logs in with it."""
    logins: tuple[Login, ...] = ()
    file_variables: tuple[str, ...] = ()
    """Those of `login_variables` that name something which it has to read."""
    temporary_variables: tuple[str, ...] = ()
    under_landlock: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    env_file: tuple[str, str] | None = None
    """The variable that names its home, and a file there from which it should have `login_variables`."""
    reports_dollars: bool = True
    strict: Stance = Stance()
    """It asks before each change, whatever its user's or the repository's settings allow."""
    within_folder: Stance = Stance()
    """It asks at least before it reaches outside its folder."""
    within_sandbox: Stance | None = None
    """In place of `within_folder` inside our sandbox, where a sandbox of its own may not start."""
    retry_noise: str = ""
    """A pattern for what it prints as it starts to wait for its provider, in silence and perhaps for hours."""
    login_noise: str = ""
    """One for what it prints as it waits for a person to log in, instead of answering with an error."""


_CLAUDE_TOOLS = ["Bash", "Edit", "Write", "NotebookEdit", "WebFetch", "Monitor", "PowerShell"]
_CODEX_KEYS = ("CODEX_API_KEY", "OPENAI_API_KEY")


PRESETS = {
    "claude": Preset(
        ("claude-agent-acp",),
        "@agentclientprotocol/claude-agent-acp",
        (
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_AUTH_TOKEN",
            "ANTHROPIC_BASE_URL",
            "CLAUDE_CODE_OAUTH_TOKEN",
            "CLAUDE_CONFIG_DIR",
        ),
        logins=(Login("CLAUDE_CONFIG_DIR", ".claude", [".credentials.json"], ["settings.json", "CLAUDE.md"]),),
        temporary_variables=("CLAUDE_CODE_TMPDIR",),
        strict=Stance(
            "default", session_meta={"claudeCode": {"options": {"settings": {"permissions": {"ask": _CLAUDE_TOOLS}}}}}
        ),
        within_folder=Stance("default"),
    ),
    "codex": Preset(
        ("codex-acp",),
        "@agentclientprotocol/codex-acp",
        ("CODEX_API_KEY", "CODEX_HOME"),
        dict.fromkeys(_CODEX_KEYS, "api-key"),
        logins=(Login("CODEX_HOME", ".codex", ["auth.json"], ["config.toml", "AGENTS.md"], replaced_by=_CODEX_KEYS),),
        reports_dollars=False,
        strict=Stance("read-only"),
        within_folder=Stance("workspace-write"),
        within_sandbox=Stance("agent-full-access"),
    ),
    "gemini": Preset(
        ("gemini", "--acp"),
        "@google/gemini-cli",
        (
            "GEMINI_API_KEY",
            "GEMINI_CLI_HOME",
            "GEMINI_MODEL",
            "GOOGLE_API_KEY",
            "GOOGLE_APPLICATION_CREDENTIALS",
            "GOOGLE_CLOUD_LOCATION",
            "GOOGLE_CLOUD_PROJECT",
            "GOOGLE_GEMINI_BASE_URL",
            "GOOGLE_GENAI_USE_VERTEXAI",
            "GOOGLE_VERTEX_BASE_URL",
        ),
        {"GOOGLE_GENAI_USE_VERTEXAI": "vertex-ai", "GEMINI_API_KEY": "gemini-api-key"},
        logins=(
            Login(
                "GEMINI_CLI_HOME",
                "",
                [".gemini/oauth_creds.json"],
                [".gemini/settings.json", ".gemini/google_accounts.json", ".gemini/GEMINI.md"],
            ),
        ),
        file_variables=("GOOGLE_APPLICATION_CREDENTIALS",),
        under_landlock={"GEMINI_PTY_INFO": "child_process"},
        # It reads this file only in a trusted folder, whose hooks it would then run too.
        env_file=("GEMINI_CLI_HOME", ".gemini/.env"),
        env={"NO_BROWSER": "true"},
        retry_noise=r"Attempt \d+ failed",
        login_noise="Please visit the following URL to authorize",
        reports_dollars=False,
        strict=Stance("default", ("--admin-policy", str(Path(__file__).with_name("gemini-asks.toml")))),
        within_folder=Stance("default"),
    ),
    "opencode": Preset(
        ("opencode", "acp"),
        "opencode-ai",
        ("OPENCODE_API_KEY", "OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT", "OPENCODE_CONFIG_DIR"),
        logins=(
            Login("XDG_DATA_HOME", ".local/share", ["opencode/auth.json"]),
            Login("XDG_CONFIG_HOME", ".config", (), ["opencode/opencode.json", "opencode/opencode.jsonc"]),
        ),
        file_variables=("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
        env={"OPENCODE_PRINT_LOGS": "1", "OPENCODE_LOG_LEVEL": "ERROR"},
        strict=Stance(env={"OPENCODE_PERMISSION": json.dumps(dict.fromkeys(("edit", "bash", "webfetch"), "ask"))}),
        retry_noise='message="stream error"',
    ),
}


def coder_config(name_or_command: str, name: str = "coder") -> dict[str, Any]:
    """An entry for `delegates`: a preset for its name, and a shell command for anything else."""
    if (preset := name_or_command.strip().lower()) in PRESETS:
        return {"name": name, "type": "acp", "preset": preset}
    return {"name": name, "type": "command", "command": "/bin/sh", "args": ["-c", name_or_command]}


def why_cannot_start(delegate: Mapping[str, Any]) -> str:
    """A sentence with the mend if this entry of `delegates` names a missing program; otherwise empty.

    Nothing is run, so a missing login is not noticed. Nor is a relative path, which is found in the workspace.
    """
    preset = PRESETS.get(str(delegate.get("preset") or "").strip().lower())
    program = str(delegate.get("command") or (preset.argv[0] if preset else ""))
    path = (delegate.get("env") or {}).get("PATH")
    args = delegate.get("args") or []
    if program == "/bin/sh" and len(args) == 2 and args[0] == "-c" and path is None:
        program = next(iter(str(args[1]).split()), "")
        missing = bool(re.fullmatch(r"/[\w./+-]+|[\w.+-]+", program)) and not _shell_knows(program)
    else:
        missing = bool(program) and (program.startswith("/") or "/" not in program)
        missing = missing and not shutil.which(program, path=_own_path() if path is None else path)
    if not missing:
        return ""
    if preset:
        return f"The coder {program} is not on PATH; install it with `npm install -g {preset.package}`."
    return f"The coder {program} is not on PATH; install it, give its full path, or name one of: {listed(PRESETS)}."


def installed_presets() -> list[str]:
    return [name for name, preset in PRESETS.items() if shutil.which(preset.argv[0], path=_own_path())]


def _own_path() -> str:
    return environment().get("PATH", os.defpath)


def _shell_knows(word: str) -> bool:
    """Keywords and built-ins count too."""
    argv = ["/bin/sh", "-c", 'command -v "$0"', word]
    return not subprocess.run(argv, env={"PATH": _own_path()}, capture_output=True, check=False).returncode
