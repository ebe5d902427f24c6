"""The parts of GitHub's and Gitea's answers that are read. The two mostly agree on names."""

from typing import Annotated, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from protoagent.sdk import Model

from ..hosted.site_api import ListedRepo, Pull

OrEmpty = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Sha = Annotated[OrEmpty, Field(pattern=r"^[0-9a-f]*$")]


class User(Model):
    login: str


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

    @property
    def from_a_fork(self) -> bool:
        return self.head.repo != self.base.repo

    def as_pull(self) -> Pull:
        # Until GitHub reports the merge, merge_commit_sha is only a trial; newer API versions leave it out.
        if self.merged_at:
            return Pull(self.number, self.html_url, "merged", self.head.sha, self.base.ref, self.merge_commit_sha)
        return Pull(self.number, self.html_url, self.state, self.head.sha, self.base.ref)


class Status(Model):
    id: int
    context: OrEmpty = ""
    state: str = Field(validation_alias=AliasChoices("state", "status"))
    description: OrEmpty = ""
    target_url: OrEmpty = ""


class PullReview(Model):
    id: int
    user: User | None = None
    state: str
    body: OrEmpty = ""
    official: bool = False
    dismissed: bool = False


class ReviewComment(Model):
    pull_request_review_id: int | None = None
    path: OrEmpty = ""
    body: OrEmpty = ""
    line: int | None = Field(None, validation_alias=AliasChoices("line", "position"))
    original_line: int | None = Field(None, validation_alias=AliasChoices("original_line", "original_position"))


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
