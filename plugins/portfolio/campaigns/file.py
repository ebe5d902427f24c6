"""What a campaign's file may say."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from protoagent.sdk import ANY_CASE, Arguments, Text, Word

from ...forges.api import PullOptions
from ...project_board.api import Prose

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w.-]{0,63}$")]


def _one_or_many(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


def _text_is(key: str, shape: type) -> BeforeValidator:
    return BeforeValidator(
        lambda given: given if isinstance(given, dict) else {key: given}, json_schema_input_type=str | shape
    )


def _command(given: Any) -> Any:
    """YAML reads a bare `true` or `false` as no text."""
    return str(given).lower() if isinstance(given, bool) else given


def _wave(given: Any) -> Any:
    if not re.fullmatch(r"[1-9]\d{0,5}|(100|[1-9]\d?)%", text := str(given).replace(" ", "")):
        raise ValueError("should be a count, such as 5, or a share, such as 10%")
    return text


Command = Annotated[Prose, BeforeValidator(_command)]
Words = Annotated[list[Word], BeforeValidator(_one_or_many, json_schema_input_type=str | list[str])]


class RepoEntry(Arguments):
    """A repository, a team of the fleet, or a query."""

    repo: Text = Field("", description="A path, from this file's folder, or a URL.")
    board: Word = Field("", description="A team that the fleet has.")
    forge: Annotated[Word, ANY_CASE] = Field("", description="For a query: github, gitlab or gitea.")
    owner: Word = Field("", description="The organisation, group or user whose repositories are queried.")
    topic: Word = ""
    name: Word = Field("*", description="A glob for the repositories' names.")
    leave_out: Words = Field([], alias="except", description="Names or globs.")

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        is_query = bool(self.model_fields_set - {"repo", "board"})
        if [bool(self.repo.strip()), bool(self.board), is_query].count(True) != 1:
            raise ValueError("should be a path or a URL, or {board: NAME}, or {forge: KIND, owner: NAME}")
        if is_query and not (self.forge and self.owner):
            raise ValueError("is a query, which needs a forge and an owner")
        return self


class Need(Arguments):
    """A step whose items must be merged or unchanged, or a wait."""

    step: Word = ""
    tag: Word = Field("", description="A glob. Such a tag must contain each of that step's merges.")
    same_repo: bool = Field(False, description="Only that step's item in the same repository counts.")
    command: Command = Field("", description="A shell command that must pass, at the PM.")
    approval: Word = Field("", description="A question to which a person must say yes.")

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if [bool(self.step), bool(self.command.strip()), bool(self.approval)].count(True) != 1:
            raise ValueError("needs exactly one of step, command and approval")
        if (self.tag or self.same_repo) and not self.step:
            raise ValueError("has a tag or same_repo, which needs a step")
        return self


_Entry = Annotated[RepoEntry, _text_is("repo", RepoEntry)]
Repos = Annotated[list[_Entry], BeforeValidator(_one_or_many, json_schema_input_type=_Entry | list[_Entry])]
_Need = Annotated[Need, _text_is("step", Need)]
_Wave = Annotated[str, BeforeValidator(_wave, json_schema_input_type=int | str)]


class StepKeys(Arguments):
    repos: Repos = Field([], description="A group's name, or a list of groups and repositories.")
    title: Word = Field("", description="Of each feature, commit and pull request.")
    run: Command = Field("", description="A shell command that makes the change. It costs no tokens.")
    spec: Prose = Field("", description="What a coding agent is to do.")
    coder: Text = Field("", description="A delegate, a preset or a shell command. With run, it mends what that leaves.")
    files: Words = Field([], description="Files or folders beside this one, which jobs find in $PROTOAGENT_FILES.")
    done_when: Command = Field("", description="Where it passes on the base, nothing is done. Afterwards it must pass.")
    gate: Command | None = Field(None, description="In place of the team's.")
    setup: Command | None = Field(None, description="In place of the team's.")
    needs: Annotated[list[_Need], BeforeValidator(_one_or_many, json_schema_input_type=_Need | list[_Need])] = []
    order: Annotated[Literal["any", "dependencies"], ANY_CASE] = Field(
        "any", description="With dependencies, a repository waits for those that its manifests depend on."
    )
    verify: Repos = Field([], description="Their gates must pass against this step's offer before it merges.")
    waves: Annotated[list[_Wave], BeforeValidator(_one_or_many, json_schema_input_type=list[_Wave])] = Field(
        [], description="Sizes, as counts or shares. The rest is the last wave."
    )
    stop_after_failures: int = Field(3, ge=1, description="The campaign pauses itself at this many failed items.")
    merge: Annotated[Literal["manual", "auto"], ANY_CASE] = "manual"
    max_open: int | None = Field(None, ge=1, description="The most offers that may be open or on their way.")
    pull_request: PullOptions = Field(default_factory=PullOptions)


class StepEntry(StepKeys):
    id: Name


class CampaignBudget(Arguments):
    usd: float | None = Field(None, ge=0, description="Dollars that its coders may report in all.")
    runs: int | None = Field(None, ge=0, description="Coder runs in all.")


class CampaignFile(Arguments):
    """One change across many repositories."""

    name: Name
    repos: dict[Word, Repos] = Field({}, description="Groups of repositories, by name.")
    defaults: StepKeys = Field(default_factory=StepKeys, description="For any key of a step.")
    budget: CampaignBudget = Field(default_factory=CampaignBudget)
    steps: list[StepEntry] = Field(min_length=1, max_length=100)
