"""Validation alone: nothing here opens a socket or looks a name up."""

import pytest

from protoagent.a2a.screening import Screen
from protoagent.basics.errors import BadInput
from protoagent.config.settings import A2aSettings

NOT_PUBLIC = [
    *("127.0.0.1", "0x7f.1", "2130706433", "0.0.0.0", "LOCALHOST.", "app.localhost", "[::1]", "[::]"),
    *("10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "224.0.0.1", "[fd00::1]", "[fe80::1]", "[fec0::1]"),
    *("169.254.169.254", "100.100.100.200", "Metadata.Google.Internal."),
    *("[::ffff:10.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]", "[::10.0.0.1]"),
]


class Names:
    def __init__(self, **addresses):
        self.addresses = addresses

    async def resolve(self, host, port, family):
        if host not in self.addresses:
            raise OSError("no such name")
        return [{"host": address} for address in self.addresses[host]]


@pytest.mark.parametrize("host", NOT_PUBLIC)
async def test_a_host_that_is_not_public_is_refused_unless_allowed(host):
    with pytest.raises(BadInput, match=r"a2a\.push_allowed_hosts"):
        await Screen([], Names()).check(f"http://{host}:8000/hook")
    allowed = A2aSettings(push_allowed_hosts=[host]).push_allowed_hosts
    await Screen(allowed, Names()).check(f"http://{host}:8000/hook")


@pytest.mark.parametrize(
    "url",
    ["", "hook", "file:///x", "http://", "http://a:b@hook/", "http://[", "http://a..b", "http://hook:x", "http://typo"],
)
async def test_what_is_not_a_usable_url_is_refused(url):
    with pytest.raises(BadInput, match="The push URL"):
        await Screen([], Names(hook=["1.2.3.4"])).check(url)


async def test_a_name_is_judged_by_all_its_addresses_each_time_it_is_used():
    names = Names(hook=["1.2.3.4", "2600::1", "64:ff9b::102:304"])
    await Screen([], names).check("https://HOOK/path?key=1")
    names.addresses["hook"].append("10.0.0.1")
    with pytest.raises(BadInput, match="not a public address"):
        await Screen([], names).resolve("hook")
    assert len(await Screen(["hook"], names).resolve("hook")) == 4


@pytest.mark.parametrize("typed", ["http://hook", "hook:8000", "*.hook", "10.0.0.0/8"])
def test_an_allowed_host_that_could_never_match_is_a_config_error(typed):
    with pytest.raises(ValueError, match="no scheme, port or wildcard"):
        A2aSettings(push_allowed_hosts=[typed])
