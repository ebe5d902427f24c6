"""The process that speaks ACP to an agent for one turn.

The protocol library takes 18 MiB that Python never gives back, so the daemon does not import this module.
"""

import asyncio
import itertools
import json
import math
import os
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any, cast

import acp
from acp import schema
from acp.client.connection import ClientSideConnection
from pydantic import ValidationError

from protoagent.sdk import MARK

from .acp_wire import Action, Report, Turn, Verdict

AUTH_REQUIRED = -32000
WIND_DOWN_S = 1
LINE_BYTES = 64 * 1024 * 1024
PATH_KEYS = {"path", "filepath", "absolutepath", "notebookpath", "dirpath", "parentdir", "directory", "cwd", "workdir"}
STOPS = {
    "end_turn": "",
    "max_tokens": "stopped at its token limit",
    "max_turn_requests": "stopped at its limit of model requests",
    "refusal": "refused the work",
    "cancelled": "cancelled its turn",
}


def send(report: Report) -> None:
    line = json.dumps(report.model_dump(exclude_defaults=True), ensure_ascii=False)
    sys.stdout.buffer.write(f"{line}\n".encode(errors="replace"))
    sys.stdout.buffer.flush()


class Listener:
    """The agent's calls to us. It is offered no file or terminal methods, so it uses its own tools."""

    def __init__(self) -> None:
        self._calls: dict[str, dict[str, Any]] = {}
        self._numbers = itertools.count(1)
        self._verdicts: dict[int, asyncio.Future[bool | None]] = {}

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        if isinstance(update, schema.AgentMessageChunk) and isinstance(update.content, schema.TextContentBlock):
            send(Report(kind="said", text=update.content.text))
        elif isinstance(update, schema.ToolCallStart):
            self._merged(update)
            send(Report(kind="note", text=f"[{update.kind or 'other'}] {update.title}"))
        elif isinstance(update, schema.ToolCallProgress):
            title = self._merged(update).get("title", "")
            send(Report(kind="note", text=f"[failed] {title}") if update.status == "failed" else Report(kind="alive"))
        else:
            cost = update.cost if isinstance(update, schema.UsageUpdate) else None
            in_dollars = cost and cost.currency.upper() == "USD" and 0 <= cost.amount < math.inf
            send(Report(kind="alive", cost_usd=cost.amount if cost and in_dollars else None))

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        action = _action(next(self._numbers), self._merged(tool_call))
        by_kind = {option.kind: option.option_id for option in reversed(options)}
        allowed: bool | None = False
        # `allow_always` is never chosen: the agent would stop asking, and may store that beyond this run.
        if "allow_once" in by_kind:
            verdict = self._verdicts[action.number] = asyncio.get_running_loop().create_future()
            send(Report(kind="asks", action=action))
            allowed = await verdict
        else:
            send(Report(kind="note", text=f"[denied] {action.title}: it cannot be allowed just once"))
        chosen = by_kind["allow_once"] if allowed else by_kind.get("reject_once", by_kind.get("reject_always"))
        if chosen is None or allowed is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=chosen))

    async def hear_verdicts(self, daemon: asyncio.StreamReader) -> None:
        while line := await daemon.readline():
            verdict = Verdict.model_validate_json(line)
            self._settle(verdict.number, verdict.allowed)
            send(Report(kind="alive"))  # Starts the daemon's stall clock again.

    def cancel_requests(self) -> None:
        for number in list(self._verdicts):
            self._settle(number, None)

    def _settle(self, number: int, allowed: bool | None) -> None:
        if not (waiting := self._verdicts.pop(number)).done():
            waiting.set_result(allowed)

    def _merged(self, update: schema.ToolCall | schema.ToolCallUpdate) -> dict[str, Any]:
        """An update, and so a request for permission, carries only what changed since the call was announced."""
        call = self._calls.setdefault(update.tool_call_id, {})
        call |= update.model_dump(include={"kind", "title", "locations", "content", "raw_input"}, exclude_none=True)
        return call


def _action(number: int, call: dict[str, Any]) -> Action:
    given = call.get("raw_input")
    paths = [place["path"] for place in [*call.get("locations", []), *call.get("content", [])] if "path" in place]
    for key, value in given.items() if isinstance(given, dict) else ():
        if key.lower().replace("_", "") in PATH_KEYS and isinstance(value, str):
            paths.append(value)
    return Action(
        number=number,
        kind=call.get("kind", "other"),
        title=call.get("title", "an unnamed action"),
        paths=list(dict.fromkeys(filter(None, paths))),
        details=json.dumps(given, ensure_ascii=False) if given else "",
    )


