"""Other agents' URLs, and the addresses that must never be called."""

import ipaddress
import re
from typing import Annotated

from pydantic import AfterValidator
from yarl import URL

from protoagent.basics.addresses import ip_address
from protoagent.basics.models import Word

_METADATA_HOSTS = {"metadata.google.internal", "100.100.100.200", "fd00:ec2::254"}


def is_metadata(host: str) -> bool:
    """Link-local and cloud metadata addresses, which hand out the machine's credentials."""
    address = ip_address(host)
    return str(address or host).lower().rstrip(".") in _METADATA_HOSTS or bool(address and address.is_link_local)


def agent_url(typed: str) -> str:
    """An agent's base URL, however it was typed: with a trailing slash, with /a2a, or in capitals."""
    try:
        url = URL(typed)
        host = url.host
        (host or "").encode("idna")  # As the resolver will: it fails on an empty or overlong label.
    except ValueError:
        raise ValueError("is not a URL") from None
    if url.scheme not in ("http", "https") or not host or re.search(r"\s", typed):
        raise ValueError("must look like http://host:port")
    if url.user or url.password or url.query_string or url.fragment:
        raise ValueError("must not hold a password, a query or a fragment; give the token on its own")
    if is_metadata(host):
        raise ValueError("is a link-local or cloud metadata address")
    return str(url.origin()) + re.sub(r"(?i)/+(a2a/*)?$", "", url.raw_path)


def networks(typed: list[str]) -> list[str]:
    try:
        return [str(ipaddress.ip_network(it, strict=False)) for it in typed]
    except ValueError:
        raise ValueError("must hold addresses or networks, such as 127.0.0.1 or 10.0.0.0/8") from None


def host_name(typed: str) -> str:
    """One spelling for a host, to compare by."""
    bare = typed.strip("[]").lower().rstrip(".")
    return str(ip_address(bare) or bare.encode("idna").decode())


def host_names(typed: list[str]) -> list[str]:
    if not all(ip_address(it.strip("[]")) or re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", it) for it in typed):
        raise ValueError("must hold host names or addresses, with no scheme, port or wildcard")
    return [host_name(it) for it in typed]


AgentUrl = Annotated[Word, AfterValidator(agent_url)]
"""A field for another agent's URL, checked and put in its usual form."""
