"""Opening a team's loop on its repository, as the daemon starts."""

import asyncio
import logging
from pathlib import Path

from protoagent.sdk import BadInput, Config, Conflict, Git, JsonFile, Registry, StorageError, listed

from ..delegates.api import Delegate, Delegates
from ..forges.api import Forges, Source
from . import upgrade
from .board.beads.stash import StashGuard
from .board.sole_builder import TeamName
from .clones.choice import FILE, Choice, Place, decide
from .clones.folders import remove
from .clones.obstacles import check_checkout
from .clones.repository import Repository
from .loop.crew import Crew
from .loop.loop import Loop
from .loop.reverts import Reverts
from .loop.team import ASSIGNEE_PREFIX, Team
from .recipes.store import Recipes
from .records.logs import FeatureLogs
from .records.work_log import WorkLog
from .service.service import BoardService
from .settings import BoardSettings

log = logging.getLogger(__name__)

SECTION = "project_board"


def source_of(config: Config, settings: BoardSettings) -> Source | None:
    if not settings.repo:
        return None
    try:
        return Source.of(settings.repo, config.path((SECTION, "repo"), "."))
    except BadInput as error:
        raise config.error((SECTION, "repo"), f"cannot be used: {error.detail.rstrip('.')}") from None


def board_folder(root: Path, config: Config, settings: BoardSettings) -> Path:
    """A URL or a bare repository has no files of its own, so its board is with the team."""
    if settings.db_path:
        return config.path((SECTION, "db_path"), settings.db_path)
    path = source.path if (source := source_of(config, settings)) else None
    bare = path and (path / "HEAD").is_file() and (path / "objects").is_dir() and not (path / ".beads").exists()
    return (root if path is None or bare else path) / ".beads"


def _delegate(registry: Registry, key: str, name: str) -> Delegate | None:
    """The delegate or preset that the setting `key` names."""
    delegates = registry.require(Delegates)
    if name in delegates:
        return delegates.get(name)
    if name.lower() in delegates.presets:
        return delegates.presets[name.lower()]
    if name:
        raise registry.config_error(f"names no delegate (the delegates are: {listed(delegates)})", key)
    return None


def _coder(registry: Registry, key: str, name: str) -> Delegate | None:
    coder = _delegate(registry, key, name)
    if coder and not coder.edits_files:
        raise registry.config_error(f"names {name}, a kind of delegate that cannot work in a workspace", key)
    return coder


def _crew(registry: Registry, settings: BoardSettings) -> Crew:
    name = settings.coder or ("coder" if "coder" in registry.require(Delegates) else "")
    coder = _coder(registry, "coder", name) if settings.loop_enabled else None
    fallback = _coder(registry, "fallback_coder", settings.fallback_coder) if coder else None
    reviewer = _delegate(registry, "reviewer", settings.reviewer)
    crew = Crew(coder, fallback, reviewer, settings.budget, registry.host.shared)
    for key, delegate in (("coder", coder), ("fallback_coder", fallback), ("reviewer", reviewer)):
        if delegate and (problem := crew.why_unmeasured(delegate)):
            raise registry.config_error(f"cannot be used: {problem.rstrip('.')}", key)
    return crew


async def open_loop(
    registry: Registry, settings: BoardSettings, service: BoardService, logs: FeatureLogs, data: Path
) -> Loop | None:
    """None where there is only a board: with no repository, or with no coder and a folder that git cannot work in."""
    host, board, crew = registry.host, service.board, _crew(registry, settings)
    coder, source = crew.coder, source_of(host.config, settings)
    if source is None:
        if coder:
            raise registry.config_error("is required when there is a coder", "repo")
        return None
    if source.path and not source.path.is_dir():
        raise registry.config_error(f"is {source.path}, which is not a folder", "repo")
    try:
        place = await Place.of(source)
    except BadInput as error:
        if coder:
            raise registry.config_error(f"cannot be built in: {error.detail.rstrip('.')}", "repo") from None
        log.info("There is no loop, only a board: %s", error.detail)
        return None
    assignee, beads, forges = f"{ASSIGNEE_PREFIX}{host.name}"[:200], board.store.beads, registry.require(Forges)
    name = TeamName(place.checkout.git_folder if place.checkout else beads.folder, beads.folder, assignee)
    try:
        choice = await _stored_choice(place, settings, forges, service.work_log, data, builds=coder is not None)
        if coder:
            await asyncio.to_thread(name.hold)
    except (BadInput, Conflict, StorageError) as error:
        raise registry.config_error(f"cannot be built in: {error.detail.rstrip('.')}", "repo") from None
    if settings.branch_prefix.startswith(f"{choice.base_branch}/"):
        raise registry.config_error(f"puts branches under {choice.base_branch}, which is a branch", "branch_prefix")
    repository = Repository(place, choice, forges, data, beads.folder, host.shared.clones)
    if place.checkout and place.checkout.git.folder in beads.file.parents:
        git, git_folder = place.checkout.git, place.checkout.git_folder
        board.store.stash = StashGuard(git, git_folder, beads.file, data / "written", name.has_company)
    host.sandbox.hide(*filter(None, [source.path, place.checkout.git_folder if place.checkout else None]))
    reverts = Reverts(board, service.work_log, repository)
    accepts_commands = settings.accept_commands or host.instance.shares_process
    team = Team(
        assignee,
        settings,
        board,
        service.work_log,
        logs,
        repository,
        crew,
        host.shared,
        host.sandbox,
        reverts,
        Recipes(data / "recipes", registry.require(Delegates), accepts_commands=accepts_commands),
    )
    loop = Loop(team, name)
    try:
        await upgrade.hide_untracked_board(beads)
        await upgrade.move_work_into_clone(repository, service.work_log)
        if repository.checkouts.scratch.exists():
            await asyncio.to_thread(remove, repository.checkouts.scratch)
        await loop.show_warnings()
    except BaseException:
        await loop.close()
        raise
    return loop


async def _stored_choice(
    place: Place, settings: BoardSettings, forges: Forges, work_log: WorkLog, data: Path, *, builds: bool
) -> Choice:
    file = JsonFile(data / FILE, Choice)
    stored = before = await file.read()
    if not before.repo and (site := forges.site_of(place.url)):
        stored = Choice(repo=place.source.identity, forge=await upgrade.forge_used(work_log, site.kind))
    prefixes = list(dict.fromkeys([settings.branch_prefix, *before.branch_prefixes]))
    choice = (await decide(stored, place, settings, forges)).model_copy(update={"branch_prefixes": prefixes})
    if choice != before:
        await Git(Path("/")).check_version()
    if builds and (choice != before or settings.copy_files):
        await check_checkout(place, choice, settings)
    if choice != before:
        if before.forge not in ("", choice.forge):
            await _offer_again(work_log)
        async with file.edit() as document:
            for field, value in choice:
                setattr(document, field, value)
    return choice


async def _offer_again(work_log: WorkLog) -> None:
    """An offer on the forge that the team has left means nothing on the new one."""
    for work in list(work_log.work.values()):
        if work.offer and work.offer.state != "merged":
            work.offer, work.stage = None, "offer" if work.stage == "offered" else work.stage
            work.seen.pop("forge", None)
            await work_log.save(work)
