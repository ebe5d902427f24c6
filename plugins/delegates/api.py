"""What other plugins may use."""

from .a2a_client import Reply, send_message
from .jobs import Delegate, Delegates, Job, Outcome
from .presets import coder_config, installed_presets, why_cannot_start

__all__ = [
    "Delegate",
    "Delegates",
    "Job",
    "Outcome",
    "Reply",
    "coder_config",
    "installed_presets",
    "send_message",
    "why_cannot_start",
]
