"""Drawing pages, serving their files, and telling open pages when to draw again."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from aiohttp import web
from jinja2 import Environment, FileSystemLoader, PrefixLoader, StrictUndefined

from protoagent import __version__
from protoagent.basics.concurrency import listen
from protoagent.basics.errors import NotFound, ProtoagentError
from protoagent.basics.redaction import redact
from protoagent.basics.sse import KEEP_ALIVE, event_frame
from protoagent.basics.text import shorten
from protoagent.console.filters import FILTERS, FOR_CALLERS
from protoagent.console.host_pages import host_pages
from protoagent.fleet.fleet import Agent
from protoagent.host.host import Host
from protoagent.host.pages import Concern, Context, Page, Pages, Query, page_url
from protoagent.host.registry import Registry
from protoagent.plugins.manifest import bundled_manifests
from protoagent.server.sessions import Sessions
from protoagent.server.streams import KEEP_ALIVE_S, event_stream

log = logging.getLogger(__name__)

SETTLE_S = 0.15
SLOWEST_REFRESH_S = 30  # Pages say how long ago things happened.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {"Content-Security-Policy": POLICY, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}


class Site:
    def __init__(self, host: Host, plugins: Sequence[Registry], sessions: Sessions) -> None:
        self._host = host
        self._sessions = sessions
        loaded = [it for it in plugins if it.manifest.id in host.plugins.loaded]
        self._parts = [*host_pages(host, self._asking), *_parts_of(loaded)]
        self._pages = _by_name(self._parts)
        self._menu = sorted((it for it in self._pages.values() if it.order is not None), key=lambda it: it.order or 0)
        # A bundled plugin lends its templates even when it is not enabled: a PM draws boards that it does not keep.
        manifests = bundled_manifests() | host.plugins.loaded
        folders = {name: it.folder / "console" for name, it in manifests.items()} | {"console": Path(__file__).parent}
        self._files = {(name, it.name): it for name, folder in folders.items() for it in folder.glob("static/*.*")}
        self._templates = Environment(
            loader=PrefixLoader({name: FileSystemLoader(folder / "templates") for name, folder in folders.items()}),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters |= FILTERS
        self._templates.globals |= {"url": page_url, "daemon": host.name, "version": __version__}
        self._templates.globals["for_callers"] = FOR_CALLERS

    async def page(self, request: web.Request) -> web.Response:
        name = request.match_info.get("name", "").strip("/") or self._menu[0].name
        page = self._pages.get(name)
        frame = {
            "menu": self._menu,
            "current": page.menu if page else "",
            "query": request.query,
            "signed_in": bool(self._sessions.of(request)),
            "questions_open": 0,
            "refresh_s": min([SLOWEST_REFRESH_S, *(it.refresh_s for it in self._parts if it.refresh_s)]),
        }
        try:
            frame["questions_open"] = len(await self._host.approvals.pending()) + sum((await self._asking()).values())
            if page is None:
                raise NotFound(f"The console has no page {shorten(name, 80)}; choose one from the menu.")
            template, context, status = page.template, await page.view(request.query), 200
            if context.get("wants_concerns"):
                context["concerns"] = await self._concerns()
        except ProtoagentError as error:
            template, context, status = "console/failed.html", {"detail": redact(error.detail)}, error.status
        return self._draw(template, frame | context, status)

    def sign_in_page(self) -> web.Response:
        return self._draw("console/sign_in.html", {}, 401)

    def file(self, owner: str, name: str) -> web.FileResponse:
        if (owner, name) not in self._files:
            raise NotFound(f"The console has no file {shorten(name, 80)}.")
        return web.FileResponse(self._files[owner, name], headers=_HEADERS | {"Cache-Control": "no-cache"})

    async def events(self, request: web.Request) -> web.StreamResponse:
        """An event says only that something changed. The first covers the time since the page was drawn."""
        response = event_stream()
        signals = [signal for part in self._parts for signal in part.changes]
        with suppress(ConnectionError), listen(self._host.stop_requested, *signals) as wakeup:
            await response.prepare(request)
            frame = event_frame(b"changed", retry=1000)
            while not self._host.stopping:
                await response.write(frame)
                try:
                    await asyncio.wait_for(wakeup.wait(), KEEP_ALIVE_S)
                except TimeoutError:
                    frame = KEEP_ALIVE
                else:
                    frame = event_frame(b"changed")
                    await asyncio.sleep(SETTLE_S)
        return response

    async def _asking(self) -> Mapping[Agent, int]:
        return {agent: n for part in self._parts if part.asking for agent, n in (await part.asking()).items()}

    async def _concerns(self) -> list[Concern]:
        found: list[Concern] = []
        for part in self._parts:
            try:
                found += await part.concerns() if part.concerns else []
            except ProtoagentError as error:  # One file that cannot be read must not hide what else is waiting.
                first = part.pages[0]
                found.append(Concern(first.name, "Unreadable", first.menu, redact(error.detail), page_url(first.name)))
        return found

    def _draw(self, template: str, context: Context, status: int) -> web.Response:
        body = self._templates.get_template(template).render(context).encode(errors="replace")
        headers = _HEADERS | {"Cache-Control": "no-store"}
        return web.Response(body=body, status=status, content_type="text/html", charset="utf-8", headers=headers)


def _by_name(parts: Sequence[Pages]) -> dict[str, Page]:
    def extended(earlier: Page, page: Page) -> Page:
        async def view(query: Query) -> Context:
            return await earlier.view(query) | await page.view(query)

        return replace(page, view=view)

    pages: dict[str, Page] = {}
    for page in (page for part in parts for page in part.pages):
        pages[page.name] = extended(pages[page.name], page) if page.extends else page
    return pages


def _parts_of(plugins: Sequence[Registry]) -> list[Pages]:
    parts = []
    for plugin in plugins:
        for load in plugin.page_loaders:
            try:
                parts.append(load())
            except Exception:
                log.exception("The console leaves out the pages of %s", plugin.manifest.id)
    return parts
