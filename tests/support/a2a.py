"""A daemon with the A2A tests' plugins, and the calls that those tests make."""

import json
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx

PLUGINS = Path(__file__).parents[1] / "host" / "a2a" / "plugins"


def agent_config(*plugins, **a2a):
    return {"plugins": {"dir": str(PLUGINS), "enabled": list(plugins or ["scripted"])}, "a2a": a2a}


def saying(text, configuration=None, **fields):
    message = {"role": "ROLE_USER", "messageId": str(uuid.uuid4()), "parts": [{"text": text}], **fields}
    return {"message": message, "configuration": configuration or {}}


def held(agent, **configuration):
    """A task that works until `release` is called with its context."""
    return agent.rpc("SendMessage", saying("hold", {"returnImmediately": True, **configuration}))["result"]["task"]


@contextmanager
def stream(agent, method, params, version="1.0"):
    """The stream's lines that are not empty."""
    headers = {"A2A-Version": version} | ({"Authorization": f"Bearer {agent.token}"} if agent.token else {})
    call = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
    with httpx.stream("POST", f"{agent.url}/a2a", json=call, headers=headers, timeout=60, trust_env=False) as response:
        assert response.headers["Content-Type"] == "text/event-stream", response.read()
        yield (line for line in response.iter_lines() if line)


def results(lines):
    return (json.loads(line.removeprefix("data: "))["result"] for line in lines if line.startswith("data: "))
