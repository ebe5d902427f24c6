from pathlib import Path
from typing import Protocol

from protoagent.activity.feed import Activity
from protoagent.agent.agent import ModelAgent
from protoagent.tools.registry import Tools


class Owner(Protocol):
    """What the scheduler needs of the `Host` that holds it."""

    tools: Tools
    stopping: bool

    @property
    def root(self) -> Path: ...

    @property
    def activity(self) -> Activity: ...

    @property
    def agent(self) -> ModelAgent: ...
