import pytest

CARD = "/.well-known/agent-card.json"
FORWARDED = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "agents.example", "X-Forwarded-Prefix": "/api/"}


@pytest.fixture(scope="module")
def proxied(shared_daemons):
    return shared_daemons.start("proxied", {"a2a": {"trusted_proxies": ["127.0.0.0/8"]}}, token="proxied-token")


def url_in_card(daemon, headers):
    return daemon.ok("GET", CARD, headers=headers)["supportedInterfaces"][0]["url"]


def test_the_card_needs_no_token_and_says_that_calls_do(agent):
    response = agent.request("GET", CARD, headers={"Authorization": ""})
    card = response.json()
    assert card["capabilities"] == {"streaming": True, "pushNotifications": True}
    assert card["securitySchemes"] == {"bearer": {"httpAuthSecurityScheme": {"scheme": "bearer"}}}
    assert list(card["securityRequirements"][0]["schemes"]) == ["bearer"]
    assert agent.request("GET", CARD, headers={"If-None-Match": response.headers["ETag"]}).status_code == 304


def test_a_0_3_card_is_there_for_those_who_ask(agent):
    card = agent.ok("GET", "/.well-known/agent.json")
    assert (card["url"], card["protocolVersion"], card["security"]) == (f"{agent.url}/a2a", "0.3.0", [{"bearer": []}])
    assert agent.ok("GET", CARD, headers={"A2A-Version": "0.3"}) == card


def test_forwarded_headers_count_only_from_a_trusted_proxy(agent, proxied):
    assert url_in_card(agent, FORWARDED) == f"{agent.url}/a2a"
    assert url_in_card(proxied, FORWARDED) == "https://agents.example/api/a2a"


def test_only_the_nearest_proxys_word_counts_and_nonsense_does_not(proxied):
    assert url_in_card(proxied, {"X-Forwarded-Host": "forged.example, real.example"}) == "http://real.example/a2a"
    standard = {"Forwarded": 'host=forged.example, proto=https;host="real.example:8443"'}
    assert url_in_card(proxied, standard) == "https://real.example:8443/a2a"
    assert url_in_card(proxied, {"X-Forwarded-Proto": "javascript"}) == f"{proxied.url}/a2a"


def test_a_public_url_wins(daemons):
    config = {"a2a": {"public_url": "https://file.example", "trusted_proxies": ["127.0.0.1"]}}
    daemon = daemons.start("public", config, env={"A2A_PUBLIC_URL": "HTTPS://Env.Example/team/a2a/"})
    assert url_in_card(daemon, FORWARDED) == "https://env.example/team/a2a"
