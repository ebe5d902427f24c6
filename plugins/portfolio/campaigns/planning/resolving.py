"""From a file's steps to items: its groups and queries are looked up, and its repositories put in order."""

import asyncio
from fnmatch import fnmatchcase
from pathlib import Path

from protoagent.sdk import BadInput, ProtoagentError, did_you_mean, digest

from ....forges.api import Forges, Source
from ....project_board.api import Recipe
from ..file import RepoEntry, StepEntry
from ..records import Budget, Campaign, Item, Repo, Run, Step
from ..teams import CampaignTeams
from .manifests import Packages, is_manifest, packages_in
from .ordering import dependencies_among, waves_of
from .reading import Written

MAX_REPOS, MAX_ITEMS = 1000, 10_000
CLONES_AT_ONCE = 4
_DEFINE_THE_WORK = {"run", "done_when", "gate", "setup", "coder", "files"}


class Resolver:
    """It is for one reading of one file."""

    def __init__(self, written: Written, teams: CampaignTeams, forges: Forges) -> None:
        self.recipes = {it.id: it for it in written.recipes.values()}
        """By id, all that the campaign names."""
        self._written = written
        self._teams = teams
        self._forges = forges
        self._repos: dict[str, Repo] = {}
        self._found: dict[str, list[str]] = {}
        self._packages: dict[str, Packages | str] = {}
        """Or why its manifests cannot be had."""

    async def resolve(self) -> Campaign:
        """The campaign as it would be if nothing of it had been done."""
        written = self._written
        repos = {it.id: await self._repos_of(it, "repos") for it in written.steps}
        verified = {it.id: await self._repos_of(it, "verify") for it in written.steps}
        if len(self._repos) > MAX_REPOS or sum(map(len, repos.values())) > MAX_ITEMS:
            problem = f"a campaign has at most {MAX_REPOS:,} repos and {MAX_ITEMS:,} items"
            raise written.source.error(["steps"], problem)
        budget = Budget(**written.file.budget.model_dump())
        campaign = Campaign(name=written.file.name, budget=budget, repos=self._repos)
        for entry in written.steps:
            recipe = written.recipes[entry.id]
            work = digest(entry.title, entry.spec, recipe.model_dump_json(include=_DEFINE_THE_WORK))
            campaign.steps[entry.id] = Step(
                **{
                    key: getattr(entry, key)
                    for key in ("id", "title", "spec", "needs", "stop_after_failures", "max_open")
                },
                recipe=recipe.id,
                work=work,
                verify={repo: self._gate_of(repo, repos) for repo in verified[entry.id]},
                auto_merge=recipe.auto_merge,
                may_use_coder=bool(recipe.coder or not recipe.run),
            )
            after = await self._order(entry, repos[entry.id])
            for (repo, others), wave in zip(after.items(), waves_of(len(after), entry.waves), strict=True):
                packages = self._packages.get(repo) if entry.order == "dependencies" else None
                run = Run(state="failed", reason=packages) if isinstance(packages, str) else Run()
                item = Item(step=entry.id, repo=repo, wave=wave, after=others, run=run)
                campaign.items[item.key] = item
        return campaign

    def _gate_of(self, repo: str, repos: dict[str, list[str]]) -> str:
        """A repository's gate is that of its first step, or else of the defaults, or else its team's."""
        step, defaults = next((it for it in repos if repo in repos[it]), None), self._written.file.defaults
        its = self._written.recipes[step] if step else next(iter(self._written.recipes.values()))
        gate, setup = (its.gate, its.setup) if step else (defaults.gate, defaults.setup)
        recipe = Recipe(gate=gate, setup=setup, files=its.files)
        return self.recipes.setdefault(recipe.id, recipe).id

    async def _repos_of(self, step: StepEntry, key: str) -> list[str]:
        written, groups, found = self._written, self._written.file.repos, []
        for number, entry in enumerate(getattr(step, key)):
            group = entry.repo.strip() if entry.repo.strip() in groups else ""
            for place, each in enumerate(groups[group] if group else [entry]):
                try:
                    found += await self._look_up(each)
                except ProtoagentError as error:
                    if group:
                        raise written.source.error(("repos", group, place), error.detail) from None
                    raise written.error(step, key, error.detail, number) from None
            is_word = entry.repo and not group and not {"/", ":", "."} & set(entry.repo)
            if is_word and not Path(self._repos[found[-1]].location).exists():
                problem = f"there is no group or folder called {entry.repo}{did_you_mean(entry.repo, groups)}"
                raise written.error(step, key, problem, number)
        if getattr(step, key) and not found:
            raise written.error(step, key, f"the {key} of {step.id} come to no repository")
        return list(dict.fromkeys(found))

    async def _look_up(self, entry: RepoEntry) -> list[str]:
        if (asked := entry.model_dump_json()) not in self._found:
            self._found[asked] = [self._repos.setdefault(it.key, it).key for it in await self._repos_in(entry)]
        return self._found[asked]

    async def _repos_in(self, entry: RepoEntry) -> list[Repo]:
        if entry.board:
            return [await self._teams.repo_of_board(entry.board)]
        if entry.forge:
            urls = await self._forges.find_repos(entry.forge, entry.owner, entry.topic)
            wanted = [it for it in urls if _matches(it, [entry.name]) and not _matches(it, entry.leave_out)]
            return [Repo.of(Source.of(urls[it], Path("/"))) for it in wanted]
        source = Source.of(entry.repo, self._written.folder or Path("/"))
        if self._written.folder is None and source.path and not entry.repo.strip().startswith(("/", "~", "file:")):
            raise BadInput(
                f"{entry.repo} is no group, and a campaign that is given as text has no folder to find it in"
            )
        return [Repo.of(source)]

    async def _order(self, step: StepEntry, repos: list[str]) -> dict[str, list[str]]:
        if step.order != "dependencies":
            return {repo: [] for repo in repos}
        places = asyncio.Semaphore(CLONES_AT_ONCE)

        async def read(repo: str) -> None:
            try:
                async with places, self._teams.specimen(self._repos[repo]) as specimen:
                    self._packages[repo] = packages_in(await specimen.read(is_manifest))
            except ProtoagentError as error:
                self._packages[repo] = f"Its place in the order is not known: {error.detail.rstrip('.')}."

        await asyncio.gather(*(read(repo) for repo in repos if repo not in self._packages))
        packages = {repo: it if isinstance(it := self._packages[repo], Packages) else Packages() for repo in repos}
        try:
            return dependencies_among(packages, {repo: self._repos[repo].name for repo in repos})
        except BadInput as error:
            raise self._written.error(step, "order", error.detail) from None


def _matches(name: str, globs: list[str]) -> bool:
    """A repository in a subgroup goes by its path below the owner, and by its own name."""
    return any(fnmatchcase(spelled.lower(), it.lower()) for it in globs for spelled in (name, name.rpartition("/")[2]))
