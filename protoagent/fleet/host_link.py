"""A PM's connection to its team host.

It carries one JSON object a line, over loopback, after a first line that holds the host's secret. A request is
`{id, do, ...}`, and its answer `{id, result}` or `{id, error}`. Unasked, the host sends `{team, url}` whenever a team
comes up or goes down. The connection ends when either process does, so nobody polls.
"""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from protoagent.basics.concurrency import cancel_all
from protoagent.basics.errors import Conflict
from protoagent.basics.models import Model
from protoagent.fleet.host_process import HostAddress
from protoagent.jobs.budget import Spend
from protoagent.jobs.limits import FleetLimits

MAX_LINE_BYTES = 16 * 1024 * 1024
LONGEST_SILENCE_S = 90  # Longer than the host gives a team to start.


class SlotUse(Model):
    size: int | None
    in_use: int
    waiting: int


class HostStatus(Model):
    """How the team host stands."""

    pid: int
    limits: FleetLimits
    coders: SlotUse
    gates: SlotUse
    clones: SlotUse
    spent_today: Spend
    objection: str
    """Why the budget allows no coder now; empty if it does."""
    problems: dict[str, str]
    """Why a team is down."""


class HostLost(Conflict):
    code = "team_host_lost"


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message).encode() + b"\n"


class HostLink:
    def __init__(
        self,
        address: HostAddress,
        streams: tuple[asyncio.StreamReader, asyncio.StreamWriter],
        on_team: Callable[[str, str], None],
        on_lost: Callable[[], None],
    ) -> None:
        self.address = address
        self.lost = False
        self._reader, self._writer = streams
        self._on_team, self._on_lost = on_team, on_lost
        self._ids = count()
        self._answers: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._heard_at = time.monotonic()
        self._writer.write(f"{address.secret}\n".encode())
        self._reading = asyncio.create_task(self._read(), name="hear the team host")

    @classmethod
    async def open(
        cls, address: HostAddress, on_team: Callable[[str, str], None], on_lost: Callable[[], None]
    ) -> "HostLink":
        try:
            streams = await asyncio.open_connection("127.0.0.1", address.port, limit=MAX_LINE_BYTES)
        except OSError:
            raise HostLost(f"The team host (pid {address.pid}) takes no connection.") from None
        return cls(address, streams, on_team, on_lost)

    async def ask(self, do: str, **arguments: Any) -> Any:
        """Wait for as long as the host goes on answering, since a request may be one of a thousand."""
        request_id, answer = next(self._ids), asyncio.get_running_loop().create_future()
        self._answers[request_id] = answer
        try:
            if not self.lost:
                self._writer.write(encode({"id": request_id, "do": do, **arguments}))
            while not (answer.done() or self.lost):
                await asyncio.wait([answer], timeout=LONGEST_SILENCE_S)
                if not answer.done() and time.monotonic() - self._heard_at >= LONGEST_SILENCE_S:
                    raise Conflict(
                        f"The team host (pid {self.address.pid}) does not answer; if you kill it, it is started again.",
                        code="team_host_silent",
                    )
        finally:
            del self._answers[request_id]
        if not (answer.done() and (message := answer.result())):
            raise HostLost(f"The team host (pid {self.address.pid}) has ended.")
        if "error" in message:
            raise Conflict(message["error"], code=message["code"])
        return message["result"]

    async def close(self) -> None:
        await cancel_all([self._reading])
        self._end()

    async def _read(self) -> None:
        with suppress(OSError, ValueError):
            async for line in self._reader:
                message, self._heard_at = json.loads(line), time.monotonic()
                if "team" in message:
                    self._on_team(message["team"], message["url"])
                elif answer := self._answers.get(message["id"]):
                    answer.set_result(message)
        self._end()
        self._on_lost()

    def _end(self) -> None:
        self.lost = True
        self._writer.close()
        for answer in self._answers.values():
            if not answer.done():
                answer.set_result({})
