"""The agent card, and the address that it gives."""

import ipaddress
from typing import Any

from a2a.types import a2a_pb2 as pb
from aiohttp import web

from protoagent import __version__
from protoagent.basics.addresses import ip_address
from protoagent.basics.urls import agent_url
from protoagent.host.host import Host

MODES = ["text/plain", "application/json"]
FORWARDED_HEADERS = "Forwarded, X-Forwarded-Proto, X-Forwarded-Host, X-Forwarded-Prefix"

_CHAT = pb.AgentSkill(id="chat", name="chat", description="Answers free text, using its tools.", tags=["chat"])


def agent_card(host: Host, base_url: str, version: str = "1.0") -> pb.AgentCard:
    card = pb.AgentCard(
        name=host.name,
        description="A protoagent daemon.",
        version=__version__,
        supported_interfaces=[
            pb.AgentInterface(url=f"{base_url}/a2a", protocol_binding="JSONRPC", protocol_version=version)
        ],
        capabilities=pb.AgentCapabilities(streaming=True, push_notifications=True),
        default_input_modes=MODES,
        default_output_modes=MODES,
        skills=[pb.AgentSkill(id=it.id, name=it.id, description=it.description, tags=[it.id]) for it in host.skills],
    )
    if host.agent.configured:
        card.skills.append(_CHAT)
    if host.settings.auth.token:
        card.security_schemes["bearer"].http_auth_security_scheme.scheme = "bearer"
        card.security_requirements.add().schemes.get_or_create("bearer")
    return card


def public_url(host: Host, request: web.Request) -> str:
    if host.settings.a2a.public_url:
        return host.settings.a2a.public_url
    trusted = _is_among(request.remote or "", host.settings.a2a.trusted_proxies)
    try:
        return agent_url(_forwarded_url(request) if trusted else f"{request.scheme}://{request.host}")
    except ValueError:
        return host.url


def _is_among(remote: str, networks: list[str]) -> bool:
    address = ip_address(remote)
    return bool(address and any(address in ipaddress.ip_network(it) for it in networks))


def _forwarded_url(request: web.Request) -> str:
    """Proxies append, so only the last value is the trusted one's own; earlier ones may be the caller's."""
    standard: Any = request.forwarded[-1] if request.forwarded else {}

    def said(name: str) -> str:
        values = ",".join(request.headers.getall(f"X-Forwarded-{name}", []))
        return values.rpartition(",")[2].strip() or str(standard.get(name.lower(), ""))

    return f"{said('Proto') or request.scheme}://{said('Host') or request.host}/{said('Prefix').strip('/')}"
