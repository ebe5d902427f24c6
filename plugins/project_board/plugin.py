import logging
from contextlib import closing
from functools import partial

from aiohttp import web

from protoagent.sdk import Pages, Registry, utc_now

from ..forges.api import Forges
from .board.beads.folder import BeadsFolder
from .board.beads.journal import Journal
from .board.beads.store import Store
from .board.board import Board
from .board.on_disk import data_folder
from .intake.intake import Intake
from .records.logs import FeatureLogs
from .records.work_log import WorkLog
from .service.daily_status import DailyStatusReader
from .service.listings import Listings
from .service.metrics import board_metrics
from .service.news import Announcer
from .service.prompt import LEAD_PROMPT
from .service.recipe_tools import RecipeTools
from .service.routes import board_routes
from .service.service import BoardService
from .service.skills import register_skills
from .service.steering import SteeringTools
from .service.tools import BoardTools
from .settings import BoardSettings
from .team import board_folder, open_loop

log = logging.getLogger(__name__)


def register(registry: Registry) -> None:
    host, settings = registry.host, registry.config(BoardSettings)
    beads = BeadsFolder.at(board_folder(host.root, host.config, settings))
    data = data_folder(host.root, beads)
    host.sandbox.hide(beads.folder)

    journal, work_log = Journal(data / "journal.sqlite3"), WorkLog(data / "loop.sqlite3", utc_now)
    board, logs = Board(Store(beads, journal, utc_now)), FeatureLogs(data / "logs")
    service = BoardService(board, work_log, logs)
    daily_status = DailyStatusReader(host, service)
    intake = Intake(service, registry.require(Forges), settings.issue_label)

    async def start() -> None:
        """The forge is opened only now, since a plugin that loads later may register its kind."""
        await work_log.open()
        service.loop = await open_loop(registry, settings, service, logs, data)
        await intake.open()

    async def run_loop() -> None:
        if service.loop and settings.loop_enabled:
            await service.loop.run()

    async def close() -> None:
        if service.loop:
            await service.loop.close()
        with closing(journal), closing(work_log):
            await board.close()

    def pages() -> Pages:
        from .console.pages import board_pages

        return board_pages(service, daily_status)

    registry.register_pages(pages)
    register_skills(registry, service)
    registry.register_prompt(LEAD_PROMPT)
    registry.register_routes([*Listings(host, service, daily_status).table(), *board_routes(host.tools, service)])
    registry.register_public_routes([web.post("/webhook/pr", registry.require(Forges).news.webhook)])
    BoardTools(service).register(registry)
    SteeringTools(service).register(registry)
    RecipeTools(service).register(registry)
    intake.register(registry)
    registry.register_metrics(partial(board_metrics, service))
    registry.open_to_pm()
    registry.register_service("The board watcher", board.watch)
    registry.register_service("The board's news", Announcer(host, board, data / "announced.json").run)
    registry.register_service("The team's loop", run_loop)
    registry.on_start(start)
    registry.on_stop(close)
    if beads.dolt:
        log.warning("%s is Dolt-backed, so %s is only an export.", beads.folder, beads.file.name)
