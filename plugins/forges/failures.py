"""Which of a forge's failures will not pass by themselves."""

from protoagent.sdk import PeerError, ProtoagentError

from .offers import InTheWay
from .repos.remote import PushRefused


def needs_person_to_mend(error: ProtoagentError) -> bool:
    """An outage, a rate limit or a base that has just moved is only waited out."""
    if isinstance(error, InTheWay | PushRefused) or error.code in ("no_token", "needs_login"):
        return True
    return isinstance(error, PeerError) and error.peer_status in (401, 403, 404)
