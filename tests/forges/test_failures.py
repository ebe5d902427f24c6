import pytest

from protoagent.sdk import PeerError
from protoagent_plugins.forges.api import NotYet, PushRefused, needs_person_to_mend
from protoagent_plugins.forges.offers import InTheWay


@pytest.mark.parametrize(
    ("error", "needs_person"),
    [
        (InTheWay("Merging would overwrite uncommitted edits."), True),
        (PushRefused("The base is protected."), True),
        (PeerError("The token has expired.", peer_status=401), True),
        (PeerError("The token's command failed.", code="no_token"), True),
        (NotYet("main moved while the merge was being checked."), False),
        (PeerError("The forge is down.", peer_status=502), False),
        (PeerError("The rate limit is used up.", code="rate_limited"), False),
    ],
)
def test_only_a_failure_that_will_not_pass_needs_a_person(error, needs_person):
    assert needs_person_to_mend(error) == needs_person
