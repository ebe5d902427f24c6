"""The A2A server, on a2a-sdk."""

import os

# a2a-sdk reads this as it loads. Otherwise it traces every call if OpenTelemetry is installed, as it is for MCP.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
