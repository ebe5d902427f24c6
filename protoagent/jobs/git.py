"""The one way that git is run."""

import asyncio
import os
import re
import signal
import tempfile
from asyncio.subprocess import PIPE
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from protoagent.basics.errors import Conflict
from protoagent.basics.redaction import redact
from protoagent.basics.text import one_line, shorten
from protoagent.instance.current import environment
from protoagent.jobs.processes import environment_without_secrets

TIMEOUT_S = 600
OLDEST_VERSION = (2, 38)  # The first that has `merge-tree --write-tree`.

# A command does what it names and no more: it runs no hook, tidies no repository and enters no submodule.
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "gc.autoDetach=false",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
_FALLBACK_IDENTITY = {"name": "protoagent", "email": "protoagent@localhost"}
_POINTS_AT_A_REPO = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX)")
_HINT = re.compile(r"^hint:.*", re.MULTILINE)
_SEVERITY = re.compile(r"^(?:fatal|error|warning): ", re.MULTILINE)
_NOT_SUPPLIED = "from promisor remote"


class GitError(Conflict):
    """git failed, or could not be run."""

    code = "git_failed"
    said = ""
    """git's own words; empty if it had none, as when it could not be run."""

    def about(self, what: str) -> str:
        """The message, with `what` as its first sentence in place of the command and its folder."""
        return f"{what}. git said: {self.said}." if self.said else f"{what}. {self.detail}"


@dataclass(frozen=True)
class GitResult:
    """How a run of git ended, and what it printed."""

    status: int
    stdout: str
    stderr: str

    @property
    def said(self) -> str:
        """git's complaints on one line, without labels such as "fatal:", and with no full stop after the last."""
        complaints = (one_line(it).rstrip(".") for it in _SEVERITY.split(_HINT.sub("", self.stderr or self.stdout)))
        return shorten("; ".join(dict.fromkeys(filter(None, complaints))), 600)

    def failure(self, what: str) -> GitError:
        """An error in whole sentences. `what` is the first, such as "git fetch failed in /src/api"."""
        if _NOT_SUPPLIED in self.stderr:
            what = "The repo is a partial clone, and git could not fetch the files that it lacks from its origin"
        error = GitError(f"{what}. It said: {self.said}." if self.said else f"{what}, with status {self.status}.")
        error.said = self.said
        return error


@dataclass(frozen=True)
class Git:
    """Runs git in `folder`. Credentials belong in `env`, never in arguments."""

    folder: Path
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    config: Sequence[tuple[str, str]] = field(default=(), repr=False)
    """Settings over those of the config files. They reach git in its environment."""
    timeout_s: float | None = TIMEOUT_S
    """With None git is never stopped, not even when the daemon dies, and all that it prints counts as stderr."""

    def with_settings(self, env: Mapping[str, str] | None = None, config: Iterable[tuple[str, str]] = ()) -> "Git":
        return replace(self, env={**self.env, **(env or {})}, config=(*self.config, *config))

    async def attempt(self, *args: str, stdin: str | IO[bytes] = "", stdout: IO[bytes] | None = None) -> GitResult:
        """Run git and report its status. It finishes even if the caller is cancelled, so it leaves no lock file."""
        running = asyncio.create_task(self._execute(args, stdin, stdout), name=f"git {args[0]}")
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            await asyncio.wait([running], timeout=10)
            running.cancel()
            raise

    async def run(self, *args: str, stdin: str | IO[bytes] = "", stdout: IO[bytes] | None = None) -> str:
        """What git printed, unless that went to the file `stdout`. A failure raises `GitError`."""
        result = await self.attempt(*args, stdin=stdin, stdout=stdout)
        if result.status:
            raise result.failure(f"git {args[0]} failed in {self.folder}")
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
        return replace(self, env=env)

    async def check_version(self) -> None:
        found = await self.run("version")
        if tuple(map(int, re.findall(r"\d+", found)[:2])) < OLDEST_VERSION:
            raise GitError(f"protoagent needs git {'.'.join(map(str, OLDEST_VERSION))} or newer, and found {found}.")

    async def _execute(self, args: tuple[str, ...], stdin: str | IO[bytes], stdout: IO[bytes] | None) -> GitResult:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        stoppable = self.timeout_s is not None
        with ExitStack() as stack:
            # Once the daemon is dead, a write to its pipe would end git too.
            log = None if stoppable else stack.enter_context(tempfile.TemporaryFile())
            try:
                process = await asyncio.create_subprocess_exec(
                    "git", "-C", self.folder, *settings, *args,
                    stdin=PIPE if isinstance(stdin, str) else stdin, stdout=stdout or log or PIPE, stderr=log or PIPE,
                    env=self._environment(), start_new_session=True,
                )  # fmt: skip
            except OSError as error:
                raise GitError(f"git could not be started: {error.strerror}; install it and put it on PATH.") from None
            try:
                async with asyncio.timeout(self.timeout_s):
                    printed, said = await process.communicate(os.fsencode(stdin) if isinstance(stdin, str) else None)
            except TimeoutError:
                raise GitError(f"git {args[0]} did not finish within {self.timeout_s} s in {self.folder}.") from None
            finally:
                if process.returncode is None and stoppable:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGTERM)
            if log:
                log.seek(0)
                said = log.read()
        if (status := await process.wait()) < 0:  # It gave no answer, so this must not pass for a "no".
            raise GitError(f"git {args[0]} was killed by signal {-status} in {self.folder}.")
        return GitResult(status, os.fsdecode(printed or b""), redact(said.decode(errors="replace")))

    def _environment(self) -> dict[str, str]:
        """Nobody is there to answer a prompt."""
        wanted = [name for name in environment() if name.startswith(("GIT_CONFIG_", "SSH_"))]
        env = {k: v for k, v in environment_without_secrets(wanted).items() if not _POINTS_AT_A_REPO.fullmatch(k)}
        env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en", **self.env}
        inherited = env.get("GIT_CONFIG_COUNT", "")
        first = int(inherited) if inherited.isdecimal() else 0
        for index, (key, value) in enumerate(self.config, first):
            env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return env | {"GIT_CONFIG_COUNT": str(first + len(self.config))}
