"""The A2A server, on a2a-sdk.

a2a-sdk and httpx import their optional extras whenever those happen to be installed, which costs an idle daemon
about 25 MiB. None is used here, so they are hidden while the SDK first loads.
"""

import importlib
import os
import sys

_UNUSED_EXTRAS = (
    "sqlalchemy",
    "starlette",
    "sse_starlette",
    "fastapi",
    "grpc",
    "opentelemetry",
    "httpx._main",
    "httpx2",
)


def _load_sdk() -> None:
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
    hidden = [name for name in _UNUSED_EXTRAS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module("a2a.server.request_handlers")
    finally:
        for name in hidden:
            del sys.modules[name]


_load_sdk()
