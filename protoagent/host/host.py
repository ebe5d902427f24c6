"""The parts of a running daemon that its routes and plugins share."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from protoagent.activity.feed import Activity
from protoagent.agent.agent import ModelAgent
from protoagent.agent.chat import Chat
from protoagent.approvals.store import Approvals
from protoagent.basics.clock import utc_now
from protoagent.basics.concurrency import Signal
from protoagent.config.cascade import Config
from protoagent.config.settings import Settings
from protoagent.fleet.fleet import Fleet
from protoagent.fleet.peers import Peers
from protoagent.host.launch import Launch
from protoagent.host.sandbox import open_sandbox
from protoagent.host.setup_check import SetupCheck
from protoagent.instance.current import Instance
from protoagent.jobs.sandbox.sandbox import Sandbox
from protoagent.jobs.shared import Shared
from protoagent.plugins.catalog import Catalog
from protoagent.scheduler.scheduler import Scheduler
from protoagent.server.sessions import Sessions
from protoagent.tools.registry import Tools
from protoagent.tools.skills import Skills

Hook = Callable[[], Awaitable[None]]


@dataclass
class Host:
    """One running instance: a PM, a team, or any other daemon. A process may hold many."""

    instance: Instance
    config: Config
    shared: Shared
    fleet: Fleet
    peers: Peers
    tools: Tools = field(default_factory=Tools)
    skills: Skills = field(default_factory=Skills)
    plugins_in_use: ExitStack = field(default_factory=ExitStack)
    """Its claims on the code of plugins that are not bundled."""
    url: str = ""
    """Where this daemon listens; empty until it does."""
    started_at: datetime = field(default_factory=utc_now)
    launch: Launch | None = None
    """Set by a command whose daemon can restart itself."""
    restarting: bool = False
    """Once it has stopped, its process turns into `launch`."""
    stopping: bool = False
    stop_requested: Signal = field(default_factory=Signal)
    """Sent as `stopping` turns true, so that requests which are waiting for something can end."""

    @property
    def root(self) -> Path:
        """The instance root, where all state is kept."""
        return self.instance.root

    @cached_property
    def activity(self) -> Activity:
        return Activity(self.root / "activity.sqlite3")

    @cached_property
    def plugins(self) -> Catalog:
        return Catalog(self.root, self.config)

    @cached_property
    def approvals(self) -> Approvals:
        return Approvals(self.root / "approvals.sqlite3")

    @cached_property
    def sandbox(self) -> Sandbox:
        return open_sandbox(self.root, self.config, self.shared)

    @cached_property
    def sessions(self) -> Sessions:
        return Sessions(self.settings.auth.token, self.root / "sessions.json")

    @cached_property
    def setup_check(self) -> SetupCheck:
        return SetupCheck(self.instance, self.config.stand_in)

    def console_path(self) -> str:
        """What follows the daemon's URL in a link to the console. With a token set, the link signs in once."""
        return f"/#sign-in={self.sessions.new_code()}" if self.settings.auth.token else "/"

    @cached_property
    def scheduler(self) -> Scheduler:
        return Scheduler(self)

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def name(self) -> str:
        return self.settings.identity.name

    @cached_property
    def agent(self) -> ModelAgent:
        return ModelAgent(self.root, self.settings, self.tools)

    @cached_property
    def chat(self) -> Chat:
        return Chat(self.agent)

    def stop(self, *, restart: bool = False) -> None:
        """A plain stop also calls off a restart that was asked for."""
        self.restarting = restart and (self.restarting or not self.stopping)
        self.stopping = True
        self.stop_requested.notify()
