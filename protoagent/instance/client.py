"""How client commands reach a daemon."""

import json
import re
import ssl
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import quote

import httpx
import typer

from protoagent.basics.errors import BadInput, ConfigError, PeerError
from protoagent.basics.redaction import remember_secret
from protoagent.basics.sse import EventReader
from protoagent.instance.current import environment
from protoagent.instance.paths import address_file, instance_root, lock_file
from protoagent.instance.tokens import RunningToken, is_locked, running_token

DEFAULT_URL = "http://127.0.0.1:7870"

UrlOption = Annotated[
    str | None,
    typer.Option("--url", help=f"The daemon. Default: PROTOAGENT_URL, this instance's daemon, or {DEFAULT_URL}."),
]
"""A command's `--url` option."""
TokenOption = Annotated[
    str | None,
    typer.Option("--token", help="Its token. Default: A2A_AUTH_TOKEN, or this instance's for its own daemon."),
]
"""A command's `--token` option."""
JsonOption = Annotated[bool, typer.Option("--json", help="Print the tool's result as JSON.")]
"""A command's `--json` option."""


class Client:
    """Calls a running daemon from a command. With no URL or token, it finds this instance's."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.url = _base_url((url or environment().get("PROTOAGENT_URL") or _local_url()).strip())
        hooks = [_add_own_token] if token is None else []
        token = remember_secret((environment().get("A2A_AUTH_TOKEN", "") if token is None else token).strip())
        if not (token.isascii() and token.isprintable()):
            raise BadInput("The token must be printable ASCII; check --token and A2A_AUTH_TOKEN.")
        # Loading the certificate store takes longer than the call itself, so plain HTTP gets an empty one.
        tls = ssl.create_default_context() if self.url.startswith("https") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.http = httpx.Client(
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(None, connect=10),
            verify=tls,
            trust_env=False,
            event_hooks={"request": [] if token else hooks},
        )

    def console_link(self) -> str:
        """The console's address, with a code that signs in once if the daemon has a token."""
        url = httpx.URL(self.url)
        own = _own_daemon(url)
        return str(url.copy_with(host=own[1]) if own else self.url) + str(self.request("POST", "/console/link")["path"])

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """Call a tool. Arguments that are None are left to the tool's defaults."""
        given = {name: value for name, value in arguments.items() if value is not None}
        return self.request("POST", f"/api/tools/{quote(tool, safe='')}", given)

    def request(self, method: str, path: str, body: Any = None) -> Any:
        try:
            response = self.http.request(method, self.url + path, json=body)
            result = response.json()
        except UnicodeEncodeError:
            raise BadInput("An argument is not valid UTF-8 text.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise PeerError(
                f"No daemon answered at {self.url} ({error}); start one with `protoagent up` or `protoagent serve`, "
                "or pass --url.",
                code="peer_unreachable",
            ) from None
        except ValueError:
            result = None
        if not isinstance(result, dict):
            raise PeerError(f"{self.url} answered {response.status_code}, but not as a daemon would; check --url.")
        if not response.is_success:
            detail = str(result.get("detail", f"{self.url} answered {response.status_code}."))
            raise PeerError(detail, code=result.get("code"), peer_status=response.status_code)
        return result


def _own_daemon(url: httpx.URL) -> tuple[RunningToken, str] | None:
    """If `url` means the daemon that is listening for this instance: its token, and its numeric address.

    That address is used in place of a name. `localhost` may lead to ::1 first, where another user can take the port.
    """
    with suppress(ConfigError):
        shared = running_token(instance_root()) if url.scheme == "http" else None
        if shared and (address := shared.address_for(url.host, url.port or 80)):
            return shared, address
    return None


def _add_own_token(request: httpx.Request) -> None:
    if not (own := _own_daemon(request.url)):
        return
    shared, address = own

    def check_once_connected(step: str, _: object) -> None:
        if step.endswith("send_request_headers.started") and _own_daemon(request.url) != own:
            raise httpx.ConnectError("it has just stopped")

    request.url = request.url.copy_with(host=address)
    request.headers["Authorization"] = f"Bearer {remember_secret(shared.token)}"
    request.extensions["trace"] = check_once_connected


def _base_url(typed: str) -> str:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(typed if "://" in typed else f"http://{typed}")
        named = re.fullmatch(rb"[\w.:-]+", url.host.encode("idna"))
        if url.scheme in ("http", "https") and named and 0 <= (url.port or 0) < 2**16 and not url.userinfo:
            return str(url).rstrip("/").removesuffix("/a2a")
    raise BadInput("The daemon's URL must look like http://host:port; check --url and PROTOAGENT_URL.")


def _local_url() -> str:
    """An instance that was asked for by name never falls back on the default port, which may be another's."""
    with suppress(OSError, ValueError, KeyError), lock_file(instance_root()).open("rb") as lock:
        if is_locked(lock):  # The port of a daemon that was killed may be a stranger's by now.
            return str(json.loads(address_file(instance_root()).read_bytes())["url"])
    if any(environment().get(f"PROTOAGENT_{name}") for name in ("HOME", "INSTANCE", "BOX_ROOT")):
        raise PeerError(
            f"No daemon is running for {instance_root()}; start one with `protoagent up` or `protoagent serve`, "
            "or pass --url.",
            code="peer_unreachable",
        )
    return DEFAULT_URL


def read_events(response: httpx.Response) -> Iterator[Any]:
    """The data of each server-sent event, parsed."""
    reader = EventReader()
    for piece in response.iter_bytes():
        yield from map(json.loads, reader.data_in(piece))
