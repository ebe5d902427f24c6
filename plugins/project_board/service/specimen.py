"""Looking into a repository, and trying a recipe on it, with no team and no change to the repository."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from protoagent.sdk import Finished, JobAccess, Sandbox, Slots, job_environment, redact, remove

from ...forges.api import Forges, Source
from ..clones.changes import Changes, stage
from ..clones.choice import Choice, Place, decide
from ..clones.repository import Repository
from ..loop.stages.scripts import strict_script
from ..recipes.recipe import Recipe
from ..settings import BoardSettings
from .diffs import DIFF_OPTIONS

LARGEST_FILE = 1024 * 1024


class Trial(NamedTuple):
    outcome: Literal["changed", "unchanged", "failed", "needs_coder"]
    text: str = ""
    """The diff, or why it failed."""


@asynccontextmanager
async def open_specimen(source: Source, settings: BoardSettings, forges: Forges) -> AsyncIterator["Specimen"]:
    """It has the base that a team with these settings would have."""
    place, folder = await Place.of(source), Path(tempfile.mkdtemp(prefix="protoagent-preview-")).resolve()
    try:
        choice = await decide(Choice(), place, settings, forges)
        repository = Repository(place, choice, forges, folder, folder / ".beads", Slots(1))
        try:
            yield Specimen(repository, await repository.base_commit(), settings)
        finally:
            repository.close()
    finally:
        await asyncio.to_thread(remove, folder)


async def destination_of(source: Source, settings: BoardSettings, forges: Forges) -> str:
    """Where a team with these settings would merge, in words."""
    choice = await decide(Choice(), await Place.of(source), settings, forges)
    where = {"local": "in the checkout, with no push", "git": "on the remote"}
    return f"{choice.base_branch} {where.get(choice.forge, f'on {choice.forge}, by pull request')}"


class Specimen:
    def __init__(self, repository: Repository, base: str, settings: BoardSettings) -> None:
        self._repository = repository
        self._base = base
        self._settings = settings

    async def read(self, wanted: Callable[[str], bool]) -> dict[str, str]:
        """The text of the base's files whose paths are wanted."""
        git = self._repository.clone.git
        rows = (it.partition("\t") for it in (await git.run("ls-tree", "-r", "-l", "-z", self._base)).split("\0")[:-1])
        files = {path: fields.split() for fields, _, path in rows if wanted(path) and fields.startswith("100")}
        return {
            path: await git.run("cat-file", "blob", it[2]) for path, it in files.items() if int(it[3]) < LARGEST_FILE
        }

    async def try_out(self, recipe: Recipe, sandbox: Sandbox) -> Trial:
        """As a team would begin: the set-up, `done_when` on the base, `run`, and `done_when` again."""
        repository, workspace = self._repository, self._repository.workspace("preview", "feat/preview")
        await workspace.remove()
        await workspace.move_to(self._base, self._base)
        files, blockers = repository.checkouts.folder / "files", await repository.blockers.provide("preview", [])
        await asyncio.to_thread(remove, files)
        await asyncio.to_thread(recipe.write_files, files)
        access = JobAccess(workspace.folder, read=[*repository.checkouts.borrowed, files, *blockers.read])
        env = {**job_environment(self._settings.env_passthrough), **blockers.env, "PROTOAGENT_FILES": str(files)}

        async def run(command: str) -> Finished:
            argv, timeout_s = ["/bin/sh", "-c", await strict_script(command)], self._settings.local_gate_timeout_s
            return await sandbox.run(argv, access, env=env | {"PROTOAGENT_FEATURE_ID": "preview"}, timeout_s=timeout_s)

        setup = self._settings.setup_cmd if recipe.setup is None else recipe.setup
        async with workspace.setting_up():
            if setup.strip() and not (finished := await run(setup)).ok:
                return _failed("The set-up", finished)
            if recipe.done_when and (await run(recipe.done_when)).ok:
                return Trial("unchanged")
        if not recipe.run:
            return Trial("needs_coder")
        if not (finished := await run(recipe.run)).ok:
            return _failed("The command", finished, goes_to_coder=bool(recipe.coder))
        state, changes = await workspace.state(), await Changes.find(workspace.git)
        await stage(workspace.git, [it for it in (*changes.modified, *changes.new) if workspace.is_offered(state, it)])
        diff = await workspace.git.run("diff-index", "--cached", "--patch", *DIFF_OPTIONS, self._base)
        if recipe.done_when and not (finished := await run(recipe.done_when)).ok:
            return _failed("done_when", finished, goes_to_coder=bool(recipe.coder))
        return Trial("changed", redact(diff).encode(errors="replace").decode()) if diff else Trial("unchanged")


def _failed(what: str, finished: Finished, *, goes_to_coder: bool = False) -> Trial:
    last_lines = finished.output.strip().splitlines()[-3:]
    text = "\n".join([f"{what} {finished.ending}. {finished.hint}".strip(), *last_lines])
    return Trial("needs_coder" if goes_to_coder else "failed", text)
