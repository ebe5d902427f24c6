"""The step that screens a feature's commits, and making sure that none which holds a secret or a huge file leaves."""

import asyncio
from dataclasses import dataclass

from protoagent.sdk import instance_root, listed

from ....forges.api import inert_text
from ...checks.changes import FileChange, read_changes
from ...checks.problems import Problem, Rules, find_problems
from ...checks.protected import find_protected
from ...clones.submodules import declared_paths
from ...records.work import Feedback, Screened
from .. import texts
from ..build import Build
from .branch import move_head

MOST_FILES_REMEMBERED = 500


@dataclass(frozen=True)
class Commit:
    id: str
    is_merge: bool
    message: str
    trailers: list[str]


async def screen(build: Build) -> None:
    work, base = build.work, await build.base()
    changes, problems = await _problems_in(build, work.head, base)
    if problems:
        summary = (
            f"The work cannot be offered as it is, because of {listed(dict.fromkeys(it.path for it in problems), 5)}."
        )
        detail = "\n".join(map(str, problems[:50]))
        await build.send_back(Feedback(kind="screen", id=f"screen:{work.head}", summary=summary, detail=detail))
        return
    commits = await commits_of(build, base)
    if await _earlier_commits_may_not_leave(build, commits, base):
        await condense(build, base, await build.commit_message(commits_trailers(commits)))
        await build.note("condensed", "An earlier commit held a secret or a huge file, so the new commits are now one.")
        commits = await commits_of(build, base)
    elif await _messages_would_act(build, commits, base):
        await condense(build, base, await build.commit_message(commits_trailers(commits)))
        await build.note("condensed", "A message would mention someone or close an issue, so the new commits are one.")
        commits = await commits_of(build, base)
    await remember(build, work.head, base, changes, commits)
    work.stage = "gate"
    await build.save()


async def describe(build: Build, head: str, base: str) -> None:
    """Work out what `screen` would have remembered, for an offer that did not come through it."""
    changes = await read_changes(build.history.git, await build.history.fork(base, head), head)
    await remember(build, head, base, changes, await commits_of(build, base, head))


async def remember(build: Build, head: str, base: str, changes: list[FileChange], commits: list[Commit]) -> None:
    settings = build.settings
    commands = list(filter(str.strip, (settings.setup_cmd, settings.local_gate_cmd)))
    before = {it.old_path: it.old_blob for it in changes} | {it.path: "" for it in changes if it.path != it.old_path}
    protected = await find_protected(build.history.git, base, changes, commands, settings.protected_paths)
    build.work.screened = Screened(
        head=head,
        fork=await build.history.fork(base, head),
        rules=build.protection,
        protected={_as_text(path): why for path, why in protected.items()},
        commits=[it.id for it in commits if not it.is_merge],
        trailers=commits_trailers(commits),
        before=before if len(before) <= MOST_FILES_REMEMBERED and all(it == _as_text(it) for it in before) else {},
    )


async def may_leave(build: Build, base: str) -> bool:
    """Whether the branch may be put up as it is, though it is not being offered."""
    work = build.work
    if work.screened and work.screened.head == work.head:
        return True
    _, problems = await _problems_in(build, work.head, base)
    if any(it.lasting for it in problems):
        return False
    return not await _earlier_commits_may_not_leave(build, await commits_of(build, base), base)


async def commits_of(build: Build, base: str, head: str = "", *others: str) -> list[Commit]:
    """The work's commits that neither the base nor `others` have, the newest first."""
    fields = "--format=%H%x00%P%x00%B%x00%(trailers:only,unfold)"
    revisions = (head or build.work.head, *(f"^{it}" for it in (base, *others)))
    found = (await build.history.git.run("log", "-z", "--no-show-signature", fields, *revisions)).split("\0")
    rows = zip(found[::4], found[1::4], found[2::4], found[3::4], strict=False)
    return [Commit(it, " " in parents, _as_text(text), _as_text(ends).splitlines()) for it, parents, text, ends in rows]


def commits_trailers(commits: list[Commit]) -> list[str]:
    lines = (line for commit in reversed(commits) for line in commit.trailers)
    return list(dict.fromkeys(line for line in lines if not line.startswith(texts.FEATURE_TRAILER)))


async def published(build: Build) -> list[str]:
    """The work's newest commits that have already left the team, or that a person made."""
    work = build.work
    seen = {work.seen.get("checkout", ""), work.seen.get("forge", "")}
    return [it for it in sorted(seen) if await build.history.contains(work.head, it)]


async def condense(build: Build, base: str, message: str) -> None:
    """Replace the commits that have not left the team with one that has the same files."""
    history, head = build.history, build.work.head
    parents = await history.newest_of([*await published(build), await history.fork(base, head)])
    await move_head(
        build, await history.commit(await history.tree(head), parents, message, sign=build.repository.signs)
    )
    await build.save()


async def _problems_in(build: Build, commit: str, base: str) -> tuple[list[FileChange], list[Problem]]:
    """A secret or a huge file that a person put on the branch is their decision."""
    git, clone = build.history.git, build.repository.clone
    changes = await read_changes(git, await build.history.fork(base, commit), commit)
    linked = any(it.is_gitlink for it in changes)
    rules = Rules(
        max_file_mb=build.team.settings.max_file_mb,
        named=await build.named_files(),
        is_about_conflicts="conflict marker" in (spec := (await build.feature()).spec.lower()) or "<" * 7 in spec,
        own_folder=str(instance_root()),
        submodules=await declared_paths(git, "--blob", f"{commit}:.gitmodules") if linked else (),
        has_large_file=clone.has_large_file,
    )
    problems = await asyncio.to_thread(find_problems, changes, rules)
    for tip in await published(build) if any(it.lasting for it in problems) else ():
        theirs = await read_changes(git, await build.history.fork(base, tip), tip)
        allowed = {(it.path, it.text) for it in await asyncio.to_thread(find_problems, theirs, rules) if it.lasting}
        problems = [it for it in problems if (it.path, it.text) not in allowed]
    return changes, problems


async def _earlier_commits_may_not_leave(build: Build, commits: list[Commit], base: str) -> bool:
    out = await published(build)
    for commit in commits:
        if commit.id == build.work.head or any([await build.history.contains(it, commit.id) for it in out]):
            continue
        if build.work.push_refused or any(it.lasting for it in (await _problems_in(build, commit.id, base))[1]):
            return True
    return False


async def _messages_would_act(build: Build, commits: list[Commit], base: str) -> bool:
    """A coder may repeat the spec's words in its commits, and a forge acts on those too. A person's are their own."""
    acting = {it.id for it in commits if inert_text(it.message) != it.message}
    if build.work.as_is or not acting:
        return False
    return any(it.id in acting for it in await commits_of(build, base, "", *await published(build)))


def _as_text(text: str) -> str:
    """The record is JSON, which holds only UTF-8."""
    return text.encode(errors="replace").decode()