class Conversation:
    def __init__(self, turn: Turn, agent: Process, listener: Listener) -> None:
        self._turn = turn
        self._agent = agent
        self._connection = ClientSideConnection(cast(acp.Client, listener), agent.stdin, agent.stdout)
        self._session_id = ""

    async def run(self) -> Report:
        try:
            return await self._prompt()
        except acp.RequestError as error:
            failure = "is not logged in" if error.code == AUTH_REQUIRED else "answered with an error"
            return Report(kind="ended", failure=failure, text=f"{error} {json.dumps(error.data) if error.data else ''}")
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"]))
            return Report(kind="ended", failure="broke the protocol", text=f"{where}: {error.errors()[0]['msg']}")
        except ConnectionError:
            with suppress(TimeoutError):
                await asyncio.wait_for(exited(self._agent), WIND_DOWN_S)
            return gone(self._agent)

    async def cancel(self) -> None:
        if self._session_id:
            with suppress(ConnectionError):
                await self._connection.cancel(session_id=self._session_id)

    async def close(self) -> None:
        with suppress(ConnectionError):
            await self._connection.close()

    async def _prompt(self) -> Report:
        hello = await self._connection.initialize(protocol_version=acp.PROTOCOL_VERSION)
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            return Report(kind="ended", failure=f"speaks ACP {hello.protocol_version}, not {acp.PROTOCOL_VERSION}")
        self._session_id = await self._new_session()
        send(Report(kind="alive"))
        prompt = schema.TextContentBlock(type="text", text=self._turn.prompt)
        reply = await self._connection.prompt(session_id=self._session_id, prompt=[prompt])
        tokens = reply.usage.total_tokens if reply.usage else None
        return Report(kind="ended", failure=STOPS[reply.stop_reason], tokens=tokens)

    async def _new_session(self) -> str:
        """Logs in only when told to, since doing so may replace the login that the user has stored."""
        try:
            return (await self._connection.new_session(cwd=self._turn.folder)).session_id
        except acp.RequestError as error:
            if error.code != AUTH_REQUIRED or not self._turn.auth_method:
                raise
        await self._connection.authenticate(method_id=self._turn.auth_method)
        return (await self._connection.new_session(cwd=self._turn.folder)).session_id


async def exited(agent: Process) -> None:
    """`Process.wait` would last as long as any child of the agent's held its output open."""
    while agent.returncode is None:
        await asyncio.sleep(0.05)


def gone(agent: Process) -> Report:
    status = agent.returncode
    if status is None:
        return Report(kind="ended", failure="closed its output before its turn ended")
    how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    return Report(kind="ended", failure=f"{how} before its turn ended")


async def take_turn(turn: Turn, agent: Process, daemon: asyncio.StreamReader) -> None:
    listener = Listener()
    conversation = Conversation(turn, agent, listener)
    talking = asyncio.create_task(conversation.run())
    hearing, exiting = asyncio.create_task(listener.hear_verdicts(daemon)), asyncio.create_task(exited(agent))
    await asyncio.wait([talking, hearing, exiting], return_when=asyncio.FIRST_COMPLETED)
    if hearing.done():
        await conversation.cancel()
        listener.cancel_requests()
    await asyncio.wait([talking], timeout=WIND_DOWN_S)
    send(talking.result() if talking.done() else gone(agent))
    await conversation.close()


async def main() -> None:
    daemon = asyncio.StreamReader(limit=LINE_BYTES)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(daemon), sys.stdin)
    turn = Turn.model_validate_json(await daemon.readline())
    env = {**turn.env, MARK: os.environ[MARK]}
    try:
        agent = await asyncio.create_subprocess_exec(*turn.argv, cwd=turn.folder, env=env, stdin=PIPE, stdout=PIPE)
    except (OSError, ValueError) as error:
        send(Report(kind="ended", failure="could not be started", text=f"{turn.argv[0]}: {error}"))
    else:
        send(Report(kind="alive"))
        await take_turn(turn, agent, daemon)
    # The daemon ends the process group. It gives the agent time to save its state only while this process lives.
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())
