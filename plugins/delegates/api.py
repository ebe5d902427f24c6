"""What other plugins may use."""

from .a2a_client import Reply, send_message
from .jobs import Delegate, Delegates, Job, Outcome
from .presets import coder_config, installed_presets, why_cannot_start
from .trial import try_login
from .trouble import Trouble

__all__ = [
    "Delegate",
    "Delegates",
    "Job",
    "Outcome",
    "Reply",
    "Trouble",
    "coder_config",
    "installed_presets",
    "send_message",
    "try_login",
    "why_cannot_start",
]
