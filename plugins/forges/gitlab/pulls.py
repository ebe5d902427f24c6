"""Offers as merge requests."""

import logging
from typing import Annotated

from pydantic import Field

from protoagent.sdk import shorten

from ..hosted.rest import Rest
from ..hosted.site_api import Check, ListedRepo, MergeRules, Pull, SiteApi
from ..issues import MAX_BODY, MAX_TITLE
from ..offers import Merge, MergeHold, MergeMethod, PullOptions, Review
from ..repos.history import History
from .access import check_access
from .ci_file import may_run_for_changes
from .discussions import objections
from .merge_status import hold_for
from .pipelines import Pipelines
from .project import Project, projects_of
from .wire import User, Wire, label_names, without_quick_actions

log = logging.getLogger(__name__)

COMMITS_THAT_SHOW_CI = 5

_Sha = Annotated[str, Field(pattern=r"^[0-9a-f]*$")]


class _Rights(Wire):
    can_merge: bool = True


class _MergeRequest(Wire):
    iid: int
    web_url: str
    state: str
    sha: _Sha = ""
    source_branch: str
    target_branch: str
    source_project_id: int | None = None
    target_project_id: int
    merge_commit_sha: _Sha = ""
    squash_commit_sha: _Sha = ""
    squash: bool = False
    detailed_merge_status: str = ""
    labels: list[str] = []
    reviewers: list[User] = []
    user: _Rights = Field(default_factory=_Rights)

    def as_pull(self) -> Pull:
        """It is `locked` while it merges, which may yet fail. A plain fast-forward names no commit."""
        if self.state == "merged":
            commit = self.merge_commit_sha or self.squash_commit_sha
            return Pull(self.iid, self.web_url, "merged", self.sha, self.target_branch, commit)
        return Pull(
            self.iid, self.web_url, "closed" if self.state == "closed" else "open", self.sha, self.target_branch
        )


class _TrainCar(Wire):
    status: str


