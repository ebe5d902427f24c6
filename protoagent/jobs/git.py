"""The one way that git is run."""

import asyncio
import os
import re
import signal
from asyncio.subprocess import PIPE
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from protoagent.basics.errors import Conflict
from protoagent.basics.redaction import redact
from protoagent.basics.text import shorten
from protoagent.instance.current import environment
from protoagent.jobs.processes import environment_without_secrets

TIMEOUT_S = 600
OLDEST_VERSION = (2, 38)  # `merge-tree --write-tree`

# A coder can write hooks, and they would run with the daemon's rights. Nobody is there to answer a prompt.
_SETTINGS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.quotePath=false", "gc.autoDetach=false")
_FALLBACK_IDENTITY = {"name": "protoagent", "email": "protoagent@localhost"}
_POINTS_AT_A_REPO = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX)")


class GitError(Conflict):
    """git failed, or could not be run."""

    code = "git_failed"


@dataclass(frozen=True)
class GitResult:
    status: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Git:
    """Runs git in `folder`. Credentials belong in `env`, never in arguments."""

    folder: Path
    env: Mapping[str, str] = field(default_factory=dict, repr=False)

    async def attempt(self, *args: str, stdin: str = "") -> GitResult:
        """Run git and report its status. It finishes even if the caller is cancelled, so it leaves no lock file."""
        running = asyncio.create_task(self._execute(args, stdin), name=f"git {args[0]}")
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            await asyncio.wait([running], timeout=10)
            running.cancel()
            raise

    async def run(self, *args: str, stdin: str = "") -> str:
        result = await self.attempt(*args, stdin=stdin)
        if result.status:
            said = shorten(" ".join((result.stderr or result.stdout).split()), 600)
            raise GitError(f"git {args[0]} failed in {self.folder}: {said}")
        return result.stdout.rstrip("\n")

    async def resolve(self, revision: str) -> str | None:
        """The object that `revision` names, or None."""
        result = await self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        return result.stdout.strip() if result.status == 0 else None

    async def is_ancestor(self, older: str, newer: str) -> bool:
        return (await self.attempt("merge-base", "--is-ancestor", older, newer)).status == 0

    async def with_identity(self) -> "Git":
        """A runner that can commit even where nobody has set user.name."""
        env = dict(self.env)
        for part, fallback in _FALLBACK_IDENTITY.items():
            if not (await self.attempt("config", f"user.{part}")).stdout.strip():
                for role in ("AUTHOR", "COMMITTER"):
                    variable = f"GIT_{role}_{part.upper()}"
                    env[variable] = environment().get(variable) or fallback
        return Git(self.folder, env)

    async def check_version(self) -> None:
        found = await self.run("version")
        if tuple(map(int, re.findall(r"\d+", found)[:2])) < OLDEST_VERSION:
            raise GitError(f"protoagent needs git {'.'.join(map(str, OLDEST_VERSION))} or newer, and found {found}.")

    async def _execute(self, args: tuple[str, ...], stdin: str) -> GitResult:
        wanted = [name for name in environment() if name.startswith(("GIT_CONFIG_", "SSH_"))]
        env = {k: v for k, v in environment_without_secrets(wanted).items() if not _POINTS_AT_A_REPO.fullmatch(k)}
        env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en", **self.env}
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            process = await asyncio.create_subprocess_exec(
                "git", "-C", self.folder, *settings, *args,
                stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env, start_new_session=True,
            )  # fmt: skip
        except OSError as error:
            raise GitError(f"git could not be started: {error.strerror}; install it and put it on PATH.") from None
        try:
            async with asyncio.timeout(TIMEOUT_S):
                stdout, stderr = await process.communicate(stdin.encode())
        except TimeoutError:
            raise GitError(f"git {args[0]} did not finish within {TIMEOUT_S} s in {self.folder}.") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)
        return GitResult(await process.wait(), os.fsdecode(stdout), redact(stderr.decode(errors="replace")))
