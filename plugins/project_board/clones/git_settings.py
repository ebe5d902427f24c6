"""The user's git settings that a team's clone takes over: who commits, signing, logins, line endings and filters."""

import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import Git, Stamp, environment, file_stamp

Setting = tuple[str, str]

_FOR_JOBS = re.compile(r"user\.(name|email)|core\.(autocrlf|eol|safecrlf)|filter\..*")
_FOR_THE_CLONE = re.compile(
    r"(user|author|committer|gpg|credential|http|url|ssh|filter)\..*|commit\.gpgsign|lfs\.(?!storage$).*"
    r"|core\.(autocrlf|eol|safecrlf|sshcommand|excludesfile)"
)
_FILTER_COMMAND = re.compile(r"filter\.(?!lfs\.)(?P<name>.+)\.(clean|smudge|process)")
_IDENTITY = (("user.name", "protoagent"), ("user.email", "protoagent@localhost"))
_LFS = (("filter.lfs.process", "git-lfs filter-process"), ("filter.lfs.required", "true"))


@dataclass(frozen=True)
class GitSettings:
    values: Sequence[Setting]
    partial: bool
    """The user's repository is a partial clone, so files that it lacks come from its origin."""
    files: dict[Path, Stamp | None]
    """Where they were read from."""
    hooks_path: str = ""

    @classmethod
    async def read(cls, git: Git) -> "GitSettings":
        """The settings that are in force where `git` runs."""
        fields = (await git.run("config", "--list", "--null", "--show-scope", "--show-origin")).split("\0")
        home = Path(environment().get("HOME") or "/")
        values, partial, files = [*_IDENTITY], False, {home / ".gitconfig", home / ".config/git/config"}
        hooks_path = ""
        for scope, origin, entry in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            key, has_value, value = entry.partition("\n")
            if origin.startswith("file:"):
                files.add(git.folder / origin.removeprefix("file:"))
            hooks_path = value if key == "core.hookspath" and origin != "command line:" else hooks_path
            partial |= key in ("remote.origin.promisor", "extensions.partialclone")
            # The clone reads the user's global file too, and a header that it met twice would be sent twice.
            repeated = key.endswith(".extraheader") and scope not in ("local", "worktree")
            if _FOR_THE_CLONE.fullmatch(key) and not repeated:
                values.append((key, value if has_value else "true"))
        return cls(
            [*values, *(_LFS if has_git_lfs() else ())], partial, {it: file_stamp(it) for it in files}, hooks_path
        )

    @property
    def outdated(self) -> bool:
        return any(file_stamp(path) != stamp for path, stamp in self.files.items())

    @property
    def signs(self) -> bool:
        return dict(self.values).get("commit.gpgsign", "").lower() in ("true", "yes", "on", "1")

    @property
    def filters(self) -> set[str]:
        """The names of the filters that are defined, other than git-lfs."""
        return {found["name"] for key, value in self.values if value and (found := _FILTER_COMMAND.fullmatch(key))}

    def for_clone(self, folder: Path) -> list[Setting]:
        """A filter runs in `folder` and not in a job's checkout, where it would find programs that a coder wrote."""
        moved = [
            (key, f"cd {shlex.quote(str(folder))} && {value}" if value and _FILTER_COMMAND.fullmatch(key) else value)
            for key, value in self.values
        ]
        promised = [("remote.origin.promisor", "true"), ("remote.origin.partialclonefilter", "blob:none")]
        return [*moved, *(promised if self.partial else ())]

    def for_jobs(self) -> list[Setting]:
        """A job has no keys, so it signs nothing. Its commits are signed when they are taken."""
        unsigned = [("commit.gpgsign", "false"), ("tag.gpgsign", "false")]
        return [*((key, value) for key, value in self.values if _FOR_JOBS.fullmatch(key)), *unsigned]


def has_git_lfs() -> bool:
    return shutil.which("git-lfs", path=environment().get("PATH")) is not None
