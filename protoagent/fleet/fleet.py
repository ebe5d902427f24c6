"""Remotes and members under one set of names."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yarl import URL

from protoagent.basics.concurrency import Signal
from protoagent.basics.errors import BadInput, NotFound
from protoagent.basics.text import listed, shorten
from protoagent.fleet.members import Members
from protoagent.fleet.peers import Peer
from protoagent.fleet.roster import Member, NewMember, Remote, RemoteList, new_agent_id
from protoagent.instance.variables import GATEWAY_KEY
from protoagent.storage.json_file import JsonFile

MAX_AGENTS = 1000


@dataclass(frozen=True, kw_only=True)
class Agent(Peer):
    """A fleet entry. Its id never changes; its name and URL may. A member that is down has an empty URL."""

    id: str
    local: bool
    spawned: bool = False


class Fleet:
    """`host.fleet`: the remotes and the local members, under one set of names."""

    def __init__(self, root: Path) -> None:
        self.changed = Signal()
        self.members = Members(root, self.changed)
        self.on_join: list[Callable[[str], Awaitable[None]]] = []
        """Each is awaited with the name of a remote that was added or changed, and that answers."""
        self.on_leave: list[Callable[[str], Awaitable[list[str]]]] = []
        """Each is awaited with the name of an agent that a person removed, and gives warnings about what it leaves."""
        self._remotes = JsonFile(root / "remotes.json", RemoteList)
        self._naming = asyncio.Lock()

    async def agents(self) -> list[Agent]:
        found = []
        for member in await self.members.all():
            address = self.members.address(member.name)
            url = address.url if address else ""
            found.append(Agent(member.name, url, member.token, id=member.id, local=True, spawned=member.spawned))
        remotes = (await self._remotes.read()).remotes
        return found + [Agent(it.name, it.url, it.token, id=it.id, local=False) for it in remotes]

    async def remote(self, name_or_id: str) -> Remote:
        return _find(await self._remotes.read(), name_or_id)

    async def welcome(self, name: str) -> None:
        for hook in self.on_join:
            await hook(name)

    async def left_behind(self, name: str) -> list[str]:
        return [warning for hook in self.on_leave for warning in await hook(name)]

    async def add_member(
        self,
        name: str,
        config: Mapping[str, Any],
        port: int = 0,
        *,
        spawned: bool = False,
        key_variable: str = GATEWAY_KEY,
    ) -> Member:
        return (await self.add_members([NewMember(name, config, port, spawned, key_variable)]))[0]

    async def add_members(self, new: Sequence[NewMember]) -> list[Member]:
        """Record all of them in one write, or none. They stay down until `members.start`."""
        async with self._naming:
            await self._check_free([it.name for it in new], None)
            return await self.members.add(new)

    async def add_remote(self, name: str, url: str, token: str) -> Remote:
        remote = Remote(id=new_agent_id(name), name=name, url=url, token=token)
        async with self._naming:
            await self._check_free([name], url)
            async with self._remotes.edit() as stored:
                stored.remotes.append(remote)
        self.changed.notify()
        return remote

    async def update_remote(self, name_or_id: str, changes: Mapping[str, str]) -> Remote:
        async with self._naming:
            before = await self.remote(name_or_id)
            after = before.model_copy(update=changes)
            await self._check_free([after.name], after.url, replacing=before.id)
            if before.token and "token" not in changes and URL(after.url).origin() != URL(before.url).origin():
                raise BadInput(
                    f"The token of {before.name} is not sent to another address; give the token for {after.url} "
                    "with this change (--token-env), or say that it has none (--no-token).",
                    code="token_required",
                )
            async with self._remotes.edit() as stored:
                stored.remotes = [after if remote.id == after.id else remote for remote in stored.remotes]
        self.changed.notify()
        return after

    async def remove_remote(self, name_or_id: str) -> Remote:
        async with self._naming, self._remotes.edit() as stored:
            remote = _find(stored, name_or_id)
            stored.remotes.remove(remote)
        self.changed.notify()
        return remote

    async def _check_free(self, names: Sequence[str], url: str | None, replacing: str = "") -> None:
        others = [agent for agent in await self.agents() if agent.id != replacing]
        if len(others) + len(names) > MAX_AGENTS:
            raise BadInput(f"The fleet is at its limit of {MAX_AGENTS:,} boards; remove one first.", code="too_many")
        taken = {other.name.lower(): other.name for other in others}
        for name in names:
            if other_name := taken.get(name.lower()):
                raise BadInput(f"The fleet already has {other_name}; choose another name.", code="name_taken")
            taken[name.lower()] = name
        for other in others:
            if other.url == url:
                raise BadInput(f"{url} is already in the fleet, as {other.name}.", code="url_taken")


def _find(stored: RemoteList, name_or_id: str) -> Remote:
    by_name = [remote for remote in stored.remotes if remote.name.lower() == name_or_id.lower()]
    for remote in by_name or [remote for remote in stored.remotes if remote.id == name_or_id]:
        return remote
    known = listed(remote.name for remote in stored.remotes)
    raise NotFound(f"No remote is named {shorten(name_or_id, 80)}; the remotes are: {known}.", code="unknown_remote")
