"""One project on a GitLab: where its API is, how it is set up, and who may write to it."""

from urllib.parse import quote

from pydantic import Field

from ..hosted.rest import Rest
from ..hosted.site_api import ListedRepo
from .wire import User, Wire

DEVELOPER = 30
"""The lowest role that may push."""
MAINTAINER = 40


class ProjectSettings(Wire):
    id: int
    merge_method: str = "merge"
    squash_option: str = "default_off"
    merge_trains_enabled: bool = False
    merge_pipelines_enabled: bool = False
    only_allow_merge_if_pipeline_succeeds: bool = False
    allow_merge_on_skipped_pipeline: bool = False
    remove_source_branch_after_merge: bool = False
    builds_access_level: str = "enabled"
    ci_config_path: str = ""

    @property
    def has_trains(self) -> bool:
        return self.merge_trains_enabled and self.merge_pipelines_enabled

    @property
    def ci_file(self) -> str:
        return self.ci_config_path or ".gitlab-ci.yml"

    @property
    def has_ci(self) -> bool:
        return self.builds_access_level != "disabled"


class _Member(Wire):
    access_level: int
    state: str = "active"


class _Account(Wire):
    bot: bool = False


class Project:
    def __init__(self, rest: Rest, name: str) -> None:
        self.rest = rest
        self.name = name
        self._settings: ProjectSettings | None = None
        self._bots: dict[int, bool] = {}

    async def path(self) -> str:
        """By its id: once a project is renamed or transferred, GitLab refuses every write to its old name."""
        return f"/projects/{(await self.settings()).id}"

    async def settings(self) -> ProjectSettings:
        """As they were last read. GitLab has a lower rate limit for reading a project, and for reading a user."""
        return self._settings or await self.read_settings()

    async def read_settings(self) -> ProjectSettings:
        known_as = self._settings.id if self._settings else quote(self.name, safe="")
        self._settings = await self.rest.get(f"/projects/{known_as}", ProjectSettings)
        return self._settings

    async def role_of(self, user: User) -> int:
        """`members/all` also has those whose role comes from a group."""
        member = await self.rest.find(f"{await self.path()}/members/all/{user.id}", _Member)
        return member.access_level if member and member.state == "active" else 0

    async def may_write(self, user: User) -> bool:
        return await self.role_of(user) >= DEVELOPER

    async def is_bot(self, user: User) -> bool:
        if user.id not in self._bots:
            account = await self.rest.find(f"/users/{user.id}", _Account)
            self._bots[user.id] = account is not None and account.bot
        return self._bots[user.id]

    async def user_named(self, name: str) -> User | None:
        return next(iter(await self.rest.pages("/users", User, username=name.removeprefix("@"))), None)


class _Listed(Wire):
    path_with_namespace: str
    archived: bool = False
    marked_for_deletion_on: str = ""
    forked_from_project: object = None
    topics: list[str] = Field(default_factory=list)


async def projects_of(rest: Rest, owner: str) -> list[ListedRepo]:
    """A group's, with those of its subgroups, or a user's. Each is named by its path below the owner."""
    owner = owner.strip("/")
    name, order = quote(owner, safe=""), {"order_by": "id", "sort": "asc"}
    if await rest.find(f"/groups/{name}?with_projects=false", Wire):
        own = {"include_subgroups": "true", "with_shared": "false"}
        found = await rest.pages(f"/groups/{name}/projects", _Listed, **own, **order)
    else:
        found = await rest.pages(f"/users/{name}/projects", _Listed, **order)
    return [
        ListedRepo(
            name=it.path_with_namespace.split("/", owner.count("/") + 1)[-1],
            full_name=it.path_with_namespace,
            archived=it.archived or bool(it.marked_for_deletion_on),
            fork=it.forked_from_project is not None,
            topics=[topic.lower() for topic in it.topics],
        )
        for it in found
    ]
