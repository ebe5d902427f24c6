"""GET /metrics. Each instance counts for itself, since prometheus-client's counters belong to the process."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from protoagent import __version__
from protoagent.api import exposition
from protoagent.basics.errors import ProtoagentError
from protoagent.host.host import Host
from protoagent.host.metrics import Metric, MetricSource

log = logging.getLogger(__name__)

SOURCE_TIMEOUT_S = 8  # Under Prometheus's usual scrape timeout of 10 s.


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
        texts = await asyncio.gather(*(self._read(name) for name in self._sources))
        body = b"".join([exposition.render(self._own()), *texts, exposition.render_process()])
        return web.Response(body=body, headers={"Content-Type": exposition.CONTENT_TYPE})

    async def _read(self, name: str) -> bytes:
        """A source that fails is left out, since a scrape matters most when something is wrong."""
        try:
            async with asyncio.timeout(SOURCE_TIMEOUT_S):
                text = exposition.render([metric for source in self._sources[name] for metric in await source()])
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
