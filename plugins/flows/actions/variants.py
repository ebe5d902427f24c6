"""Cloning a flow, and changing or deleting the clone."""

import itertools
import uuid

from pydantic import Field

from protoagent.sdk import Arguments, BadInput, Conflict, JsonFile, NotFound, Seconds, Text, Word, merge

from ..model.definitions import CallableFlow, Flow, Json, JsonObject, Preset, Slug, Variants, find
from ..running.catalog import Flows


class _Entry(CallableFlow):
    resolves_to: str | None = Field(None, exclude=True)


class Changes(Arguments):
    """It takes a flow as it was read, and passes over what cannot be changed."""

    id: str | None = None
    preset: str | None = None
    is_preset: bool | None = None
    warnings: list[str] | None = None
    slug: Slug | None = None
    name: Word | None = None
    description: Text | None = None
    timeout_seconds: Seconds | None = None
    callable_flows: list[_Entry] | None = None
    config: JsonObject = {}
    git_clone_config: Json | None = None

    def applied_to(self, flow: Flow) -> Flow:
        """The config is merged key by key; every other field is replaced."""
        config = merge(flow.config, self.config)
        if self.git_clone_config not in (None, flow.config.get("git_clone_config")):
            config = merge(config, {"git_clone_config": self.git_clone_config})
        given = self.model_dump(include=set(Preset.model_fields), exclude_none=True)
        return Flow(**flow.model_dump() | given | {"config": config})


class VariantEditor:
    def __init__(self, flows: Flows, file: JsonFile[Variants]) -> None:
        self._flows = flows
        self._file = file

    async def clone(self, name: str, changes: Changes) -> Flow:
        source = await self._flows.get(name)
        async with self._file.edit() as stored:
            free = (f"{source.slug}-{number}" for number in itertools.count(2))
            slug = changes.slug or next(it for it in free if not self._holder(stored, it))
            clone = changes.applied_to(source).model_copy(update={"id": str(uuid.uuid4()), "slug": slug})
            self._check_slug(stored, clone)
            self._check_config(clone)
            stored.flows.append(clone)
        self._flows.changed.notify()
        return clone

    async def change(self, name: str, changes: Changes) -> Flow:
        async with self._file.edit() as stored:
            old = self._variant(stored, name)
            new = changes.applied_to(old)
            self._check_slug(stored, new)
            if new.config != old.config:  # One that was stored with a bad config can still be renamed.
                self._check_config(new)
            stored.flows[stored.flows.index(old)] = new
        self._flows.changed.notify()
        return new

    async def delete(self, name: str) -> Flow:
        async with self._file.edit() as stored:
            stored.flows.remove(old := self._variant(stored, name))
        self._flows.changed.notify()
        return old

    def _holder(self, stored: Variants, name: str) -> Flow | None:
        return find([*(it.flow for it in self._flows.registered.values()), *stored.flows], name)

    def _check_slug(self, stored: Variants, flow: Flow) -> None:
        if (holder := self._holder(stored, flow.slug)) and holder.id != flow.id:
            raise Conflict(f"A flow named {flow.slug} already exists; choose another slug.", code="slug_taken")

    def _check_config(self, flow: Flow) -> None:
        if fault := self._flows.fault_of(flow):
            raise BadInput(fault)

    def _variant(self, stored: Variants, name: str) -> Flow:
        flow = self._holder(stored, name)
        if flow is None:
            raise NotFound("No flow has that slug or id (`protoagent flows` lists them).", code="unknown_flow")
        if flow.id == flow.preset:
            raise Conflict(f"{flow.slug} is a preset, which stays as it is; clone it first.", code="flow_is_a_preset")
        return flow
