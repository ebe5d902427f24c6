from collections.abc import Sequence

from pydantic import AliasPath, AwareDatetime, Field

from protoagent.sdk import Model

from ..github_style.issues import GitHubStyleIssues, Renaming
from ..github_style.wire import User
from ..hosted.issue_api import CannotTell, IssueEvent
from ..issues import Issue
from .writers import may_write

KEPT_VERSIONS = 100
"""Past that many, GitHub drops the oldest edits, and the history has a gap."""
_VERSIONS = """query IssueVersions($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      createdAt
      lastEditedAt
      userContentEdits(first: 100) { nodes { editedAt deletedAt diff } }
    }
  }
}"""


class Event(Model):
    id: int
    event: str
    created_at: AwareDatetime
    actor: User | None = None
    label: str = Field("", validation_alias=AliasPath("label", "name"))
    old_title: str = Field("", validation_alias=AliasPath("rename", "from"))


class Version(Model):
    at: AwareDatetime = Field(alias="editedAt")
    deleted_at: str | None = Field(alias="deletedAt")
    body: str | None = Field(alias="diff")
    """Despite GitHub's name for it, the whole body as that edit left it."""


class Versions(Model):
    created_at: AwareDatetime = Field(alias="createdAt")
    last_edited_at: AwareDatetime | None = Field(alias="lastEditedAt")
    all: list[Version] = Field([], validation_alias=AliasPath("userContentEdits", "nodes"))


class VersionsAnswer(Model):
    issue: Versions = Field(validation_alias=AliasPath("repository", "issue"))


class GitHubIssues(GitHubStyleIssues):
    LIST_QUERY = {"sort": "created", "direction": "asc"}

    async def may_write(self, login: str) -> bool:
        return await may_write(self._rest, self._path, login)

    async def _history(self, number: int) -> Sequence[IssueEvent | Renaming]:
        found: list[IssueEvent | Renaming] = []
        for it in await self._rest.pages(f"{self._path}/issues/{number}/events", Event):
            by = it.actor.login if it.actor else ""
            if it.event == "renamed":
                found.append(Renaming(it.id, it.old_title))
            elif it.event == "closed":
                found.append(IssueEvent(it.id, "closed", it.created_at, by))
            elif it.event == "labeled":
                found.append(IssueEvent(it.id, "labelled", it.created_at, by, it.label))
        return found

    async def _body_at(self, issue: Issue, labelling: IssueEvent) -> str:
        """Only the GraphQL API tells of edits to a body."""
        owner, _, name = self._repo.partition("/")
        answer = await self._rest.graphql(
            _VERSIONS, {"owner": owner, "name": name, "number": issue.number}, VersionsAnswer
        )
        versions, moment = answer.issue, labelling.at
        if versions.last_edited_at is None or versions.last_edited_at < moment:
            return issue.body
        until_then = sorted((it for it in versions.all if it.at <= moment), key=lambda it: it.at)
        if until_then and len(versions.all) < KEPT_VERSIONS:
            then = until_then[-1]
            is_only_one = [it.at for it in until_then].count(then.at) == 1
            if is_only_one and (then.at < moment or then.at == versions.created_at) and not then.deleted_at:
                return then.body or ""
        raise CannotTell("it was edited as or after it was labelled, and GitHub does not show the text that it had")

    async def _labels(self, names: list[str]) -> list[str]:
        return names
