"""The `.git` of a job's checkout. The job may change it, so it is written and read as files, never by git.

Everything here blocks.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...forges.api import lfs
from .folders import is_within, read_plain, remove
from .git_settings import Setting

_COMMIT = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")
_UNFINISHED = ("rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")


@dataclass(frozen=True)
class GitFolder:
    """What a fresh one holds. It borrows every object from the clone."""

    clone: Path
    head: str
    branch: str = ""
    """With none, HEAD is detached."""
    refs: Mapping[str, str] = field(default_factory=dict)
    config: Sequence[Setting] = ()
    ignored: Sequence[str] = ()
    merging: str = ""

    def write(self, checkout: Path, index: Path) -> None:
        """Replace the checkout's `.git`. HEAD comes last, so that one which is cut short shows no commit."""
        folder = checkout / ".git"
        remove(folder)
        for name in ("objects/info", "refs/heads", "info"):
            (folder / name).mkdir(parents=True)
        # A relative path still leads there once the team has moved to its archive, but git-lfs follows only a full one.
        borrowed = [os.path.relpath(self.clone / "objects", folder / "objects")]
        borrowed += [str(self.clone / "objects")] if lfs.store_of(self.clone).exists() else []
        refs = {**self.refs, **({f"refs/heads/{self.branch}": self.head} if self.branch else {})}
        files = {
            "objects/info/alternates": borrowed,
            "config": _config_lines([*self._format(), *self.config]),
            "info/exclude": self.ignored,
            "packed-refs": [f"{commit} {ref}" for ref, commit in refs.items()],
            "shallow": read_plain(self.clone / "shallow").decode().split(),
            "MERGE_HEAD": [self.merging] if self.merging else [],
            "HEAD": [f"ref: refs/heads/{self.branch}" if self.branch else self.head],
        }
        shutil.copy2(index, folder / "index")
        for name, lines in files.items():
            if lines:
                (folder / name).write_bytes(os.fsencode("".join(f"{line}\n" for line in lines)))

    def _format(self) -> list[Setting]:
        sha256 = [("extensions.objectformat", "sha256")] if len(self.head) == 64 else []
        plain = [("core.bare", "false"), ("core.splitindex", "false"), ("gc.auto", "0")]
        return [("core.repositoryformatversion", str(len(sha256))), *sha256, *plain]


@dataclass(frozen=True)
class Left:
    """What a job left in its `.git`. Any of these commits may be missing or made up."""

    head: str = ""
    merging: str = ""
    unfinished: bool = False
    """A rebase, cherry-pick or revert stopped part of the way."""
    refs: Mapping[str, str] = field(default_factory=dict)
    """Branches and stash entries, by name."""

    @classmethod
    def read(cls, checkout: Path) -> "Left":
        folder = checkout / ".git"
        if folder.is_symlink() or not folder.is_dir():
            return cls()
        packed = (line.partition(" ") for line in _text(folder / "packed-refs").splitlines())
        refs = {ref: commit for commit, _, ref in packed if ref.startswith("refs/heads/")}
        for parent, _, names in os.walk(folder / "refs" / "heads"):
            loose = (Path(parent, name) for name in names if not name.endswith(".lock"))
            refs |= {str(path.relative_to(folder)): _text(path) for path in loose}
        stashes = (line.split(" ") for line in reversed(_text(folder / "logs/refs/stash").splitlines()))
        refs |= {f"stash@{{{number}}}": fields[1] for number, fields in enumerate(stashes) if len(fields) > 1}
        head = _text(folder / "HEAD")
        return cls(
            head=_commit(refs.get(head.removeprefix("ref: "), head)),
            merging=_commit(_text(folder / "MERGE_HEAD")),
            unfinished=any(os.path.lexists(folder / name) for name in _UNFINISHED),
            refs={ref: commit for ref, commit in refs.items() if _commit(commit)},
        )

    @property
    def commits(self) -> set[str]:
        return {self.head, self.merging, *self.refs.values()} - {""}


def take_large_files(checkout: Path, clone: Path) -> None:
    """Copy the git-lfs files of the job's own commits. Each is stored under its real digest, whatever its name."""
    store = lfs.store_of(clone)
    for file in lfs.store_of(checkout / ".git").glob("*/*/*"):
        plain = file.is_file() and not file.is_symlink() and is_within(checkout, str(file.relative_to(checkout)))
        if plain and not (store / file.name[:2] / file.name[2:4] / file.name).exists():
            store.mkdir(parents=True, exist_ok=True)
            copy = Path(shutil.copyfile(file, store / f".{os.urandom(8).hex()}"))
            with copy.open("rb") as content:
                name = hashlib.file_digest(content, "sha256").hexdigest()
            (store / name[:2] / name[2:4]).mkdir(parents=True, exist_ok=True)
            copy.replace(store / name[:2] / name[2:4] / name)


def _text(path: Path) -> str:
    return os.fsdecode(read_plain(path)).strip()


def _commit(text: str) -> str:
    return text if _COMMIT.fullmatch(text) else ""


def _config_lines(settings: Iterable[Setting]) -> list[str]:
    lines = []
    for key, value in settings:
        section, _, name = key.rpartition(".")
        section, dot, subsection = section.partition(".")
        lines += [f"[{section} {_quoted(subsection)}]" if dot else f"[{section}]", f"\t{name} = {_quoted(value)}"]
    return lines


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
