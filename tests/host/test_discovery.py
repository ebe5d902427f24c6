import httpx
import pytest

from protoagent.basics.errors import ConfigError
from protoagent.config.cascade import Config, Layer
from protoagent.config.settings import DiscoverySettings
from tests.support.servers import Answer


@pytest.mark.processes
def test_discovery_finds_co_located_and_configured_agents_when_asked(daemons, server):
    agent, website = server(lambda _: Answer({"name": "far"})), server(lambda _: Answer(b"<html>"))
    ports = [httpx.URL(it.url).port for it in (agent, website)]
    box = {"PROTOAGENT_BOX_ROOT": str(daemons.folder / "homes")}
    near, dead = daemons.start("near", token="a-long-token"), daemons.start("dead")
    dead.kill()
    pm = daemons.pm(env=box, token="the-pms-token", config={"fleet": {"discovery": {"ports": ports}}})
    assert agent.requests == []

    found = pm.ok("GET", "/api/fleet/discover")["discovered"]
    assert {(it["name"], it["url"]) for it in found} == {("near", near.url), ("far", agent.url)}
    assert [it.headers.get("authorization") for it in agent.requests + website.requests] == [None, None]
    pm.add(near, url=near.url.replace("127.0.0.1", "localhost"))
    assert pm.cli("fleet", "discover").stdout.split() == ["NAME", "URL", "far", agent.url]


def test_nothing_is_probed_unless_it_is_configured():
    assert DiscoverySettings().targets() == []
    assert DiscoverySettings(port_min=5, port_max=6).targets() == [("127.0.0.1", 5), ("127.0.0.1", 6)]


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"port_min": 1, "port_max": 65535}, "limit"), ({"port_min": 1}, "both"), ({"hosts": ["http://x"]}, "hosts.0")],
)
def test_a_bad_range_is_refused(given, cause):
    with pytest.raises(ConfigError, match=cause):
        Config([Layer("a.yaml", {"fleet": {"discovery": given}})])
