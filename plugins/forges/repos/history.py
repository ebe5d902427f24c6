"""Questions about commits, and making new ones. No working tree, index or ref is touched."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import Git, GitError

from ..offers import InTheWay

KEPT_ANSWERS = 256


@dataclass(frozen=True)
class TrialMerge:
    tree: str
    """The merged files, with markers where they conflict."""
    stages: Sequence[str] = ()
    """The versions of each conflicting file, as lines for `git update-index --index-info`."""
    clean: bool = True

    @property
    def conflicts(self) -> list[str]:
        return list(dict.fromkeys(entry.partition("\t")[2] for entry in self.stages))


class History:
    """Commits are given by their full ids. A commit never changes, so git is asked each question once."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._answers: dict[tuple[str, ...], str] = {}

    async def has(self, commit: str) -> bool:
        return bool(commit and await self._find_tree(commit))

    async def tree(self, commit: str) -> str:
        if tree := await self._find_tree(commit):
            return tree
        raise GitError(f"{self.git.folder} has no commit {commit}.")

    async def fork(self, one: str, other: str) -> str:
        """The newest commit that both have; empty if there is none."""
        if one == other:
            return one
        key = ("fork", *sorted((one, other)))
        if known := self._answers.get(key):
            return known
        result = await self.git.attempt("merge-base", one, other)
        if result.status not in (0, 1) and await self.has(one) and await self.has(other):
            raise result.failure(f"git could not compare two commits in {self.git.folder}")
        return self._remember(key, result.stdout.strip())

    async def contains(self, newer: str, older: str) -> bool:
        return bool(newer and older) and await self.fork(newer, older) == older

    async def parent(self, commit: str) -> str:
        """The first one; empty if it has none."""
        return await self.git.resolve(f"{commit}^") or ""

    async def newest_of(self, commits: Iterable[str]) -> list[str]:
        """Those that no other of them contains, in their order."""
        tips = list(dict.fromkeys(filter(None, commits)))
        return [it for it in tips if not any([await self.contains(other, it) for other in tips if other != it])]

    async def adds_to(self, base: str, head: str) -> bool:
        """Whether `head` changes any file, counting from where it left `base`."""
        fork = await self.fork(base, head)
        return not fork or await self.tree(fork) != await self.tree(head)

    async def trial_merge(self, base: str, head: str) -> TrialMerge:
        fork = await self.fork(base, head)
        if fork in (base, head):
            return TrialMerge(await self.tree(head if fork == base else base))
        trial = await _merge_trees(self.git, base, head)
        return trial if trial.clean else await self._with_attributes(base, head) or trial

    async def commit(
        self, tree: str, parents: Sequence[str], message: str, *, sign: bool, env: Mapping[str, str] | None = None
    ) -> str:
        options = ["--gpg-sign" if sign else "--no-gpg-sign", *(word for it in parents for word in ("-p", it))]
        result = await self.git.with_settings(env).attempt("commit-tree", *options, tree, stdin=message)
        if result.status:
            if sign:
                mend = "unlock the key, or turn commit.gpgsign off"
                raise InTheWay(f"A commit could not be signed ({result.said}); {mend}.")
            raise result.failure(f"git commit-tree failed in {self.git.folder}")
        commit = result.stdout.strip()
        self._remember(("tree", commit), tree)
        for parent in parents:
            self._remember(("fork", *sorted((parent, commit))), parent)
        return commit

    def searched_up_to(self, fork: str, head: str) -> str:
        """The last commit of the base up to which `head` is known not to have merged; empty if there is none."""
        return self._answers.get(("searched", fork, head), "")

    def note_searched(self, fork: str, head: str, base: str) -> None:
        self._remember(("searched", fork, head), base)

    def forget(self) -> None:
        """For when a shallow history has been deepened, which is the one thing that changes an answer."""
        self._answers.clear()

    async def _find_tree(self, commit: str) -> str:
        key = ("tree", commit)
        if known := self._answers.get(key):
            return known
        offline = self.git.with_settings({"GIT_ALLOW_PROTOCOL": "none"})  # A partial clone would try to fetch it.
        return self._remember(key, await offline.resolve(f"{commit}^{{commit}}^{{tree}}") or "")

    async def _with_attributes(self, base: str, head: str) -> TrialMerge | None:
        """A bare repository does not see the rules, such as `merge=union`, that may settle a conflict."""
        rules = await self.git.attempt("cat-file", "blob", f"{base}:.gitattributes")
        if "merge" not in rules.stdout:
            return None
        with tempfile.TemporaryDirectory(prefix="protoagent-") as folder:
            (file := Path(folder, "attributes")).write_text(rules.stdout, errors="surrogateescape")
            return await _merge_trees(self.git.with_settings(config=[("core.attributesFile", str(file))]), base, head)

    def _remember(self, key: tuple[str, ...], answer: str) -> str:
        if answer:
            self._answers[key] = answer
            if len(self._answers) > KEPT_ANSWERS:
                del self._answers[next(iter(self._answers))]
        return answer


async def _merge_trees(git: Git, base: str, head: str) -> TrialMerge:
    result = await git.attempt("merge-tree", "--write-tree", "--no-messages", "-z", base, head)
    if result.status not in (0, 1) or not result.stdout:
        raise result.failure(f"git could not try a merge in {git.folder}")
    tree, *stages = result.stdout.rstrip("\0").split("\0")
    return TrialMerge(tree, stages, clean=result.status == 0)
