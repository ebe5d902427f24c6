import pytest

from tests.support.portfolio import start_fleet
from tests.support.servers import forward


@pytest.fixture
def fleet(daemons):
    return start_fleet(daemons)


@pytest.fixture
def via_proxy(server):
    """Put a proxy between a PM and a team. It forwards until the test gives it another `answer`."""

    def reroute(pm, team):
        proxy = server(lambda request: forward(request, team.url))
        pm.ok("PATCH", f"/api/fleet/remotes/{team.name}", {"url": proxy.url, "token": team.token})
        return proxy

    return reroute
