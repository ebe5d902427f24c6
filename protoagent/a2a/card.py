"""The agent card."""

from a2a.types import a2a_pb2 as pb

from protoagent import __version__
from protoagent.host import Host

MODES = ["text/plain", "application/json"]


def agent_card(host: Host, base_url: str) -> pb.AgentCard:
    card = pb.AgentCard(
        name=host.name,
        description="A protoagent daemon.",
        version=__version__,
        supported_interfaces=[
            pb.AgentInterface(url=f"{base_url}/a2a", protocol_binding="JSONRPC", protocol_version="1.0")
        ],
        capabilities=pb.AgentCapabilities(streaming=False, push_notifications=False),
        default_input_modes=MODES,
        default_output_modes=MODES,
        skills=[pb.AgentSkill(id=it.id, name=it.id, description=it.description, tags=[it.id]) for it in host.skills],
    )
    if host.settings.auth.token:
        card.security_schemes["bearer"].http_auth_security_scheme.scheme = "bearer"
        card.security_requirements.add().schemes.get_or_create("bearer")
    return card
