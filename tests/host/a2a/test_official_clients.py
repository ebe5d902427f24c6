import json
import os
import subprocess
from pathlib import Path

import httpx
import pytest
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_text_message
from a2a.types import a2a_pb2 as pb
from a2a.utils.errors import InvalidParamsError

JS_FOLDER = os.environ.get("TEST_A2A_JS")


def saying(text):
    return pb.SendMessageRequest(message=new_text_message(text, role=pb.ROLE_USER))


@pytest.mark.parametrize("card", ["/.well-known/agent-card.json", "/.well-known/agent.json"], ids=["1.0", "0.3"])
async def test_the_python_client_streams_gets_subscribes_and_cancels(agent, card):
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {agent.token}"}, trust_env=False) as http:
        client = await create_client(agent.url, ClientConfig(httpx_client=http), relative_card_path=card)
        events = [event async for event in client.send_message(saying("count"))]
        assert events[-1].status_update.status.state == pb.TASK_STATE_COMPLETED
        task = await client.get_task(pb.GetTaskRequest(id=events[0].task.id))
        assert task.artifacts[0].parts[0].text == "I counted."

        holding = client.send_message(saying("hold"))
        task = (await anext(holding)).task
        following = client.subscribe(pb.SubscribeToTaskRequest(id=task.id))
        assert (await anext(following)).task.id == task.id
        await client.cancel_task(pb.CancelTaskRequest(id=task.id))
        for events in (holding, following):
            assert [it async for it in events][-1].status_update.status.state == pb.TASK_STATE_CANCELED

        with pytest.raises(InvalidParamsError, match="That will not do"):
            await anext(client.send_message(saying("refuse")))


@pytest.mark.skipif(not JS_FOLDER, reason="set TEST_A2A_JS to a folder where npm installed @a2a-js/sdk")
def test_the_javascript_client_sends_streams_lists_and_cancels(agent):
    done = subprocess.run(
        ["node", "--input-type=module", "-", agent.url],
        input=Path(__file__).with_name("client.mjs").read_text(),
        env={**os.environ, "A2A_AUTH_TOKEN": agent.token},
        cwd=JS_FOLDER,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert "That will not do." in seen.pop("refused")
    assert seen == {
        "sent": "second: echo",
        "got": "second: echo",
        "streamed": ["task", "statusUpdate", "artifactUpdate"],
        "listed": [True],
        "cancelled": "TASK_STATE_CANCELED",
    }
