"""GET /metrics. Counting is plain arithmetic, and prometheus-client loads at the first scrape."""

import asyncio
import importlib
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from protoagent import __version__
from protoagent.basics.errors import ProtoagentError
from protoagent.host.host import Host

log = logging.getLogger(__name__)

MAX_SERIES = 2000
SOURCE_TIMEOUT_S = 8  # Under Prometheus's usual scrape timeout of 10 s.


@dataclass(frozen=True)
class Metric:
    """A gauge or a counter, served as `protoagent_NAME`. Labels take few values: never an id or a title."""

    name: str
    help: str
    values: float | Mapping[Any, float]
    """One number, or one for each value of the label; with several labels, the keys are tuples."""
    labels: Sequence[str] = ()
    counter: bool = False

    def series(self) -> list[tuple[tuple[str, ...], float]]:
        if not isinstance(self.values, Mapping):
            return [((), self.values)]
        if len(self.values) > MAX_SERIES:
            raise ValueError(f"{self.name} has more than the limit of {MAX_SERIES:,} series")
        return [((key,) if isinstance(key, str) else key, value) for key, value in self.values.items()]


MetricSource = Callable[[], Awaitable[Iterable[Metric]]]


class MetricsRoutes:
    def __init__(self, host: Host, sources: Mapping[str, Sequence[MetricSource]]) -> None:
        self._host = host
        self._sources = {"approvals": [self._questions], **{name: it for name, it in sources.items() if it}}
        self._failing: set[str] = set()
        self._requests: Counter[tuple[str, ...]] = Counter()
        self._seconds: defaultdict[tuple[str, ...], float] = defaultdict(float)

    def table(self) -> list[web.RouteDef]:
        return [web.get("/metrics", self.scrape)]

    def counting(self) -> Middleware:
        @web.middleware
        async def count(request: web.Request, handler: Handler) -> web.StreamResponse:
            started, status = time.monotonic(), 499  # As proxies log a request that ended with no answer.
            try:
                response = await handler(request)
                status = response.status
                return response
            except web.HTTPException as raised:
                status = raised.status
                raise
            finally:
                route = request.match_info.route
                labels = (route.method, route.resource.canonical) if route.resource else ("*", "unmatched")
                self._requests[*labels, str(status)] += 1
                self._seconds[labels] += time.monotonic() - started

        return count

    async def scrape(self, _: web.Request) -> web.Response:
        """Prometheus metrics, in the text format."""
        exposition = await asyncio.to_thread(importlib.import_module, "protoagent.api.exposition")
        texts = await asyncio.gather(*(self._read(name, exposition.render) for name in self._sources))
        body = b"".join([exposition.render(self._own()), *texts, exposition.render_process()])
        return web.Response(body=body, headers={"Content-Type": exposition.CONTENT_TYPE})

    async def _read(self, name: str, render: Callable[[Iterable[Metric]], bytes]) -> bytes:
        """A source that fails is left out, since a scrape matters most when something is wrong."""
        try:
            async with asyncio.timeout(SOURCE_TIMEOUT_S):
                text = render([metric for source in self._sources[name] for metric in await source()])
        except Exception as error:
            if name not in self._failing:
                cause = error.detail if isinstance(error, ProtoagentError) else repr(error)
                log.warning("The metrics of %s are left out: %s", name, cause)
                log.debug("The metrics of %s failed here:", name, exc_info=True)
            self._failing.add(name)
            return b""
        self._failing.discard(name)
        return text

    async def _questions(self) -> list[Metric]:
        return [
            Metric("open_questions", "Questions that wait for a person.", len(await self._host.approvals.pending()))
        ]

    def _own(self) -> list[Metric]:
        calls = {(tool.name, outcome): n for tool in self._host.tools for outcome, n in tool.outcomes.items()}
        sources = {name: float(name not in self._failing) for name in self._sources}
        route = ("method", "route")
        return [
            Metric("info", "The daemon's name and version.", {(self._host.name, __version__): 1}, ("name", "version")),
            Metric("http_requests", "Requests answered.", self._requests, (*route, "status"), counter=True),
            Metric("http_request_seconds", "Time spent answering.", self._seconds, route, counter=True),
            Metric("tool_calls", "Tool calls, by any route.", calls, ("tool", "outcome"), counter=True),
            Metric("metrics_source_up", "Whether a source of metrics could be read.", sources, ("source",)),
        ]
