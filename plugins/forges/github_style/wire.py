"""The parts of GitHub's and Gitea's answers that are read. The two mostly agree on names."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from protoagent.sdk import Model

from ..hosted.site_api import ListedRepo, Pull

OrEmpty = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Sha = Annotated[OrEmpty, Field(pattern=r"^[0-9a-f]*$")]


class User(Model):
    login: str
    type: str = ""

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot"


class Repo(Model):
    id: int


class End(Model):
    ref: OrEmpty = ""
    label: OrEmpty = ""
    sha: Sha = ""
    repo: Repo | None = None


class WirePull(Model):
    number: int
    html_url: str
    state: Literal["open", "closed"]
    head: End
    base: End
    merged_at: str | None = None
    merge_commit_sha: Sha = ""
    node_id: str = ""
    draft: bool = False
    mergeable_state: str = ""
    comments: int = 0
    review_comments: int = 0

    @property
    def from_a_fork(self) -> bool:
        return self.head.repo != self.base.repo

    def as_pull(self) -> Pull:
        # Until GitHub reports the merge, merge_commit_sha is only a trial; newer API versions leave it out.
        if self.merged_at:
            return Pull(self.number, self.html_url, "merged", self.head.sha, self.base.ref, self.merge_commit_sha)
        return Pull(self.number, self.html_url, self.state, self.head.sha, self.base.ref)


@dataclass(frozen=True)
class FullPull(Pull):
    """One that was read by its number. A list leaves out some of `wire`."""

    wire: WirePull = field(kw_only=True, compare=False)


class Status(Model):
    id: int
    context: OrEmpty = ""
    state: str = Field(validation_alias=AliasChoices("state", "status"))
    description: OrEmpty = ""
    target_url: OrEmpty = ""


class Remark(Model):
    id: int
    user: User | None = None
    body: OrEmpty = ""
    at: datetime = Field(datetime.max.replace(tzinfo=UTC), validation_alias=AliasChoices("submitted_at", "created_at"))

    @property
    def login(self) -> str:
        return self.user.login if self.user else ""


class PullReview(Remark):
    state: str
    official: bool = False
    dismissed: bool = False
    comments_count: int = 0


class ReviewComment(Remark):
    node_id: str = ""
    review_id: int | None = Field(None, validation_alias="pull_request_review_id")
    in_reply_to_id: int | None = None
    resolver: User | None = None
    path: OrEmpty = ""
    line: int | None = Field(None, validation_alias=AliasChoices("line", "position"))
    original_line: int | None = Field(None, validation_alias=AliasChoices("original_line", "original_position"))

    @property
    def place(self) -> str:
        line = self.line or self.original_line
        return f"{self.path}:{line}" if line else self.path


class Label(Model):
    id: int
    name: str


class WireRepo(Model):
    name: str
    full_name: str
    archived: bool = False
    fork: bool = False
    topics: list[str] | None = None

    def as_listed(self) -> ListedRepo:
        return ListedRepo(self.name, self.full_name, self.archived, self.fork, self.topics or ())

    def belongs_to(self, owner: str) -> bool:
        return self.full_name.lower().startswith(f"{owner.lower()}/")
