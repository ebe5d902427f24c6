"""One commit of the repository under review, read without trusting it.

A repository's config can name programs for git to run: filters, pagers, a monitor, a signature checker. So after
asking it where its objects are, git only ever runs in a bare repository of our own that borrows those objects.
"""

import asyncio
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from protoagent.sdk import BadInput, Git, GitError, Model, listed

MAX_BLOB_BYTES = 2 * 1024 * 1024

_THEIR_INDEX = "their-index"
_REPOSITORY_MODE = "160000"
_ALONE = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
_ASK_ONLY = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
_FIXED_AUTHOR = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "protoagent"), ("EMAIL", "protoagent@localhost"), ("DATE", "2000-01-01T00:00:00Z"))
}


class Pinned(Model):
    """Enough for another process to open the same commit."""

    source: str
    """A folder, or a URL."""
    commit: str
    remote: str | None = None
    branch: str | None = None
    dirty: bool = False
    """The folder has uncommitted changes to tracked files. They are not reviewed."""
    has_history: bool = True
    """False for a plain folder, whose files were given a commit of our own."""

    @property
    def name(self) -> str:
        return repository_name(self.remote or self.source)


@dataclass(frozen=True)
class Entry:
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """Not a symbolic link and not a submodule, neither of which is ever followed."""
        return self.mode.startswith("100")


class Snapshot:
    def __init__(self, folder: Path, pinned: Pinned) -> None:
        self.pinned = pinned
        self.git = _own_git(folder)
        """Runs in our bare repository, where `pinned.commit` and its history are."""
        self.folder = folder
        self._entries: dict[str, Entry] | None = None

    @classmethod
    async def open(
        cls, source: str, folder: Path, *, commit: str = "", branch: str = "", ask_dirty: bool = True
    ) -> "Snapshot":
        """Pin `source` at `commit`, or else the tip of `branch` or HEAD. `folder` is ours to fill, and is emptied."""
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if is_url(source):
            return cls(folder, await _clone(source, folder, commit, branch))
        path = Path(source).expanduser().resolve()
        if not path.is_dir():
            raise BadInput(f"{path} is not a folder, nor a URL to clone.", code="bad_repo")
        snapshot = cls(folder, await _borrow(path, folder, commit, branch))
        if ask_dirty:
            await snapshot.ask_dirty()
        return snapshot

    async def ask_dirty(self) -> None:
        """Fill in `pinned.dirty`. It reads the working tree, so a caller in a hurry does it beside other work."""
        if (index := self.folder / _THEIR_INDEX).exists():
            path = Path(self.pinned.source)
            git = Git(path, {**self.git.env, "GIT_WORK_TREE": str(path), "GIT_INDEX_FILE": str(index)})
            compared = await git.attempt(
                "diff", "--quiet", "--no-ext-diff", "--ignore-submodules", self.pinned.commit, "--"
            )
            self.pinned.dirty = compared.status == 1

    async def entries(self) -> dict[str, Entry]:
        """Every tracked path. Bytes of a name that are not UTF-8 are replaced."""
        if self._entries is None:
            self._entries = await _entries_of(self.git, self.pinned.commit)
        return self._entries

    async def read(self, blobs: Iterable[str]) -> dict[str, str]:
        """The text of each blob. One that is too large for a manifest, or is missing, is left out."""
        sizes = await self.git.run("cat-file", "--batch-check", stdin="".join(f"{it}\n" for it in set(blobs)))
        rows = [row for row in map(str.split, sizes.splitlines()) if len(row) == 3 and int(row[2]) <= MAX_BLOB_BYTES]
        output = await self.git.attempt("cat-file", "--batch", stdin="".join(f"{row[0]}\n" for row in rows))
        data, texts, place = output.stdout.encode(errors="surrogateescape"), {}, 0
        for blob, _, size in rows:
            start = data.index(b"\n", place) + 1
            texts[blob], place = data[start : start + int(size)].decode("utf-8-sig", "replace"), start + int(size) + 1
        return texts

    def shallow_commits(self) -> set[str]:
        """The commits whose parents were not fetched. Each seems to add every file, so it dates nothing."""
        path = self.folder / "repo.git" / "shallow"
        cut = set(path.read_text().split()) if path.exists() else set()
        return cut if self.pinned.has_history else {self.pinned.commit}


def is_url(source: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]*://|[\w.-]+@[\w.-]+:", source, re.IGNORECASE) is not None


def repository_name(source: str) -> str:
    """The last part of a folder's path or of a URL."""
    return PurePosixPath(source.replace(":", "/")).name.removesuffix(".git")


def without_credentials(url: str) -> str:
    return re.sub(r"^([a-z][a-z0-9+.-]*://)[^/]*@", r"\1", url, flags=re.IGNORECASE).partition("?")[0]


