"""The A2A server, on a2a-sdk.

a2a-sdk imports its optional extras whenever those happen to be installed, which costs an idle daemon
about 25 MiB. None is used here, so they are hidden while the SDK first loads. So are its models of A2A 0.3,
another 2.5 MiB, which only a 0.3 caller needs, and its push sender, which brings httpx and which ours replaces.
"""

import importlib
import os
import sys
from types import SimpleNamespace
from typing import Any

_UNUSED_EXTRAS = (
    "sqlalchemy",
    "starlette",
    "sse_starlette",
    "fastapi",
    "grpc",
    "opentelemetry",
    "httpx2",
)
_PUSH_SENDER = "a2a.server.tasks.base_push_notification_sender"
_CONVERSIONS = "a2a.compat.v0_3.conversions"


def _to_compat_agent_card(card: object) -> Any:
    return importlib.import_module(_CONVERSIONS).to_compat_agent_card(card)


def _load_sdk() -> None:
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
    stand_ins: dict[str, Any] = dict.fromkeys(_UNUSED_EXTRAS)
    stand_ins[_CONVERSIONS] = SimpleNamespace(to_compat_agent_card=_to_compat_agent_card)
    stand_ins[_PUSH_SENDER] = SimpleNamespace(BasePushNotificationSender=None)
    hidden = {name: it for name, it in stand_ins.items() if name not in sys.modules}
    sys.modules.update(hidden)
    try:
        importlib.import_module("a2a.server.request_handlers")
    finally:
        for name in hidden:
            del sys.modules[name]


_load_sdk()