class GitLabPulls(SiteApi):
    def __init__(self, rest: Rest, repo: str) -> None:
        self._rest = rest
        self._project = Project(rest, repo)
        self._pipelines = Pipelines(self._project)

    def pull_ref(self, number: int) -> str:
        return f"refs/merge-requests/{number}/head"

    async def pull(self, number: int) -> Pull:
        return (await self._read(number)).as_pull()

    async def pulls_from(self, branch: str, base: str) -> list[Pull]:
        path = f"{await self._project.path()}/merge_requests"
        found = await self._rest.pages(path, _MergeRequest, source_branch=branch, target_branch=base, state="all")
        return [
            it.as_pull() for it in found if it.source_branch == branch and it.source_project_id == it.target_project_id
        ]

    async def open_pull(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> Pull:
        fields = {
            "source_branch": branch,
            "target_branch": base,
            "title": shorten(f"Draft: {title}" if draft else title, MAX_TITLE),
            "description": without_quick_actions(shorten(body, MAX_BODY)),
            "remove_source_branch": (await self._project.read_settings()).remove_source_branch_after_merge,
        }
        return (
            await self._rest.create(f"{await self._project.path()}/merge_requests", fields, _MergeRequest)
        ).as_pull()

    async def decorate(self, number: int, options: PullOptions) -> None:
        """`reviewer_ids` replaces the reviewers, so those that it has are named again."""
        if not (options.labels or options.reviewers):
            return
        now, fields = await self._read(number), dict[str, object]()
        if missing := [it for it in label_names(options.labels) if it not in now.labels]:
            fields["add_labels"] = ",".join(missing)
        reviewers = [it.id for it in now.reviewers]
        for name in options.reviewers:
            if (user := await self._project.user_named(name)) is None:
                log.warning("%s was not asked to review %s: GitLab has no such user.", name, now.web_url)
            elif user.id not in reviewers:
                fields["reviewer_ids"] = reviewers = [*reviewers, user.id]
        if fields:
            await self._rest.write("PUT", await self._path(number), fields)

    async def close_pull(self, number: int) -> None:
        await self._rest.write("PUT", await self._path(number), {"state_event": "close"})

    async def checks(self, pull: Pull, head: str) -> list[Check]:
        return await self._pipelines.checks(pull.number, head)

    async def expected_workflows(self, pull: Pull, history: History, base: str, head: str) -> list[str]:
        """The CI file, so that an outside service's status does not stand in for its pipeline."""
        settings = await self._project.settings()
        if not settings.has_ci:
            return []
        config = await history.git.attempt("cat-file", "blob", f"{base}:{settings.ci_file}")
        is_elsewhere = "@" in settings.ci_file or "://" in settings.ci_file
        runs = is_elsewhere or (config.status == 0 and may_run_for_changes(config.stdout, pull.base))
        return [settings.ci_file] if runs else []

    async def expects_checks(self, pull: Pull, history: History, base: str, head: str) -> bool:
        """A CI with no file in the repository, such as Auto DevOps or Jenkins, shows in the base's own pipelines."""
        settings = await self._project.settings()
        if not settings.has_ci:
            return False
        latest = await history.git.run("rev-list", "--first-parent", f"-{COMMITS_THAT_SHOW_CI}", base)
        ran = await self._pipelines.ran_on(pull.base, latest.split())
        has_file = await history.git.resolve(f"{base}:{settings.ci_file}")
        return settings.only_allow_merge_if_pipeline_succeeds or "external" in ran or ("push" in ran and not has_file)

    async def objections(self, pull: Pull) -> list[Review]:
        return await objections(self._project, pull.number)

    async def rules(self, base: str) -> MergeRules:
        """The project decides whether there is a merge commit. A merge request can only choose to be squashed."""
        settings = await self._project.read_settings()
        methods: list[MergeMethod] = [] if settings.squash_option == "never" else ["squash"]
        if settings.squash_option != "always":
            methods.append("rebase" if settings.merge_method == "ff" else "merge")
        linear = settings.merge_method != "merge"
        return MergeRules(methods, up_to_date=linear and not settings.has_trains, queue=settings.has_trains)

    async def hold(self, pull: Pull, head: str) -> MergeHold | None:
        if await self._is_on_train(pull.number):
            return MergeHold(kind="queued", text="It is on GitLab's merge train.")
        now = await self._read(pull.number)
        if now.state == "locked":
            return MergeHold(kind="queued", text="GitLab is merging it.")
        if now.sha != head:
            return MergeHold(kind="waiting", text="GitLab has not yet taken in the last push.")
        if (hold := hold_for(now.detailed_merge_status)) or now.user.can_merge:
            return hold
        mend = "merge it there, or give that user a role that may"
        return MergeHold(
            kind="needs_person", text=f"GitLab does not let the token's user merge into {pull.base}; {mend}."
        )

    async def merge(self, pull: Pull, merge: Merge, rules: MergeRules) -> None:
        path, squash = await self._path(pull.number), merge.method == "squash"
        if (
            not squash and (await self._read(pull.number)).squash
        ):  # The merge itself can turn squashing on, but not off.
            await self._rest.write("PUT", path, {"squash": False})
        fields = {"sha": merge.offer.head, "squash": squash}
        if rules.queue:
            await self._rest.write("POST", await self._train_path(pull.number), fields)
            return
        title, newline, rest = merge.message.partition("\n")
        message = f"{title} (!{pull.number}){newline}{rest}"
        messages = {"merge_commit_message": message, "squash_commit_message": message}
        await self._rest.write("PUT", f"{path}/merge", fields | messages)

    async def dequeue(self, pull: Pull) -> None:
        if await self._is_on_train(pull.number):
            await self._rest.write("POST", f"{await self._path(pull.number)}/cancel_merge_when_pipeline_succeeds")

    async def check_access(self, base: str, commit: str) -> str:
        return await check_access(self._project, base)

    async def repos_of(self, owner: str) -> list[ListedRepo]:
        return await projects_of(self._rest, owner)

    async def _is_on_train(self, number: int) -> bool:
        if not (await self._project.settings()).has_trains:
            return False
        car = await self._rest.find(await self._train_path(number), _TrainCar)
        return car is not None and car.status not in ("merged", "skip_merged")

    async def _path(self, number: int) -> str:
        return f"{await self._project.path()}/merge_requests/{number}"

    async def _train_path(self, number: int) -> str:
        return f"{await self._project.path()}/merge_trains/merge_requests/{number}"

    async def _read(self, number: int) -> _MergeRequest:
        return await self._rest.get(await self._path(number), _MergeRequest)