def readable(git_output: str) -> str:
    return git_output if git_output.isascii() else git_output.encode(errors="surrogateescape").decode(errors="replace")


async def origin_of(checkout: Path) -> str:
    """Empty if it has none."""
    asked = await Git(checkout, _ASK_ONLY).attempt("config", "--get", "remote.origin.url")
    return without_credentials(readable(asked.stdout.strip()))


def _own_git(folder: Path) -> Git:
    return Git(folder, {**_ALONE, "GIT_DIR": str(folder / "repo.git")})


async def _entries_of(git: Git, commit: str) -> dict[str, Entry]:
    listing = await git.run("ls-tree", "-r", "-z", "--full-tree", commit)
    rows = (row.partition("\t") for row in readable(listing).split("\0") if row)
    return {path: Entry(facts[:6], facts.rpartition(" ")[2]) for facts, _, path in rows}


async def _clone(url: str, folder: Path, commit: str, branch: str) -> Pinned:
    if url.lower().startswith("http") and (urlsplit(url).username or urlsplit(url).password):
        raise BadInput("The URL must not hold a token; use a git credential helper or SSH.", code="bad_repo")
    cloner = Git(folder, {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"})
    try:
        await cloner.run("clone", "--quiet", "--bare", "--template=", "--", url, "repo.git")
    except GitError as error:
        raise BadInput(error.about(f"{url} could not be cloned"), code="bad_repo") from None
    commit, branch = await _resolve(_own_git(folder), url, commit, branch)
    return Pinned(source=url, commit=commit, remote=without_credentials(url), branch=branch or None)


async def _borrow(path: Path, folder: Path, commit: str, branch: str) -> Pinned:
    theirs, ours = Git(path, _ASK_ONLY), _own_git(folder)
    asked = ("--path-format=absolute", "--git-common-dir", "--git-dir", "--show-object-format", "--is-bare-repository")
    found = await theirs.attempt("rev-parse", *asked, "--show-prefix")
    if found.status and "not a git repository" in found.stderr:
        return await _commit_plain_folder(path, ours)
    if found.status:
        raise BadInput(found.failure(f"git cannot read {path}").detail, code="bad_repo")
    common, own, object_format, bare, prefix = found.stdout.split("\n")[:5]
    if prefix:
        top = path.parents[prefix.count("/") - 1]
        raise BadInput(
            f"{path} is inside the repository {top}; review that, and start at its folder {prefix[:-1]} (root_path).",
            code="bad_repo",
        )
    at_head = not (commit or branch)
    (commit, branch), remote, _ = await asyncio.gather(
        _resolve(theirs, str(path), commit, branch),
        origin_of(path),
        ours.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}"),
    )
    (folder / "repo.git" / "objects" / "info" / "alternates").write_text(f"{common}/objects\n")
    if (Path(common) / "shallow").is_file():
        shutil.copyfile(Path(common) / "shallow", folder / "repo.git" / "shallow")
    if at_head and bare == "false" and (Path(own) / "index").is_file():
        shutil.copy2(Path(own) / "index", folder / _THEIR_INDEX)
    return Pinned(
        source=str(path),
        commit=commit,
        remote=remote or None,
        branch=branch or None,
    )


async def _resolve(git: Git, name: str, commit: str, branch: str) -> tuple[str, str]:
    resolved = await git.resolve(f"{commit or branch or 'HEAD'}^{{commit}}")
    if resolved is None:
        raise BadInput(
            f"{name} has no commit {'at ' + (commit or branch) if commit or branch else 'yet'}.", code="bad_repo"
        )
    if not (commit or branch):
        branch = readable((await git.attempt("symbolic-ref", "--quiet", "--short", "HEAD")).stdout.strip())
    return resolved, branch


async def _commit_plain_folder(path: Path, ours: Git) -> Pinned:
    await ours.run("init", "--quiet", "--bare", "--template=")
    git = Git(path, {**ours.env, **_FIXED_AUTHOR, "GIT_WORK_TREE": str(path)})
    outside = [f":(exclude,literal){ours.folder.relative_to(path)}"] if path in ours.folder.parents else []
    await git.attempt("add", "--all", "--ignore-errors", "--", ".", ":(exclude,glob)**/node_modules/**", *outside)
    commit = await git.run("commit-tree", "-m", "snapshot", await git.run("write-tree"))
    entries = await _entries_of(ours, commit)
    if entries and all(it.mode == _REPOSITORY_MODE for it in entries.values()):
        detail = f"{path} holds only git repositories: {listed(entries, 5)}. Review each by itself."
        raise BadInput(detail, code="bad_repo")
    return Pinned(source=str(path), commit=commit, has_history=False)
