"""What a plugin's `register(registry)` is given."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from aiohttp import web

from protoagent.basics.errors import ConfigError
from protoagent.host.host import Hook, Host
from protoagent.host.metrics import MetricSource
from protoagent.host.pages import Pages
from protoagent.plugins.manifest import Manifest
from protoagent.scheduler.routines import Routine
from protoagent.tools.registry import Tool, ToolFunction
from protoagent.tools.skills import Skill, TextHandler

if TYPE_CHECKING:
    from a2a.server.agent_execution import AgentExecutor

T = TypeVar("T")


class Registry:
    """Collects what one plugin adds. None of it takes effect unless `register` returns."""

    def __init__(self, host: Host, manifest: Manifest, provided: dict[type, object]) -> None:
        self.host = host
        self.manifest = manifest
        self.provided = dict(provided)
        self.tools: list[Tool] = []
        self.prompts: list[str] = []
        self.routines: dict[str, Routine] = {}
        self.skills: list[Skill] = []
        self.text_handlers: list[TextHandler] = []
        self.executor: AgentExecutor | None = None
        self.routes: list[web.RouteDef] = []
        self.public_routes: list[web.RouteDef] = []
        self.page_loaders: list[Callable[[], Pages]] = []
        self.services: dict[str, Hook] = {}
        self.start_hooks: list[Hook] = []
        self.stop_hooks: list[Hook] = []
        self.metric_sources: list[MetricSource] = []
        self.for_pm = False

    def config(self, shape: type[T], default: Any = None) -> T:
        """The plugin's config section as `shape`. A bad key or value stops the daemon, and names its file."""
        return self.host.config.section(self.manifest.config_section, shape, {} if default is None else default)

    def config_path(self, value: str, *key: int | str) -> Path:
        """The path that `value`, found at `key` in the plugin's section, stands for."""
        return self.host.config.path((self.manifest.config_section, *key), value)

    def config_error(self, problem: str, *key: int | str) -> ConfigError:
        """An error that names the file which sets `key` in the plugin's section."""
        return self.host.config.error((self.manifest.config_section, *key), problem)

    def register_tool(
        self, function: ToolFunction, *, read_only: bool = False, on_demand: bool = False, for_people: bool = False
    ) -> None:
        """Add a tool: an async function from an `Arguments` model to a result model, with a docstring."""
        self.tools.append(Tool.of(function, read_only=read_only, on_demand=on_demand, for_people=for_people))

    def register_prompt(self, text: str) -> None:
        """Add a paragraph to the system prompt of the daemon's turns. Every request pays for it, so keep it short."""
        self.prompts.append(text)

    def register_routine(self, routine: Routine) -> None:
        """Say what a scheduled job does for one of the plugin's tools, and what counts as its news."""
        self.routines |= dict.fromkeys([routine.tool, *routine.also_for], routine)

    def register_skill(self, skill: Skill) -> None:
        """Answer A2A messages whose data part names this skill."""
        self.skills.append(skill)

    def register_text_handler(self, handler: TextHandler) -> None:
        """Answer A2A messages that name no skill. Handlers are asked in load order, and before the model."""
        self.text_handlers.append(handler)

    def register_executor(self, executor: "AgentExecutor") -> None:
        """Give an a2a-sdk executor, in place of the model, the A2A messages that no skill or text handler takes."""
        self.executor = executor

    def register_routes(self, routes: Iterable[web.RouteDef]) -> None:
        """Serve `routes` under /api/plugins/ID, behind the daemon's auth."""
        self.routes += _under(f"/api/plugins/{self.manifest.id}", routes)

    def register_v1_routes(self, routes: Iterable[web.RouteDef]) -> None:
        """Serve `routes` under /api/v1, which all plugins share, behind the daemon's auth."""
        self.routes += _under("/api/v1", routes)

    def register_public_routes(self, routes: Iterable[web.RouteDef]) -> None:
        """Serve `routes` under /plugins/ID with no token asked. Each must check its caller itself."""
        self.public_routes += _under(f"/plugins/{self.manifest.id}", routes)

    def register_pages(self, load: Callable[[], Pages]) -> None:
        """Add pages to the console. `load` is called at the first request for a page."""
        self.page_loaders.append(load)

    def open_to_pm(self) -> None:
        """Let the holder of `auth.pm_token` use this plugin's routes and tools. Skills are always open to it."""
        self.for_pm = True

    def register_service(self, name: str, service: Hook) -> None:
        """Run `service` in the background while the daemon serves. It is restarted if it raises."""
        self.services[name] = service

    def register_metrics(self, source: MetricSource) -> None:
        """Await `source` at each scrape of /metrics, and serve the `Metric`s that it gives."""
        self.metric_sources.append(source)

    def on_start(self, hook: Hook) -> None:
        """Await `hook` before the daemon listens. A `ProtoagentError` from it stops the daemon."""
        self.start_hooks.append(hook)

    def on_stop(self, hook: Hook) -> None:
        """Await `hook` once requests and services have ended."""
        self.stop_hooks.append(hook)

    def provide(self, kind: type[T], value: T) -> None:
        """Offer `value` to the plugins that require this one. `kind` belongs in the plugin's `api` module."""
        self.provided[kind] = value

    def require(self, kind: type[T]) -> T:
        """What a plugin named in the manifest's `requires` provided."""
        return cast(T, self.provided[kind])


def _under(prefix: str, routes: Iterable[web.RouteDef]) -> list[web.RouteDef]:
    return [web.route(route.method, prefix + route.path, route.handler, **route.kwargs) for route in routes]
