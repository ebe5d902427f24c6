from protoagent.sdk import Host, JsonFile, Pages, Registry

from .actions.history import History
from .actions.management import FlowManagement
from .actions.routes import flow_routes
from .actions.tools import FlowTools
from .actions.variants import VariantEditor
from .hosting.hosted import HostedEngine
from .hosting.retention import keep_pruning
from .model.definitions import Variants
from .running.catalog import Flows
from .settings import FlowSettings


def register(registry: Registry) -> None:
    host = registry.host
    variants = JsonFile(host.root / "flows" / "variants.json", Variants)
    flows = Flows(variants)
    settings = registry.config(FlowSettings)
    engine = _engine(host, flows, settings)
    tools, history = FlowTools(host, engine), History(engine)

    def pages() -> Pages:
        from .console.pages import FlowPages

        return FlowPages(flows, history).pages()

    registry.provide(Flows, flows)
    registry.provide(History, history)
    registry.register_pages(pages)
    registry.register_v1_routes(flow_routes(host.tools, engine))
    FlowManagement(engine, VariantEditor(flows, variants), history).register(registry)
    registry.register_tool(tools.run_flow, on_demand=True)
    registry.register_tool(tools.get_execution, read_only=True, on_demand=True)
    registry.register_tool(tools.ask_user, on_demand=True)
    registry.register_tool(tools.get_answer, read_only=True, on_demand=True)
    registry.register_service("Running flows", engine.resume)
    registry.register_service("Removing old executions", lambda: keep_pruning(engine, settings.keep_days))
    registry.on_stop(engine.close)


def _engine(host: Host, flows: Flows, settings: FlowSettings) -> HostedEngine:
    if not settings.postgres_url:
        return HostedEngine(host, flows, settings)
    from .workers.shared import SharedEngine

    return SharedEngine(host, flows, settings)
