from protoagent.sdk import JsonFile, Pages, Registry

from .catalog import Flows, Variants
from .ceilings import Ceilings
from .history import History
from .hosted import HostedEngine
from .routes import FlowRoutes
from .tools import FlowTools
from .variants import VariantEditor


def register(registry: Registry) -> None:
    host = registry.host
    variants = JsonFile(host.root / "flows" / "variants.json", Variants)
    flows = Flows(variants)
    engine = HostedEngine(host, flows, registry.config(Ceilings))
    tools = FlowTools(host, engine)

    def pages() -> Pages:
        from .console.pages import flow_pages

        return flow_pages(flows)

    registry.provide(Flows, flows)
    registry.provide(History, History(engine))
    registry.register_pages(pages)
    registry.register_v1_routes(FlowRoutes(engine, VariantEditor(flows, variants)).table())
    registry.register_tool(tools.run_flow, on_demand=True)
    registry.register_tool(tools.get_execution, read_only=True, on_demand=True)
    registry.register_tool(tools.ask_user, on_demand=True)
    registry.register_tool(tools.get_answer, read_only=True, on_demand=True)
    registry.register_service("Resuming flows", engine.resume)
    registry.on_stop(engine.close)
