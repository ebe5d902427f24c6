"""A repository that is reached by fetching and pushing."""

import asyncio
import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from protoagent.sdk import Git, GitError, GitResult, PeerError, backoff, digest, redact

from ..offers import Diverged, NotYet
from . import lfs
from .access import Access
from .history import History
from .sighting import Sighting, current_sighting

log = logging.getLogger(__name__)

TRANSFER_TIMEOUT_S = 3600
DELETE_TRIES = 4
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--update-shallow")
_REFUSED = re.compile(r"\[remote rejected\]|[Pp]ermission.* denied|error: 403|Authentication failed|prompts disabled")
_MAY_PASS = re.compile(r"\((unpacker error|failed to|cannot lock|unable to)")
_ABOUT_CONTENT = re.compile(
    r"cannot contain secrets|secrets? detected|GH001|GH009|file size limit|larger than the allowed size", re.IGNORECASE
)
_NEEDS_LOGIN = "terminal prompts disabled"
_MOVED = re.compile(r"returned error: 30[1278]")


class PushRefused(PeerError):
    """The remote's hooks or permissions said no, and would again."""


class ContentRefused(PushRefused):
    """It said no to a secret or a huge file in the commits, which their author can take out."""

    def __init__(self, detail: str, said: str) -> None:
        super().__init__(detail)
        self.said = said


