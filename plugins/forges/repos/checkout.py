"""The user's own repository. It is read, and its branches are moved; nothing else in it is ever changed."""

import asyncio
import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from protoagent.sdk import FileWatch, Git, GitError, Stamp, counted, file_stamp, shorten

from ..offers import USUAL_PREFIX, Diverged, InTheWay, NotYet
from . import lfs
from .history import History
from .repository import OnDisk
from .transfer import give_commits, take_from_checkout

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_MADE_A_COMMIT = re.compile(r"commit|cherry-pick|revert|am:")
_REBASED_ONTO = re.compile(r"(?:rebase|pull).*\(finish\): \S+ onto (\w+)")
_SEEN_BASE = "refs/checkout/base"


@dataclass(frozen=True)
class _Branch:
    tip: str
    upstream: str
    behind: str
    """How many commits of its upstream it lacked at the user's last fetch; empty for none."""


class Checkout:
    """`history` is where work is done: a team's clone, or for a plugin the repository itself."""

    def __init__(
        self, repo: OnDisk, history: History, base_branch: str, prefixes: Sequence[str] = (USUAL_PREFIX,)
    ) -> None:
        self.git = repo.git
        self.git_folder = repo.git_folder
        self._history = history
        self._separate = history.git.folder != repo.git.folder
        self._base = base_branch
        self._ref_files = [repo.git_folder / name for name in (f"refs/heads/{base_branch}", "packed-refs")]
        self._prefixes = prefixes
        self._ref_patterns = [f"refs/heads/{it}*" for it in prefixes]
        self._ref_globs = [repo.git_folder / it for it in (*self._ref_patterns, "reftable/*")]
        self._watch = FileWatch([*self._ref_files, *(it.parent for it in self._ref_globs)])
        self._announced: object = None
        self._listing: tuple[object, dict[str, _Branch]] = (None, {})
        self._listing_lock = asyncio.Lock()
        self._tags_taken: object = None
        self._common = ""
        """The newest commit of the base that both repositories are known to have."""
        self._taking = asyncio.Lock()

    def close(self) -> None:
        self._watch.close()

    async def wait_for_change(self) -> None:
        """Return when the base or a feature's branch may have moved since the last return."""
        while (stamps := self._stamps()) == self._announced:
            await self._watch.wait()
        self._announced = stamps

    async def feature_branches(self) -> set[str]:
        return set(await self._branches()) - {self._base}

    async def lag_warning(self) -> str:
        base = (await self._branches()).get(self._base)
        if base is None or not base.behind:
            return ""
        return (
            f"{self._base} is {counted(int(base.behind), 'commit')} behind {base.upstream} in "
            f"{self.git.folder}, and features are built on it; pull, or set the forge to git to build on the remote."
        )

    async def base_in_place(self) -> str:
        """The base's commit, which is not brought into `history`; empty if there is no such branch."""
        base = (await self._branches()).get(self._base)
        return base.tip if base else ""

    async def tip(self, branch: str) -> str | None:
        """The branch's commit, made present in `history`."""
        if branch == self._base or any(branch.startswith(it) and "/" not in branch[len(it) :] for it in self._prefixes):
            found = (await self._branches()).get(branch)
            commit = found.tip if found else None
        else:
            commit = await self.git.resolve(f"refs/heads/{branch}")
        if commit:
            await self.take(commit, is_base=branch == self._base)
        return commit

    async def work_on(self, branch: str) -> str | None:
        """The branch's tip, unless it was only just made from the base: that one must not count as merged."""
        tip = await self.tip(branch)
        if tip is None or not await self._history.contains(await self.tip(self._base) or "", tip):
            return tip
        last_move = await self.git.attempt("log", "--walk-reflogs", "-1", "--format=%gs", f"refs/heads/{branch}", "--")
        if rebased := _REBASED_ONTO.match(last_move.stdout):
            return tip if rebased[1] != tip else None
        return tip if _MADE_A_COMMIT.match(last_move.stdout) else None

    async def take(self, commit: str, *, is_base: bool = False) -> None:
        """Make one of the user's commits present in `history`."""
        async with self._taking:
            if self._separate and not await self._history.has(commit):
                common = self._common or await self._history.git.resolve(_SEEN_BASE) or ""
                await take_from_checkout(self.git, self.git_folder, self._history, [commit], [common])
                if is_base:
                    await self._history.git.run("update-ref", _SEEN_BASE, commit)
            self._common = commit if is_base else self._common

    async def take_tags(self) -> None:
        """Builds often work out their version from the tags."""
        stamps = [file_stamp(self.git_folder / name) for name in ("refs/tags", "packed-refs", "reftable")]
        if stamps == self._tags_taken or not self._separate:
            return
        clone = self._history.git
        theirs, ours = await tags_of(self.git), await tags_of(clone)
        if new := {ref: target for ref, target in theirs.items() if ours.get(ref) != target}:
            async with self._taking:
                await take_from_checkout(self.git, self.git_folder, self._history, set(new.values()), [self._common])
        if gone := ours.keys() - theirs.keys():
            await clone.run("update-ref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in gone))
        if new:
            await clone.run("update-ref", "--stdin", stdin="".join(f"update {r} {it}\n" for r, it in new.items()))
        self._tags_taken = stamps

    async def put_up(self, branch: str, head: str) -> str:
        """Make the branch hold `head`, and return its tip. Raises `Diverged` rather than drop a person's commits."""
        history, tip = self._history, await self.tip(branch)
        if tip and await history.contains(tip, head):
            return tip
        if tip and not await history.contains(head, tip) and await self.work_on(branch):
            raise Diverged(f"{branch} has commits in {self.git.folder} ({tip[:10]}) that this work lacks.", tip)
        await self.move(branch, head, tip)
        return head

    async def move(self, branch: str, commit: str, expected: str | None) -> None:
        """Move the branch on from `expected`. Where it is checked out, git's own fast-forward does it."""
        if self._separate:
            base = await self.tip(self._base)
            if lfs.has_files(self._history.git):
                await lfs.upload(self._history.git, self.git_folder.as_uri(), commit, base)
            await give_commits(self._history, self.git, commit, [base or "", expected or ""])
        if await asyncio.to_thread(self._is_being_rebased, branch):
            raise InTheWay(f"A rebase of {branch} is under way; finish or abort it.")
        ref = f"refs/heads/{branch}"
        tip, folder = await self._where(ref) if expected else (None, None)
        if tip != expected:
            raise NotYet(f"{branch} moved while its next commit was being checked.")
        try:
            if folder:
                await _fast_forward(replace(self.git, folder=folder), ref, commit)
            else:
                await self.git.run("update-ref", "-m", "protoagent: update", ref, commit, expected or "")
        except GitError as error:
            raise NotYet(error.detail) from None
        if folder and await self.tip(branch) != commit and not await self.git.is_ancestor(commit, ref):
            raise NotYet(f"{folder} left {branch} just as it was being advanced; check the branch that it is on now.")

    async def remove(self, branch: str, merged: Sequence[str]) -> str:
        """Delete the branch if one of `merged` has all its commits and nobody is on it. Says why it is kept."""
        ref = f"refs/heads/{branch}"
        tip, folder = await self._where(ref)
        if tip is None or folder:
            return ""
        await self.take(tip)
        if tip not in merged and not any([await self._history.contains(it, tip) for it in merged]):
            return f"{branch} has commits in {self.git.folder} that did not merge, so it is kept."
        await self.git.run("update-ref", "-d", ref, tip)
        return ""

    async def take_back(self, branch: str, ours: str, earlier: str) -> bool:
        """Move the branch back from `ours`, or delete it if there is no `earlier`. False if someone is on it."""
        ref = f"refs/heads/{branch}"
        tip, folder = await self._where(ref)
        if tip == ours and not folder:
            await self.git.run("update-ref", *((ref, earlier) if earlier else ("-d", ref)), ours)
        return tip != ours or not folder

    async def _where(self, ref: str) -> tuple[str | None, Path | None]:
        """The ref's commit as it is this instant, and the folder in which it is checked out."""
        listing = await self.git.run("for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)%00", ref)
        for line in listing.split("\0\n"):
            name, _, rest = line.partition(" ")
            if name == ref:
                commit, _, folder = rest.removesuffix("\0").partition(" ")
                return commit, Path(folder) if folder and Path(folder, ".git").exists() else None
        return None, None

    async def _branches(self) -> dict[str, _Branch]:
        """The base and the features' branches. git is asked only if one of their files has changed."""
        async with self._listing_lock:
            if (stamps := self._stamps()) != self._listing[0]:
                fields = "--format=%(refname:lstrip=2) %(objectname) %(upstream:short) %(upstream:track,nobracket)"
                refs = (f"refs/heads/{self._base}", *self._ref_patterns)
                rows = [it.split(" ", 3) for it in (await self.git.run("for-each-ref", fields, *refs)).splitlines()]
                found = {name: _Branch(tip, up, track.partition("behind ")[2]) for name, tip, up, track in rows}
                self._listing = stamps, found
            return self._listing[1]

    def _stamps(self) -> list[tuple[Path, Stamp | None]]:
        inside = [it for files in self._ref_globs for it in _matches(files.parent, files.name) if it.suffix != ".lock"]
        return [(path, file_stamp(path)) for path in (*self._ref_files, *inside)]

    def _is_being_rebased(self, branch: str) -> bool:
        """Its checkout looks detached meanwhile, and aborting the rebase would drop a commit put under it."""
        for pattern in ("rebase-*/head-name", "worktrees/*/rebase-*/head-name"):
            for marker in _matches(self.git_folder, pattern):
                with suppress(FileNotFoundError):
                    if marker.read_text(errors="replace").strip() == f"refs/heads/{branch}":
                        return True
        return False


def _matches(folder: Path, pattern: str) -> list[Path]:
    """git removes folders as it works, and `Path.glob` fails on one that goes just before it is listed."""
    return [folder / name for name in sorted(glob.glob(pattern, root_dir=folder))]  # noqa: PTH207


async def tags_of(git: Git) -> dict[str, str]:
    listing = await git.run("for-each-ref", "--format=%(refname) %(objectname)", "refs/tags")
    return dict(line.split(" ") for line in listing.splitlines())


async def _fast_forward(checkout: Git, ref: str, commit: str) -> None:
    """git itself refuses a fast-forward that would overwrite an edited, untracked or ignored file."""
    found = await checkout.run("rev-parse", "--absolute-git-dir", "--symbolic-full-name", "HEAD")
    own_folder, _, current = found.rpartition("\n")
    if current != ref:
        raise NotYet(f"{checkout.folder} is changing branches.")
    if any(Path(own_folder, marker).exists() for marker in _UNFINISHED):
        raise InTheWay(f"A merge or cherry-pick is under way in {checkout.folder}; finish or abort it.")
    options = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    result = await replace(checkout, timeout_s=None).attempt("merge", "--quiet", *options, commit)
    if result.status == 0:
        return
    if in_the_way := [line.strip() for line in result.stderr.splitlines() if line.startswith("\t")]:
        raise InTheWay(
            f"Merging would overwrite uncommitted edits to {shorten(', '.join(in_the_way), 300)} "
            f"in {checkout.folder}; commit or stash them.",
            code="base_is_dirty",
        )
    said = result.said or f"status {result.status}"
    raise InTheWay(f"git would not advance {checkout.folder} ({said}); `git status` there shows what it left.")
