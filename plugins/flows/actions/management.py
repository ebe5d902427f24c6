"""The tools that list and change flows and their executions."""

import asyncio
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from protoagent.sdk import Arguments, Conflict, Model, NoArguments, Registry, Word, omitted_if_empty

from ..model.definitions import Flow, Json, Name
from ..model.executions import Ending, State
from ..running.engine import Engine
from ..storage.evidence import evidence_files
from .history import History
from .variants import Changes, VariantEditor
from .views import Detail, Listed, detail, flow_view


class OneFlow(Arguments):
    flow: Word = Field(description="Its slug or id.")


class FlowChange(Changes, OneFlow):
    pass


class OneExecution(Arguments):
    execution_id: Word


class ExecutionPage(Arguments):
    flow: Name = ""
    state: Annotated[State | Literal[""], BeforeValidator(lambda given: str(given).upper())] = ""
    limit: int = Field(50, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class FlowView(Model):
    model_config = ConfigDict(extra="allow")

    warnings: list[str] = omitted_if_empty(default_factory=list)


class FlowList(Model):
    flows: list[Json]


class DeletedFlow(Model):
    deleted: str


class ExecutionList(Model):
    executions: list[Listed]
    next_offset: int | None


class Dismissed(Model):
    dismissed: list[str]


class EvidenceFile(Model):
    path: str
    bytes: int


class EvidenceList(Model):
    files: list[EvidenceFile]


class FlowManagement:
    def __init__(self, engine: Engine, editor: VariantEditor, history: History) -> None:
        self._engine = engine
        self._flows = engine.flows
        self._editor = editor
        self._history = history

    def register(self, registry: Registry) -> None:
        for reader in (self.list_flows, self.get_flow, self.list_executions, self.list_evidence):
            registry.register_tool(reader, read_only=True, on_demand=True)
        writers = (self.clone_flow, self.change_flow, self.delete_flow, self.cancel_execution, self.dismiss_execution)
        for writer in writers:
            registry.register_tool(writer, for_people=True)

    async def list_flows(self, _: NoArguments) -> FlowList:
        """List the presets and their variants."""
        flows = await self._flows.all()
        return FlowList(flows=[flow_view(it, flows) for it in flows])

    async def get_flow(self, args: OneFlow) -> FlowView:
        """Read a flow's settings."""
        return await self._view(await self._flows.get(args.flow))

    async def clone_flow(self, args: FlowChange) -> FlowView:
        """Make a variant of a preset, with the changes given."""
        return await self._view(await self._editor.clone(args.flow, args))

    async def change_flow(self, args: FlowChange) -> FlowView:
        """Change a variant. Its config is merged key by key."""
        return await self._view(await self._editor.change(args.flow, args))

    async def delete_flow(self, args: OneFlow) -> DeletedFlow:
        """Delete a variant."""
        return DeletedFlow(deleted=(await self._editor.delete(args.flow)).slug)

    async def list_executions(self, args: ExecutionPage) -> ExecutionList:
        """List executions, the latest first."""
        known = await (self._history.of_flow(args.flow) if args.flow else self._history.all())
        found = [it for it in known if args.state in ("", it.state)][args.offset :]
        following = args.offset + args.limit if len(found) > args.limit else None
        return ExecutionList(executions=found[: args.limit], next_offset=following)

    async def cancel_execution(self, args: OneExecution) -> Detail:
        """Cancel an execution and its children."""
        ending = Ending(state="CANCELLED", reason="cancelled", detail="It was cancelled on request.")
        await self._engine.end(args.execution_id, ending)
        now = await detail(self._engine, args.execution_id)
        if now.state != "CANCELLED":
            raise Conflict(f"Execution {now.id} has already ended as {now.state}.", code="execution_ended")
        return now

    async def dismiss_execution(self, args: OneExecution) -> Dismissed:
        """Take a failure out of "Needs you", with the earlier ones that are just like it."""
        return Dismissed(dismissed=await self._history.dismiss(args.execution_id))

    async def list_evidence(self, args: OneExecution) -> EvidenceList:
        """List the files that an execution has left."""
        folder = await self._engine.gathered(await self._engine.ledger.get(args.execution_id))
        files = await asyncio.to_thread(evidence_files, folder)
        return EvidenceList(files=[EvidenceFile(path=path, bytes=size) for path, size in files.items()])

    async def _view(self, flow: Flow) -> FlowView:
        return FlowView(**flow_view(flow, await self._flows.all()), warnings=await self._flows.warnings_about(flow))
