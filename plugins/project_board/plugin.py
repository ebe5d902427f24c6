import logging
from functools import partial
from pathlib import Path

from aiohttp import web

from protoagent.sdk import BadInput, Conflict, Pages, Registry, StorageError, listed, utc_now

from ..delegates.api import Delegate, Delegates
from ..forges.api import Forges, git_folder, open_repository
from .board.beads.journal import Journal
from .board.beads.store import Store
from .board.beads.workspace import Workspace
from .board.board import Board
from .board.on_disk import data_folder
from .loop.logs import FeatureLogs
from .loop.loop import Loop
from .loop.sole_builder import hold_name
from .loop.team import Team
from .loop.work_log import WorkLog
from .loop.worktrees import Worktrees
from .service.daily_status import DailyStatusReader
from .service.metrics import board_metrics
from .service.news import Announcer
from .service.prompt import LEAD_PROMPT
from .service.routes import BoardRoutes
from .service.service import BoardService
from .service.skills import register_skills
from .service.tools import BoardTools
from .settings import BoardSettings

log = logging.getLogger(__name__)


async def register(registry: Registry) -> None:
    host, settings = registry.host, registry.config(BoardSettings)
    repo = registry.config_path(settings.repo, "repo") if settings.repo else None
    if repo and not repo.is_dir():
        raise registry.config_error(f"is {repo}, which is not a folder", "repo")
    folder = registry.config_path(settings.db_path, "db_path") if settings.db_path else (repo or host.root) / ".beads"
    workspace = Workspace.at(folder)
    data = data_folder(host.root, workspace)

    journal, ledger = Journal(data / "journal.sqlite3"), WorkLog(data / "loop.sqlite3", utc_now)
    board, logs = Board(Store(workspace, journal, utc_now)), FeatureLogs(data / "logs")
    await ledger.open()
    loop = await _open_loop(registry, settings, repo, data, board, ledger, logs)
    service = BoardService(board, ledger, logs, loop)

    async def close() -> None:
        journal.close()
        ledger.close()

    def pages() -> Pages:
        from .console.pages import board_pages

        return board_pages(service, pulse)

    pulse = DailyStatusReader(host, service)
    registry.register_pages(pages)
    register_skills(registry, service)
    registry.register_prompt(LEAD_PROMPT)
    registry.register_routes(BoardRoutes(host, service, pulse).table())
    registry.register_public_routes([web.post("/webhook/pr", registry.require(Forges).news.webhook)])
    BoardTools(service).register(registry)
    registry.register_metrics(partial(board_metrics, service))
    registry.open_to_pm()
    registry.register_service("The board watcher", board.watch)
    registry.register_service("The board's news", Announcer(host, board, data / "announced.json").run)
    if loop and settings.loop_enabled:
        registry.on_start(loop.team.worktrees.discard_scratch)
        for name, run in loop.services().items():
            registry.register_service(name, run)
    registry.on_stop(close)
    if workspace.dolt:
        log.warning("%s is Dolt-backed, so %s is only an export.", workspace.folder, workspace.file.name)


async def _open_loop(
    registry: Registry,
    settings: BoardSettings,
    repo: Path | None,
    data: Path,
    board: Board,
    ledger: WorkLog,
    logs: FeatureLogs,
) -> Loop | None:
    coder = _coder(registry, settings) if settings.loop_enabled else None
    if repo is None:
        if coder:
            raise registry.config_error("is required when there is a coder", "repo")
        return None
    try:
        git = await open_repository(repo)
    except BadInput as error:
        if coder:
            raise registry.config_error(f"cannot be built in: {error.detail.rstrip('.')}", "repo") from None
        log.info("There is no loop, only a board: %s", error.detail)
        return None
    forge = await registry.require(Forges).open(git, settings.forge, settings.base_branch)
    worktrees = Worktrees(git, data, board.store.workspace.folder)
    assignee = f"protoagent/{registry.host.name}"[:200]
    if coder:
        try:
            registry.on_stop(hold_name(await git_folder(git), board.store.workspace.folder, assignee))
        except (Conflict, StorageError) as error:
            raise registry.config_error(f"cannot be built in: {error.detail}", "repo") from None
    return Loop(Team(assignee, settings, board, ledger, logs, git, forge, worktrees, coder))


def _coder(registry: Registry, settings: BoardSettings) -> Delegate | None:
    delegates, name = registry.require(Delegates), settings.coder or "coder"
    if name not in delegates:
        if name.lower() in delegates.presets:
            return delegates.presets[name.lower()]
        if settings.coder:
            raise registry.config_error(f"names no delegate (the delegates are: {listed(delegates)})", "coder")
        return None
    if not delegates.get(name).edits_files:
        raise registry.config_error(f"names {name}, a kind of delegate that cannot work in a worktree", "coder")
    return delegates.get(name)
