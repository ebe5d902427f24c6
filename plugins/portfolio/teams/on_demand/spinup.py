"""Spinning a team up: record the intent, add the member, start it, record its id. The caller holds its lock."""

import asyncio
import shutil

from protoagent.sdk import Conflict, Host, ProtoagentError

from ..change import has_taken_work
from ..problems import in_plain_words
from .blueprint import Blueprint
from .disposal import Disposer
from .records import OWN_BOARD, Records, SpawnedTeam


class TeamStarter:
    def __init__(self, host: Host, records: Records, disposer: Disposer) -> None:
        self._fleet = host.fleet
        self._members = host.fleet.members
        self._records = records
        self._disposer = disposer

    async def check_free(self, name: str) -> None:
        for agent in await self._fleet.agents():
            if agent.name.lower() == name.lower():
                raise Conflict(f"The fleet already has {agent.name}; choose another name.", code="name_taken")
        if (workspace := self._members.workspace(name)).exists():
            raise Conflict(
                f"{workspace} is left from an earlier member; move it away, or choose another name.", code="name_taken"
            )

    async def spin_up(self, team: SpawnedTeam, blueprint: Blueprint, port: int) -> SpawnedTeam:
        await self._records.save(team)
        try:
            await self._fleet.add_member(
                team.name, blueprint.config, port, spawned=True, key_variable=blueprint.key_variable
            )
        except ProtoagentError:
            await self._roll_back(team)
            raise
        return await self.finish(team)

    async def finish(self, team: SpawnedTeam) -> SpawnedTeam:
        """Finish a spin-up from wherever it got to, or else roll it back and raise the cause."""
        try:
            member = await self._members.get(team.name)
            if not member.spawned:
                raise Conflict(f"A standing team has taken the name {team.name}.", code="name_taken")
            await self._members.start(member.id)
            return await self._records.save(team, id=member.id)
        except ProtoagentError as error:
            await self._roll_back(team)
            cause = in_plain_words(error.detail, self._members.workspace(team.name), keep_file=False)
            raise Conflict(f"{cause.rstrip('.')}. The spin-up was rolled back.", code=error.code) from None

    async def _roll_back(self, team: SpawnedTeam) -> None:
        member = next((it for it in await self._members.all() if it.name.lower() == team.name.lower()), None)
        workspace = self._members.workspace(team.name)
        if member and member.spawned:
            await self._members.stop(member.name)
            if has_taken_work(workspace) or (workspace / OWN_BOARD).exists():
                await self._disposer.dispose(team.model_copy(update={"id": member.id}), "forced")
                return
            await self._members.remove(member.id, spawned=True)
        if member is None or member.spawned:
            await asyncio.to_thread(shutil.rmtree, workspace, ignore_errors=True)
        await self._records.drop(team)
