import pytest

from tests.support.a2a import agent_config


@pytest.fixture(scope="module")
def agent(shared_daemons):
    config = agent_config(push_allowed_hosts=["127.0.0.1"]) | {"auth": {"pm_token": "narrow-token"}}
    return shared_daemons.start("agent", config, token="agent-token")
