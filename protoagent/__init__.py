"""The protoagent host. Plugins import `protoagent.sdk` and nothing else from here."""

__version__ = "0.3.0"
