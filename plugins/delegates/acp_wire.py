"""What the daemon and its ACP client process say to each other, as one JSON object a line."""

from typing import Literal

from protoagent.sdk import Model


class Turn(Model):
    """The first line to the client. Verdicts follow, and the end of its input cancels the turn."""

    argv: list[str]
    folder: str
    env: dict[str, str]
    prompt: str
    auth_method: str = ""


class Action(Model):
    """Something that the agent wants leave to do."""

    number: int
    kind: str
    title: str
    paths: list[str]
    details: str


class Verdict(Model):
    number: int
    allowed: bool


class Report(Model):
    """A line from the client. Each one shows that the agent is alive."""

    kind: Literal["alive", "said", "note", "asks", "ended"]
    text: str = ""
    action: Action | None = None
    failure: str = ""
    tokens: int | None = None
    cost_usd: float | None = None
