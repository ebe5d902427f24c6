"""Skills: typed requests that an agent answers over A2A with no model."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from protoagent.errors import BadInput
from protoagent.text import listed, shorten


@dataclass(frozen=True)
class SkillReply:
    text: str
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Skill:
    """`answer` gets the message's data part less its `skill` key, and raises a `ProtoagentError` to refuse."""

    id: str
    description: str
    answer: Callable[[dict[str, Any]], Awaitable[SkillReply]]


class Skills:
    def __init__(self) -> None:
        self._skills: dict[str, Skill] = {}

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._skills.values())

    def add(self, skill: Skill) -> None:
        self._skills[skill.id] = skill

    def get(self, skill_id: str) -> Skill:
        if skill_id not in self._skills:
            raise BadInput(
                f"This agent has no skill named {shorten(skill_id, 80)} (its skills: {listed(self._skills)}); "
                "check its plugins.enabled.",
                code="unknown_skill",
            )
        return self._skills[skill_id]
