"""PROTOAGENT_BLOCKERS: a file that lists what a feature's blockers shipped, and a checkout of each."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic_core import to_json

from protoagent.sdk import ProtoagentError, digest, read_plain, replace_file, safe_name

from ...forges.api import Access, Remote, Source
from ..board.wire import Shipped
from .checkouts import Checkouts
from .clone import Clone
from .folders import remove
from .git_settings import GitSettings
from .submodules import Submodules

FILE = "blockers.json"
TRIES = 3


@dataclass(frozen=True)
class Provided:
    env: dict[str, str]
    read: list[Path]
    """What a job must be able to read."""
    problems: list[str] = field(default_factory=list)


class BlockerCheckouts:
    """Each feature's are at the same paths for all its jobs, so what a set-up installs from one stays good."""

    def __init__(self, own: Checkouts, own_repo: str, access_to: Callable[[str], Access]) -> None:
        self._own = own
        self._own_repo = own_repo
        self._access_to = access_to
        self._folder = own.folder / "blockers"
        self._others: dict[str, Checkouts] = {}
        self._fetching = asyncio.Lock()

    async def provide(self, feature_id: str, shipped: Sequence[Shipped]) -> Provided:
        folder = self._folder_of(feature_id) if shipped else self._folder / "none"
        provided, rows = Provided({"PROTOAGENT_BLOCKERS": str(folder / FILE)}, [folder]), []
        for it in shipped:
            path = await self._try_to_check_out(it, folder, provided) if it.repo and it.merge_commit else None
            rows.append(it.model_dump() | {"path": path})
        if (listed := to_json(rows, indent=1) + b"\n") != read_plain(folder / FILE):
            replace_file(folder / FILE, listed, durable=False)
        return provided

    async def remove(self, feature_id: str) -> None:
        if (folder := self._folder_of(feature_id)).exists():
            await asyncio.to_thread(remove, folder)

    def _folder_of(self, feature_id: str) -> Path:
        return self._folder / "features" / safe_name(feature_id)

    async def _try_to_check_out(self, shipped: Shipped, folder: Path, provided: Provided) -> Path | None:
        """A job would go on without it, so one dropped connection must not decide."""
        for _ in range(TRIES):
            try:
                return await self._check_out(shipped, folder, provided)
            except ProtoagentError as error:
                problem = f"Jobs get no checkout of {shipped.board}:{shipped.feature}: {error.detail}"
        provided.problems.append(problem)
        return None

    async def _check_out(self, shipped: Shipped, folder: Path, provided: Provided) -> Path:
        commit = shipped.merge_commit
        target = folder / f"{safe_name(shipped.board)}-{digest(commit, shipped.tag or '')[:10]}"
        async with self._fetching:
            checkouts = await self._checkouts_of(shipped)
            if not target.exists():
                await _fetch(checkouts.clone, shipped, own=checkouts is self._own)
                async with checkouts.fresh(shipped.feature, commit, commit) as made:
                    folder.mkdir(parents=True, exist_ok=True)
                    made.rename(target)
        provided.read.extend(checkouts.borrowed)
        return target

    async def _checkouts_of(self, shipped: Shipped) -> Checkouts:
        if (
            shipped.repo == self._own_repo
            and not shipped.tag
            and await self._own.clone.history.has(shipped.merge_commit)
        ):
            return self._own
        source = Source.of(shipped.repo, Path("/"))
        if source.location not in self._others:
            folder = self._folder / "repos" / digest(source.location)[:12]
            await asyncio.to_thread(remove, folder / "gates")
            await (clone := Clone(folder / "clone.git")).open("sha256" if len(shipped.merge_commit) == 64 else "sha1")
            access = self._access_to(source.path.as_uri() if source.path else source.location)
            clone.configure(await GitSettings.read(clone.bare_git), access, None)
            submodules = Submodules(folder / "submodules", None, self._access_to)
            self._others[source.location] = Checkouts(folder, clone, submodules, "main")
        return self._others[source.location]


async def _fetch(clone: Clone, shipped: Shipped, *, own: bool) -> None:
    """The commit gets a ref, so that the next fetch from that repository brings only what is new."""
    if not own:
        wanted = [f"+{shipped.merge_commit}:refs/shipped/{shipped.merge_commit}"]
        wanted += [f"+refs/tags/{shipped.tag}:refs/tags/{shipped.tag}"] if shipped.tag else []
        await Remote(clone.history, clone.access).fetch(*wanted)
