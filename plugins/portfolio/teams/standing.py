"""Adding, changing and resuming standing teams: all that one `up` asks for, or none of it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from protoagent.sdk import (
    FILLED,
    AgentName,
    Arguments,
    BadInput,
    ConfigError,
    Conflict,
    Host,
    Model,
    NewMember,
    ProtoagentError,
    Text,
    listed,
    running_daemon,
)

from ...forges.api import Source
from .change import TeamChange
from .config import TeamConfigs, TeamOptions, board_config, find_repo
from .limits import Limits
from .naming import name_team, name_teams, per_team
from .problems import in_plain_words

log = logging.getLogger(__name__)

PerTeam = Annotated[list[Text], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
Repos = Annotated[
    list[Annotated[Text, FILLED]], BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)
]
_PER_TEAM = ("coder", "gate", "setup", "forge", "base", "sandbox")


class UpArguments(Arguments):
    repos: Repos = Field([], description="Absolute paths or URLs. Default: the standing teams' own.")
    name: AgentName | None = Field(None, description="For the new team of one repo. Default: the repo's name.")
    coder: PerTeam = Field([], description="A delegate's name, a preset or a shell command.")
    gate: PerTeam = Field([], description="A shell command that must pass before a branch is offered.")
    setup: PerTeam = Field([], description="A shell command that runs before the coder and before the gate.")
    forge: PerTeam = Field([], description="Where branches are offered.")
    base: PerTeam = Field([], description="The branch that features merge into.")
    sandbox: PerTeam = Field([], description="What confines jobs: auto, bubblewrap, landlock, wrapper or off.")
    auto_merge: bool | None = Field(None, description="Merge each offer once the merged result passes the gate.")
    max_coders: int | None = Field(None, ge=1, description="Coders that run at once, in all local teams together.")


class Applied(Model):
    teams: list[str]
    """The teams of the repos that were named, or else every standing team."""
    added: list[str]
    changed: list[str]


class StandingTeams:
    def __init__(self, host: Host, limits: Limits) -> None:
        self._host = host
        self._fleet = host.fleet
        self._members = host.fleet.members
        self._limits = limits
        self._one_at_a_time = asyncio.Lock()

    async def portfolio_up(self, args: UpArguments) -> Applied:
        """Run a standing team for each repo, as `protoagent up` does. A value of TEAM=... is for that team alone."""
        async with self.applying(args) as applied:
            return applied

    async def check_resumable(self) -> None:
        if not (await self._fleet.agents() or (self._host.root / "portfolio_campaigns").exists()):
            raise BadInput("There is no team to resume; name a repo first (`protoagent up ~/src/api`).")

    @asynccontextmanager
    async def applying(self, args: UpArguments) -> AsyncIterator[Applied]:
        """The teams run as asked by the time the block starts. If they cannot, or the block fails, all is put back."""
        async with self._one_at_a_time:
            agents = await self._fleet.agents()
            standing = [it.name for it in agents if it.local and not it.spawned]
            if not args.repos:
                await self.check_resumable()
            teams = await asyncio.to_thread(self._teams, args, standing, {it.name.lower() for it in agents})
            changes = await asyncio.to_thread(self._changes, args, teams, set(standing))
            added, changed = ([it.name for it in changes if it.is_new == new] for new in (True, False))
            named = list(teams if args.repos else standing)
            changed += await asyncio.to_thread(self._edited_since_start, [it for it in named if it not in changed])
            needed = set(named if args.repos else changed)
            # A PM that is starting waits for every team, so that it can dispatch as soon as it answers.
            wanted = named if self._host.url else [*(it.name for it in agents if it.local), *added]
            async with AsyncExitStack() as undo:
                await self._limits.apply()
                if args.max_coders:
                    undo.push_async_callback(self._limits.remember, await self._limits.remembered())
                    await self._limits.remember(args.max_coders)
                undo.push_async_exit(partial(self._take_back, changes))
                await self._store(changes)
                await self._start(wanted, needed, restart=set(changed), written={it.name for it in changes})
                yield Applied(teams=named, added=added, changed=changed)
                undo.pop_all()

    def _teams(self, args: UpArguments, standing: Collection[str], taken: Collection[str]) -> dict[str, Source]:
        repos = {name: repo for name in standing if (repo := self._repo_of(name))}
        if not (args.repos or args.name):
            return repos

        def is_free(name: str, repo: Source) -> bool:
            """A removed team leaves its workspace, whose gate, base and clone suit only the repo that it had."""
            if name.lower() in taken or name.lower() == "host":
                return False
            earlier = self._repo_of(name)
            return earlier.identity == repo.identity if earlier else not self._config_file(name).exists()

        named = list(map(find_repo, args.repos))
        return name_team(args.name, named, repos, is_free) if args.name else name_teams(named, repos, is_free)

    def _repo_of(self, name: str) -> Source | None:
        """A config that cannot be read stops only its own team, which names the cause as it starts."""
        with suppress(ConfigError, BadInput):
            if typed := board_config(self._fleet, name).get("repo"):
                return Source.of(str(typed), self._members.workspace(name))
        return None

    def _changes(self, args: UpArguments, teams: Mapping[str, Source], standing: Collection[str]) -> list[TeamChange]:
        given = {option: per_team(getattr(args, option), teams) for option in _PER_TEAM}
        configs, changes = TeamConfigs(self._host), []
        for name, repo in teams.items():
            options = TeamOptions(**{it: given[it].get(name) for it in given}, auto_merge=args.auto_merge)
            if not args.repos and options == TeamOptions():
                continue
            before = self._members.read_config(name)
            after = configs.make(before, repo, options)
            if after != before or name not in standing:
                changes.append(TeamChange(self._fleet, name, after, is_new=name not in standing))
        return changes

    def _edited_since_start(self, names: Collection[str]) -> list[str]:
        """A running team has not read what was written to its config after it announced its address."""
        edited = []
        for name in names:
            workspace = self._members.workspace(name)
            with suppress(OSError):
                newer = self._config_file(name).stat().st_mtime_ns > (workspace / "daemon.json").stat().st_mtime_ns
                edited += [name] if newer and running_daemon(workspace) else []
        return edited

    async def _store(self, changes: Collection[TeamChange]) -> None:
        if new := [NewMember(it.name, it.config) for it in changes if it.is_new]:
            await self._fleet.add_members(new)
        for change in changes:
            if not change.is_new:
                await change.write()

    async def _start(
        self, names: Collection[str], needed: Collection[str], restart: Collection[str], written: Collection[str]
    ) -> None:
        """A team that is not `needed` may stay down: the supervisor tries it again, and `status` says why it failed."""
        starts = ((self._members.restart if it in restart else self._members.start)(it) for it in names)
        outcomes = zip(names, await asyncio.gather(*starts, return_exceptions=True), strict=True)
        failures = {name: it for name, it in outcomes if isinstance(it, BaseException) and name in needed}
        for name, failure in failures.items():
            if not isinstance(failure, ProtoagentError):
                raise failure
            # A file that was written is about to be put back or removed, so naming it would mislead.
            cause = in_plain_words(failure.detail, self._members.workspace(name), keep_file=name not in written)
            others = [it for it in failures if it != name]
            raise Conflict(
                cause + f" These did not start either: {listed(others, 5)}." * bool(others), code=failure.code
            )

    async def _take_back(self, changes: Collection[TeamChange], _: object, error: object, __: object) -> None:
        """Called as a context manager's exit is, so that it can add to `error` how things stand afterwards."""
        members = {it.name for it in await self._members.all()}
        undone = (it.undo(is_member=it.name in members) for it in changes)
        failures = list(filter(None, await asyncio.gather(*undone, return_exceptions=True)))
        for failure in failures:
            log.error("A failed `up` was not wholly taken back: %s", failure)
        if changes and isinstance(error, Conflict):
            outcome = f"Going back to the old settings failed too: {failures[0]}" if failures else _taken_back(changes)
            raise Conflict(f"{error.detail.rstrip('.')}. {outcome}", code=error.code) from None

    def _config_file(self, name: str) -> Path:
        return self._members.workspace(name) / "config.yaml"


def _taken_back(changes: Collection[TeamChange]) -> str:
    changed = [it.name for it in changes if not it.is_new]
    back = [f"The old settings of {listed(changed, 5)} are back."] if changed else []
    return " ".join([*back, *(["No team was added."] if len(changed) < len(changes) else [])])
