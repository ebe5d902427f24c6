"""Requests to one site's API: one at a time, paged, conditional, and never to another origin."""

import asyncio
import json
import time
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from protoagent.sdk import BadInput, PeerError, one_line, parse_json, redact, shorten, validate

from ..sites import Site
from .rate_limit import RateLimit

M = TypeVar("M", bound=BaseModel)

PAGE_SIZE = 100
MAX_PAGES = 2000
MAX_HOPS = 5
CACHE_BYTES = 8 * 1024 * 1024


class Rest:
    def __init__(self, client: httpx.AsyncClient, site: Site, timeout_s: float) -> None:
        self.site = site
        self._client = client
        self._headers = {"Authorization": f"Bearer {site.token}", "User-Agent": "protoagent", **dict(site.headers)}
        self._timeout_s = timeout_s
        self._turn = asyncio.Lock()
        self._limit = RateLimit(site.name)
        self._next_write = 0.0
        self._cache: OrderedDict[httpx.URL, httpx.Response] = OrderedDict()

    async def get(self, path: str, shape: type[M]) -> M:
        return self._as(shape, self._json(await self._read(httpx.URL(self.site.api_url + path))))

    async def get_from_web(self, path: str, shape: type[M]) -> M:
        """For JSON that only the site's own pages use."""
        return self._as(shape, self._json(await self._read(httpx.URL(self.site.web_url + path))))

    async def find(self, path: str, shape: type[M]) -> M | None:
        try:
            return await self.get(path, shape)
        except PeerError as error:
            if error.peer_status == 404:
                return None
            raise

    async def pages(self, path: str, shape: type[M], *, under: str = "", **query: str) -> list[M]:
        """Every item of a list. `under` is the list's key, where the answer wraps it in an object."""
        url = httpx.URL(self.site.api_url + path, params={**query, self.site.page_size_key: PAGE_SIZE})
        found: list[M] = []
        for number in range(1, MAX_PAGES + 1):
            response = await self._read(url)
            body = self._json(response)
            items = body.get(under) if under and isinstance(body, dict) else [] if body is None else body
            if not isinstance(items, list):
                raise self._nonsense("a list was expected")
            found += [self._as(shape, item) for item in items]
            total = response.headers.get("x-total-count", "")
            if link := response.links.get("next"):
                # Only its query is taken: behind a proxy, a site names itself by another address than ours.
                url = url.copy_with(query=link["url"].partition("?")[2].encode())
            elif items and total.isdecimal() and len(found) < int(total):  # Some of Gitea's lists have no Link.
                url = url.copy_set_param("page", number + 1)
            else:
                if len(items) >= PAGE_SIZE:  # A full last page keeps its ETag when another page comes after it.
                    self._cache.pop(url, None)
                return found
        raise self._nonsense(f"a list goes on past {MAX_PAGES} pages")

    async def write(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> httpx.Response:
        """A write that fails may still have happened. It is never repeated here: the caller looks first."""
        content = b"" if body is None else json.dumps(body).encode()
        return await self._send(method, httpx.URL(self.site.api_url + path), content, {})

    async def create(self, path: str, body: Mapping[str, Any], shape: type[M]) -> M:
        return self._as(shape, self._json(await self.write("POST", path, body)))

    async def graphql(self, query: str, shape: type[M], **variables: object) -> M:
        url = httpx.URL(f"{self.site.api_url.removesuffix('/v3')}/graphql")
        body = json.dumps({"query": query, "variables": variables}).encode()
        response = await self._send("POST", url, body, {})
        answer = self._json(response)
        if not isinstance(answer, dict) or answer.get("errors"):  # They come with status 200.
            raise self._refusal(response)
        return self._as(shape, answer.get("data"))

    async def _read(self, url: httpx.URL) -> httpx.Response:
        cached = self._cache.get(url)
        response = await self._send("GET", url, None, {"If-None-Match": cached.headers["etag"]} if cached else {})
        if cached and response.status_code == 304:
            response = cached
        self._cache.pop(url, None)
        if "etag" in response.headers:
            self._cache[url] = response
            held = sum(len(it.content) + 4096 for it in self._cache.values())
            while held > CACHE_BYTES:
                held -= len(self._cache.popitem(last=False)[1].content) + 4096
        return response

    async def _send(self, method: str, url: httpx.URL, body: bytes | None, headers: dict[str, str]) -> httpx.Response:
        async with self._turn:
            for _ in range(MAX_HOPS):
                await self._limit.wait()
                response = await self._exchange(method, url, body, headers)
                if self._limit.refused(response):
                    continue
                if response.is_success or response.status_code == 304:
                    return response
                url = self._redirected(response)
        if response.next_request:
            raise self._nonsense("it redirects in a circle")
        raise self._limit.error()

    async def _exchange(self, method: str, url: httpx.URL, body: bytes | None, extra: dict[str, str]) -> httpx.Response:
        headers = {**self._headers, **extra}
        if body is not None:
            headers["Content-Type"] = "application/json"
            await asyncio.sleep(max(self._next_write - time.monotonic(), 0))
        try:
            async with asyncio.timeout(self._timeout_s):
                return await self._client.request(method, url, content=body, headers=headers)
        except TimeoutError:
            raise PeerError(f"{self._where} did not answer within {self._timeout_s:g} s.", code="timeout") from None
        except httpx.HTTPError as error:
            why = redact(one_line(str(error))).rstrip(".") or type(error).__name__
            raise PeerError(f"{self._where} cannot be reached: {why}.", code="unreachable") from None
        finally:
            if body is not None:
                self._next_write = time.monotonic() + self.site.write_interval_s

    def _redirected(self, response: httpx.Response) -> httpx.URL:
        """Where a renamed repository went. Any other answer that is not a success is raised."""
        asked, moved = response.request, response.next_request
        if moved is None or moved.method != asked.method:
            raise self._refusal(response)
        if (moved.url.scheme, moved.url.netloc) != (asked.url.scheme, asked.url.netloc):
            detail = f"{self._where} redirects to another origin, where its token may not go; correct its api_url."
            raise PeerError(detail, code="redirected")
        return moved.url

    def _refusal(self, response: httpx.Response) -> PeerError:
        status, request = response.status_code, response.request
        try:
            body = parse_json(response.content, "The answer")
        except BadInput:
            body = None
        errors = body.get("errors") if isinstance(body, dict) else None
        parts = [body, *errors] if isinstance(errors, list) else [body]
        said = "; ".join(str(it["message"]) for it in parts if isinstance(it, dict) and it.get("message"))
        said = shorten(redact(one_line(said)), 300).rstrip(".") or response.reason_phrase
        mend = f"; check the token in {self.site.variables} and its access" if status in (401, 403, 404) else ""
        detail = f"{self.site.name} answered {request.method} {request.url.path} with {status} ({said}){mend}."
        return PeerError(detail, peer_status=status)

    def _json(self, response: httpx.Response) -> Any:
        try:
            return parse_json(response.content, "The answer")
        except BadInput:
            raise self._nonsense("it is not JSON") from None

    def _as(self, shape: type[M], value: Any) -> M:
        try:
            return validate(shape, value, "in it")
        except BadInput as error:
            raise self._nonsense(error.detail.rstrip(".")) from None

    def _nonsense(self, problem: str) -> PeerError:
        return PeerError(f"{self._where} gave an answer that makes no sense ({problem}); check its api_url.")

    @property
    def _where(self) -> str:
        return f"{self.site.name} at {self.site.api_url}"
