from protoagent.agent.agent import ModelAgent
from protoagent.settings import Settings
from protoagent.tools import Tools
from tests.support.gateway import says


async def test_a_turn_is_answered(gateway, tmp_path):
    gateway.script(says("Hello there."))
    agent = ModelAgent(tmp_path, Settings.model_validate(gateway.config), Tools())
    assert (await agent.run_turn("Hi", context_id="c", turn_id="t")).text == "Hello there."
    await agent.close()
