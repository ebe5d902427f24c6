"""How a team names its branches and dresses its pull requests."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from protoagent.sdk import Word, listed, one_line, shorten

from ..forges.api import PullOptions, inert_text

MAX_LABEL = 50

_CONVENTIONAL = re.compile(
    r"(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^()]+\))?!?: \S", re.IGNORECASE
)
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_PLACEHOLDERS = ("{subject}", "{title}", "{id}")
_BRANCH_PREFIX = re.compile(r"(?!refs/|HEAD/|.*(?:\.\.|\.lock/|\./))(?:\w[\w.+-]*/)*\w[\w.+-]*[/_-]", re.ASCII)
_LOGIN = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?", re.ASCII)


def _branch_prefix(typed: str) -> str:
    prefix = f"{typed}/" if typed[-1:].isalnum() else typed
    if len(prefix) > 100 or not _BRANCH_PREFIX.fullmatch(prefix):
        raise ValueError("must be the start of a branch's name that ends in /, - or _, such as agent/ or bot-")
    return prefix


def _title(template: str) -> str:
    used = [found[0] for found in _PLACEHOLDER.finditer(template)]
    if unknown := [it for it in used if it not in _PLACEHOLDERS]:
        raise ValueError(f"has {unknown[0]}, which is none of {listed(_PLACEHOLDERS)}")
    if not {"{subject}", "{title}"} & set(used):
        raise ValueError("must have {title} or {subject} in it")
    if template != one_line(template) or set(_PLACEHOLDER.sub("", template)) & set("{}"):
        raise ValueError("must be one line, with braces only around a placeholder")
    return template


def _label(name: str) -> str:
    if len(name) > MAX_LABEL or "," in name or name != one_line(name):
        raise ValueError(f"must be a label's name: one line of up to {MAX_LABEL} characters, with no comma")
    return name


BranchPrefix = Annotated[Word, AfterValidator(_branch_prefix)]
Label = Annotated[Word, AfterValidator(_label)]


class PullHabits(PullOptions):
    title: Annotated[Word, AfterValidator(_title)] = Field(
        "{subject}", description="Also the subject of the team's commits. It may use {subject}, {title} and {id}."
    )

    @field_validator("labels")
    @classmethod
    def _check_labels(cls, names: list[str]) -> list[str]:
        return list(map(_label, names))

    @field_validator("reviewers")
    @classmethod
    def _check_reviewers(cls, typed: list[str]) -> list[str]:
        logins = [it.removeprefix("@") for it in typed]
        if wrong := [it for it in logins if not _LOGIN.fullmatch(it)]:
            raise ValueError(f"has {wrong[0]!r}, which is no user's name on a forge")
        return logins

    def title_of(self, feature_id: str, title: str) -> str:
        """A title that already says what kind of change it is, as `fix(api): …` does, is its own `{subject}`."""
        line = one_line(title)
        subject = line if _CONVENTIONAL.match(line) else f"feat: {line}"
        room = max(200 - len(self.title) - len(feature_id), 50)
        values = {"subject": shorten(subject, room), "title": shorten(line, room), "id": one_line(feature_id)}
        return inert_text(_PLACEHOLDER.sub(lambda found: values[found[1]], self.title))

    def joined_with(self, campaign: PullOptions) -> PullOptions:
        """A campaign adds to the team's habits, and takes none away."""
        return PullOptions(
            labels=_each_once([*self.labels, *campaign.labels]),
            reviewers=_each_once([*self.reviewers, *campaign.reviewers]),
            draft=self.draft or campaign.draft,
            body="\n\n".join(filter(None, (campaign.body.strip(), self.body.strip()))),
        )


def _each_once(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name.casefold(), name)
    return list(first.values())