class Remote:
    def __init__(self, history: History, access: Access, *, only_source: bool = False) -> None:
        """`only_source` says that no API tells of it, whose news an earlier listing might contradict."""
        self._only_source = only_source
        self.history = history
        self.access = access
        self._fetching = asyncio.Lock()  # Two fetches of one ref would fight over its lock file.

    async def tip(self, branch: str) -> str | None:
        """The branch's commit on the remote, made present here."""
        return await self._fetch(f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")

    async def base_tip(self, branch: str) -> str:
        if commit := await self.tip(branch):
            return commit
        raise self._no_base(branch)

    async def listed_tip(self, branch: str) -> str:
        """The base's commit, which is not fetched."""
        if commit := (await self._list(ref := f"refs/heads/{branch}")).get(ref):
            return commit
        raise self._no_base(branch)

    async def pull_head(self, ref: str) -> str | None:
        return await self._fetch(ref, "")

    async def feature_branches(self, prefixes: Sequence[str]) -> set[str]:
        listed = await list_refs(self.history.git, self.access, *(f"refs/heads/{it}*" for it in prefixes))
        return {ref.removeprefix("refs/heads/") for ref in listed}

    async def fetch(self, *refspecs: str) -> None:
        """What arrives is kept as one pack, so that a commit is there whole or not at all."""
        git = self.history.git.with_settings(config=[("fetch.unpackLimit", "1")])
        async with self._fetching:
            await _reach(git, self.access, *_FETCH, "--", self.access.url, *refspecs)

    async def fetch_tags(self) -> None:
        await self.fetch("+refs/tags/*:refs/tags/*")

    async def publish(self, branch: str, head: str, base_branch: str, spent: Collection[str] = ()) -> str:
        """Make the remote's branch hold `head`, and return its tip. `spent` are tips whose work has merged."""
        history, tip = self.history, await self.tip(branch)
        if tip and await history.contains(tip, head):
            return tip
        live = None if tip in spent else tip
        if live and not (await history.contains(head, live) or await self._drops_only_ours(branch, live, head)):
            raise Diverged(f"{branch} has commits on the forge ({live[:10]}) that this work lacks.", live)
        await self._note_push(branch, head, over=live)
        if lfs.has_files(history.git):
            sender = await self.access.applied_to(history.git)
            await lfs.upload(sender, self.access.url, head, await self.tip(base_branch))
        await self.push(branch, head, expected=tip)
        return head

    async def push(self, branch: str, head: str, expected: str | None) -> None:
        """Set the branch to `head`, or delete it if that is empty, but only if it is still at `expected`."""
        ref = f"refs/heads/{branch}"
        options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        lease = f"--force-with-lease={ref}:{expected or ''}"
        sighting = self._sighting_of(ref)
        try:
            await _reach(self.history.git, self.access, "push", *options, lease, "--", self.access.url, f"{head}:{ref}")
        except BaseException:
            if sighting:
                sighting.forget()
            raise
        if sighting and sighting.tips is not None:
            sighting.tips[ref] = head

    async def delete(self, branch: str, tip: str) -> None:
        """Delete the branch if it is still at `tip`."""
        tries = 0
        while await self.tip(branch) == tip:
            try:
                await self.push(branch, "", expected=tip)
                break
            except PushRefused as error:  # Some remotes allow no deletion, but a hook may also just have crashed.
                if (tries := tries + 1) == DELETE_TRIES or "hook declined" not in error.detail:
                    log.warning("%s stays on the remote: %s", branch, error.detail)
                    return
                await asyncio.sleep(backoff(tries, 1, 4))
        await self.forget_pushes(branch)

    async def forget_pushes(self, branch: str) -> None:
        deletions = "".join(f"delete {_note(whose, branch)}\n" for whose in ("ours", "theirs"))
        await self.history.git.attempt("update-ref", "--stdin", stdin=deletions)

    def _no_base(self, branch: str) -> NotYet:
        return NotYet(f"{self.access.url} has no branch {branch}; push it, or set base_branch.")

    async def _note_push(self, branch: str, head: str, over: str | None) -> None:
        """Record a push before it is made. Whatever it builds on that we did not push is someone else's."""
        git = self.history.git
        if over is None:
            await self.forget_pushes(branch)
        elif over != await git.resolve(_note("ours", branch)):
            await git.run("update-ref", _note("theirs", branch), over)
        await git.run("update-ref", _note("ours", branch), head)

    async def _drops_only_ours(self, branch: str, tip: str, head: str) -> bool:
        """Whether replacing `tip` with `head` loses no commit but those that we pushed ourselves."""
        git = self.history.git
        theirs = await git.resolve(_note("theirs", branch))
        ours = tip == await git.resolve(_note("ours", branch))
        return ours and (theirs is None or await self.history.contains(head, theirs))

    async def _fetch(self, ref: str, keep_as: str) -> str | None:
        commit = (await self._list(ref)).get(ref) or None
        if commit is None or await self.history.has(commit):
            return commit
        await self.fetch(f"+{ref}:{keep_as}")
        if not await self.history.has(commit):
            raise NotYet(f"{ref} was rewritten on {self.access.url} while it was being fetched.")
        return commit

    async def _list(self, ref: str) -> dict[str, str]:
        if (sighting := self._sighting_of(ref)) is None:
            return await list_refs(self.history.git, self.access, ref)
        if (tips := sighting.tips) is None:
            forgotten = sighting.forgotten
            tips = await list_refs(self.history.git, self.access, *sighting.refs)
            if sighting.forgotten == forgotten:
                sighting.note(tips)
        return tips

    def _sighting_of(self, ref: str) -> Sighting | None:
        sighting = current_sighting.get()
        return sighting if self._only_source and sighting and ref in sighting.refs else None


async def list_refs(git: Git, access: Access, *patterns: str) -> dict[str, str]:
    listing = await _reach(git, access, "ls-remote", "--", access.url, *patterns)
    return {ref: commit for commit, ref in map(str.split, listing.splitlines())}


async def default_branch_of(git: Git, access: Access) -> tuple[str, dict[str, str]]:
    """The branch that the remote's HEAD names, if it does, and the tip of each of its branches."""
    listing = await _reach(git, access, "ls-remote", "--symref", "--", access.url, "HEAD", "refs/heads/*")
    named = re.search(r"^ref: refs/heads/(\S+)\tHEAD$", listing, re.MULTILINE)
    tips = re.findall(r"^(\w+)\trefs/heads/(\S+)$", listing, re.MULTILINE)
    return named[1] if named else "", {name: commit for commit, name in tips}


async def _reach(git: Git, access: Access, *args: str) -> str:
    try:
        result = await _attempt(git, access, args)
    except GitError as error:
        raise PeerError(error.detail) from None
    if result.status == 0:
        return result.stdout
    if "(stale info)" in result.stdout:
        raise NotYet(f"The branch moved on {access.url} while it was being pushed.")
    # A server pads its words with rulers and blank lines, and a refusal's cause would be cut off behind them.
    lines = [it.removeprefix("remote:").strip(" \t-—") for it in redact(result.stderr).splitlines()]
    failed, worded = f"git {args[0]} failed on {access.url}", replace(result, stderr="\n".join([*lines, result.stdout]))
    problem = f"{failed}: {access.refused}." if _NEEDS_LOGIN in worded.said else worded.failure(failed).detail
    is_refusal = _REFUSED.search(f"{result.stderr} {result.stdout}") and not _MAY_PASS.search(result.stdout)
    if args[0] != "push" or not is_refusal:
        raise PeerError(problem, code="needs_login" if _NEEDS_LOGIN in worded.said else None)
    if _ABOUT_CONTENT.search(result.stderr):
        raise ContentRefused(problem, "\n".join(filter(None, lines)))
    raise PushRefused(problem)


async def _attempt(git: Git, access: Access, args: Sequence[str]) -> GitResult:
    """It is tried once more if the token had run out, and if the repository has moved."""

    async def run() -> GitResult:
        return await replace(await access.applied_to(git), timeout_s=TRANSFER_TIMEOUT_S).attempt(*args)

    if (login := access.login) is None:
        return await run()
    password, result = await login.password(), await run()
    if result.status and _NEEDS_LOGIN in result.stderr and await login.renew(password):
        result = await run()
    if result.status and _MOVED.search(result.stderr) and await login.follow():
        result = await run()
    return result


def _note(whose: str, branch: str) -> str:
    return f"refs/protoagent/{whose}/{digest(branch)}"
