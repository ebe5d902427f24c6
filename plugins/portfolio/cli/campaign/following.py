"""Following a campaign until it rests."""

import time
from typing import Any

from protoagent.sdk import PeerError, say

from .own_pm import Caller
from .printing import headline

POLL_S = 0.25
PROGRESS_S = 3


def follow(call: Caller, name: str, *, quiet: bool) -> Any:
    """A PM that restarts meanwhile is waited for."""
    said, said_at, heard_at = "", 0.0, time.monotonic()
    while True:
        asked_at = time.monotonic()
        try:
            status, heard_at = call("portfolio_campaign_status", name=name, items=False), time.monotonic()
        except PeerError as error:
            if error.code != "peer_unreachable" or time.monotonic() - heard_at > 10 * PROGRESS_S:
                raise
        else:
            if status["resting"]:
                return call("portfolio_campaign_status", name=name)
            if not quiet and headline(status) != said and heard_at - said_at > PROGRESS_S:
                say(said := headline(status))
                said_at = heard_at
        time.sleep(min(max(POLL_S, 20 * (time.monotonic() - asked_at)), PROGRESS_S))  # A large one costs more to read.
