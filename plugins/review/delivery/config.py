"""A flow's `git_clone_config`."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from protoagent.sdk import FILLED, Arguments, BadInput, Text, TextList, Word, max_bytes, validate

from ..estate.snapshot import is_url
from ..lenses.options import clean_path

BRANCH_PREFIX = "preloop/report/"

_NOT_IN_A_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/]|(^|/)\.|[./]$|\.lock(/|$)|^(@|HEAD)$|^refs/")


def _file(path: str) -> str:
    cleaned = clean_path(path)
    if cleaned == "." or ".git" in cleaned.lower().split("/") or not cleaned.isprintable():
        raise ValueError("must be the path of a file, outside .git")
    return cleaned


def _branch(name: str) -> str:
    if _NOT_IN_A_BRANCH.search(name):
        raise ValueError("is not a name that git allows for a branch")
    return name


def _tracker(typed: str) -> str:
    kind, _, board = (part.strip() for part in typed.partition(":"))
    if (kind.lower(), bool(board)) not in (("forge", False), ("board", True)):
        raise ValueError("must be forge, or board:NAME")
    return f"board:{board}" if board else "forge"


def _project(typed: str) -> str:
    if typed and not (is_url(typed) or re.fullmatch(r"[\w.-]+/[\w.-]+", typed)):
        raise ValueError("must be a repository's URL, or owner/name on the reviewed repository's site")
    return typed


FilePath = Annotated[Word, AfterValidator(_file)]


class ClonedRepository(Arguments):
    url: Annotated[Word, FILLED] = Field(description="The repository to review, when the payload names none.")
    branch: Word = Field("", description="Its branch. Default: the repository's own.")
    clone_path: Word = Field("", description="Accepted and not used.")


class ReportPublication(Arguments):
    enabled: bool = Field(False, description="Offer the report to the repository as a pull request.")
    source_path: FilePath = Field("evidence/portfolio-report.md", description="The file, in the review's folder.")
    destination_path: FilePath = Field("PORTFOLIO.md", description="Its path in the repository.")
    commit_message: Annotated[Text, FILLED, max_bytes(5000, "5,000 bytes")] = Field(
        "Update the portfolio review report", description="Its first line is also the pull request's title."
    )
    branch: Annotated[Word, AfterValidator(_branch)] = Field("", description="Default: from destination_path.")

    @property
    def report_branch(self) -> str:
        stem = str(PurePosixPath(self.destination_path).with_suffix("")).lower()
        return self.branch or BRANCH_PREFIX + (re.sub(r"[\W_]+", "-", stem).strip("-") or "report")


class FollowUpFiling(Arguments):
    enabled: bool = Field(False, description="File each approved follow-up.")
    tracker: Annotated[Word, AfterValidator(_tracker)] = Field("forge", description="`forge`, or `board:NAME`.")
    project_id: Annotated[Word, AfterValidator(_project)] = Field(
        "", description="Another repository for the issues: its URL, or owner/name on the same site."
    )
    labels: TextList = Field(
        ["preloop", "portfolio-review", "follow-up"], description="Each issue also gets priority:SEVERITY."
    )
    max_issues: int = Field(25, ge=0, description="How many one run files.")

    @property
    def board(self) -> str:
        return self.tracker.partition(":")[2]

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if self.board and self.project_id:
            raise ValueError("names both a board and a project_id; keep one")
        return self


class CloneConfig(Arguments):
    repositories: list[ClonedRepository] = Field([], description="The first is reviewed.")
    create_pull_request: bool = Field(False, description="Publication needs it: a direct commit is never made.")
    publication_mode: Word = Field("", description="`isolated` cannot be combined with report_publication.")
    report_publication: ReportPublication = Field(default_factory=ReportPublication)
    follow_up_filing: FollowUpFiling = Field(default_factory=FollowUpFiling)

    @model_validator(mode="after")
    def _not_isolated(self) -> Self:
        if self.report_publication.enabled and self.publication_mode.lower() == "isolated":
            raise ValueError("publication_mode isolated cannot be combined with report_publication")
        return self


def clone_config(config: dict[str, Any]) -> CloneConfig:
    return validate(CloneConfig, config.get("git_clone_config") or {}, "Bad git_clone_config")


def config_or_fault(config: dict[str, Any]) -> tuple[CloneConfig, str]:
    """Its settings, or the defaults, which send nothing, and what is wrong with its own."""
    try:
        return clone_config(config), ""
    except BadInput as error:
        return CloneConfig(), error.detail
