"""What is stored about remotes and members."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from protoagent.basics.clock import utc_now
from protoagent.basics.models import Model, Secret, Word
from protoagent.basics.urls import AgentUrl
from protoagent.instance.variables import GATEWAY_KEY
from protoagent.storage.json_file import Document


def _agent_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}", name) or name.lower() == "host":
        raise ValueError("must be up to 64 letters, digits, - and _, must not start with -, and must not be host")
    return name


AgentName = Annotated[Word, AfterValidator(_agent_name)]
"""A field for the name of a remote or a member."""


def new_agent_id(name: str) -> str:
    return f"{name}-{secrets.token_hex(2)}"


class Remote(Model):
    id: str
    name: AgentName
    url: AgentUrl
    token: Secret = ""
    added: datetime = Field(default_factory=utc_now)


class RemoteList(Document):
    remotes: list[Remote] = Field(default_factory=list)


class Member(Model):
    id: str
    name: AgentName
    token: Secret
    port: int = 0
    """The port that was asked for. With 0, each start picks a free one."""
    spawned: bool = False
    """Made on demand by a plugin, which alone may remove it."""
    key_variable: str = GATEWAY_KEY
    """The variable of ours that the member gets as its gateway key. With none, it gets no key."""
    added: datetime = Field(default_factory=utc_now)


@dataclass(frozen=True)
class NewMember:
    """A member for `Fleet.add_members`. `config` is laid over its config.yaml, and the rest is as in `Member`."""

    name: str
    config: Mapping[str, Any]
    port: int = 0
    spawned: bool = False
    key_variable: str = GATEWAY_KEY


class MemberList(Document):
    members: list[Member] = Field(default_factory=list)
