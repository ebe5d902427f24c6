"""What other plugins may use."""

from .a2a_client import Reply, send_message
from .jobs import Delegate, Delegates, DelegateSettings, Job, Outcome
from .plugin import read_settings
from .presets import coder_config, installed_presets, why_cannot_start
from .trial import try_login
from .trouble import Trouble

__all__ = [
    "Delegate",
    "DelegateSettings",
    "Delegates",
    "Job",
    "Outcome",
    "Reply",
    "Trouble",
    "coder_config",
    "installed_presets",
    "read_settings",
    "send_message",
    "try_login",
    "why_cannot_start",
]
