"""The four tools for teams on demand, and picking up after a restart."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress

from pydantic import Field

from protoagent.sdk import (
    Arguments,
    Conflict,
    Host,
    Model,
    NoArguments,
    NotFound,
    ProtoagentError,
    Registry,
    digest,
    listed,
    omitted_if_empty,
    running_daemon,
    shorten,
)

from ...boards.directory import Boards
from ...boards.tools import Name
from ..config import section
from .blueprint import Blueprints, SpinupArguments
from .disposal import Disposed, Disposer, Kept
from .records import Disposal, Records, SpawnedTeam
from .spinup import TeamStarter

log = logging.getLogger(__name__)


class TeardownArguments(Arguments):
    name: Name
    force: bool = Field(False, description="Dispose of it even with open work, held work or an unreadable board.")


class AutodisposeArguments(Arguments):
    dry_run: bool = False


class SpunUp(Model):
    team: str
    url: str
    repo: str
    ready: bool
    created: bool
    notes: list[str] = omitted_if_empty(default_factory=list)


class TeamRow(Model):
    team: str
    repo: str
    url: str
    pid: int | None
    running: bool
    auto_dispose: bool
    drained: bool
    error: str = omitted_if_empty(default="")


class TeamRows(Model):
    teams: list[TeamRow]


class KeptTeam(Model):
    team: str
    reason: str
    was_due: bool = Field(False, exclude=True)


class Autodisposed(Model):
    disposed: list[str] = []
    would_dispose: list[str] = []
    kept: list[KeptTeam] = []
    archives: list[Disposed] = omitted_if_empty(default_factory=list)
    errors: dict[str, str] = omitted_if_empty(default_factory=dict)
    """Those of the kept teams whose disposal began, and failed."""


class TeamTools:
    def __init__(
        self, host: Host, boards: Boards, records: Records, blueprints: Blueprints, disposer: Disposer
    ) -> None:
        self._host = host
        self._members = host.fleet.members
        self._boards = boards
        self._records = records
        self._blueprints = blueprints
        self._disposer = disposer
        self._starter = TeamStarter(host, records, disposer)

    def register(self, registry: Registry) -> None:
        registry.register_tool(self.portfolio_teams, read_only=True)
        for writer in (self.portfolio_spinup_team, self.portfolio_teardown_team, self.portfolio_autodispose):
            registry.register_tool(writer)
        registry.on_start(self._recover)

    async def portfolio_spinup_team(self, args: SpinupArguments) -> SpunUp:
        """Start a team for a repo on this machine, as a board of that name. The same call again gives the same team."""
        return await self.spin_up(args, {}, needs_model=True)

    async def spin_up(self, args: SpinupArguments, inherited: Mapping[str, object], *, needs_model: bool) -> SpunUp:
        """`inherited` has sections of config for the team, which its template's own replace."""
        request = digest(args.model_dump_json(exclude={"name"}))
        async with self._records.lock(args.name):
            team = await self._settled(args.name)
            created = team is None
            if team is None:
                await self._starter.check_free(args.name)
                blueprint = await self._blueprints.draw(args, inherited, needs_model=needs_model)
                team = await self._starter.spin_up(blueprint.team(args, request), blueprint, args.port)
            elif team.request != request:
                detail = f"{team.name} already runs on {team.repo}, with other arguments"
                raise Conflict(f"{detail}; tear it down, or choose another name.", code="name_taken")
            url = (await self._members.start(team.id)).url
        return SpunUp(team=team.name, url=url, repo=team.repo, ready=True, created=created, notes=team.notes)

    async def portfolio_teams(self, _: NoArguments) -> TeamRows:
        """List the teams that were spun up on demand. Drained is: it has features, and all are done or cancelled."""
        return TeamRows(teams=await asyncio.gather(*(self._row(it) for it in await self._records.all() if it.id)))

    async def portfolio_teardown_team(self, args: TeardownArguments) -> Disposed:
        """Stop a spawned team and archive its board and logs. Its repo, branches and unmerged work stay."""
        how: Disposal = "forced" if args.force else "if_idle"
        async with self._records.lock(args.name):
            team = await self._records.find(args.name)
            team = team if team and team.id else await self._settled(args.name)
            if team is None:
                raise await self._not_spawned(args.name)
            try:
                if not team.disposal:
                    await self._disposer.check(team, how)
                return await self._disposer.dispose(team, how)
            except Kept as kept:
                mend = "" if args.force else " Tear it down even so, to archive it as it is (--force)."
                raise Conflict(f"{team.name} is kept. {kept.detail}{mend}", code=kept.code) from None

    async def portfolio_autodispose(self, args: AutodisposeArguments) -> Autodisposed:
        """Dispose of each spawned team whose features are all done or cancelled, and say why the others are kept."""
        result = Autodisposed()
        names = [team.name for team in await self._records.all()]
        for name, outcome in zip(names, await asyncio.gather(*(self._sweep(it, args) for it in names)), strict=True):
            if isinstance(outcome, KeptTeam):
                result.kept.append(outcome)
                result.errors |= {name: outcome.reason} if outcome.was_due else {}
            elif isinstance(outcome, Disposed):
                result.disposed.append(name)
                result.archives.append(outcome)
            elif outcome:
                result.would_dispose.append(name)
        return result

    async def _sweep(self, name: str, args: AutodisposeArguments) -> Disposed | KeptTeam | SpawnedTeam | None:
        """Gives the team itself in a dry run that would dispose of it, and None if it has gone meanwhile."""
        async with self._records.lock(name):
            team = await self._records.find(name)
            if team is None or not team.id:
                return None
            try:
                if not team.disposal:
                    await self._check_drained(team)
            except ProtoagentError as error:
                return KeptTeam(team=name, reason=error.detail)
            try:
                return team if args.dry_run else await self._disposer.dispose(team, team.disposal or "if_drained")
            except ProtoagentError as error:
                return KeptTeam(team=name, reason=error.detail, was_due=True)

    async def _check_drained(self, team: SpawnedTeam) -> None:
        if not team.auto_dispose:
            raise Kept("It was spun up with auto_dispose off.")
        await self._disposer.check(team, "if_drained")
        if self._members.is_alive(team.name):
            await self._members.start(team.id)  # It may not be listening yet.
            board = await self._boards.get(team.id)
            await board.sync()
            if board.error:
                raise Kept(f"Its board cannot be read: {board.error}")

    async def _row(self, team: SpawnedTeam) -> TeamRow:
        board = await self._disposer.read(team)
        address = running_daemon(self._members.workspace(team.name))
        return TeamRow(
            team=team.name,
            repo=team.repo,
            url=address.url if address else "",
            pid=address.pid if address else None,
            running=address is not None,
            auto_dispose=team.auto_dispose,
            drained=not board.problem and bool(board.features) and all(it.finished for it in board.features),
            error=board.problem,
        )

    async def _not_spawned(self, name: str) -> ProtoagentError:
        if any(agent.name.lower() == name.lower() for agent in await self._host.fleet.agents()):
            detail = (
                f"{name} is a standing team, which is never disposed of; remove it instead (`protoagent fleet remove`)."
            )
            return Conflict(detail, code="standing_team")
        known = listed(team.name for team in await self._records.all())
        return NotFound(f"No spawned team is named {shorten(name, 80)}; they are: {known}.", code="unknown_team")

    async def _settled(self, name: str) -> SpawnedTeam | None:
        """The team, once a spin-up or disposal that was cut short has been finished or taken back."""
        team = await self._records.find(name)
        if team and team.disposal:
            with suppress(Kept):
                await self._disposer.dispose(team, team.disposal)
        elif team and not team.id:
            try:
                await self._starter.finish(team)
            except Conflict as error:
                log.warning("%s", error.detail)
        return await self._records.find(name)

    def _follow_gateway(self, team: SpawnedTeam) -> bool:
        """Give the team the PM's gateway settings of today, and say whether they had changed."""
        model = section(self._members.read_config(team.name), "model")
        inherited = self._blueprints.inheriting(model, team.own_model_keys)
        return self._members.write_config(team.name, {"model": inherited}, whole=["model"])

    async def _recover(self) -> None:
        """Runs before the member supervisor does, which would start a team that is half disposed of."""
        try:
            teams = await self._records.all()
        except ProtoagentError as error:
            return log.error("%s", error.detail)
        for name in (team.name for team in teams):
            try:
                team = await self._settled(name)
                # The key that a team inherits must never go to the gateway that the PM used to have.
                if team and team.inherits_gateway and self._follow_gateway(team):
                    await self._members.stop(name)
                    await self._members.start(name)
            except ProtoagentError as error:
                log.error("%s", error.detail)
        return None
