"""What other plugins may use."""

from .a2a_client import Reply, send_message
from .jobs import Delegate, Delegates, Job, Outcome

__all__ = ["Delegate", "Delegates", "Job", "Outcome", "Reply", "send_message"]
