"""Requests to one site's API: paged, conditional, within its limits, and with the token for no other origin."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from protoagent.sdk import BadInput, PeerError, one_line, parse_json, redact, shorten, validate

from ..sites import Site
from .accounts import Account
from .cache import EtagCache

M = TypeVar("M", bound=BaseModel)

PAGE_SIZE = 100
MAX_PAGES = 2000
MAX_HOPS = 5
TAIL_BYTES = 256 * 1024
_MOVED = (301, 307, 308)


class Refusal(PeerError):
    def __init__(self, what: str, said: str, status: int, mend: str = "") -> None:
        self.said = shorten(redact(one_line(said)), 300).rstrip(".")
        super().__init__(f"{what} ({self.said}){mend}.", peer_status=status)


class Rest:
    def __init__(self, client: httpx.AsyncClient, site: Site, account: Account, timeout_s: float) -> None:
        self.site = site
        self.account = account
        self._client = client
        self._timeout_s = timeout_s
        self._cache = EtagCache()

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
                    self._cache.drop(url)
                return found
        raise self._nonsense(f"a list goes on past {MAX_PAGES} pages")

    async def write(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> httpx.Response:
        """A write that fails may still have happened. It is never repeated here: the caller looks first."""
        content = b"" if body is None else json.dumps(body).encode()
        return await self._send(method, httpx.URL(self.site.api_url + path), content, {}, writes=True)

    async def create(self, path: str, body: Mapping[str, Any], shape: type[M]) -> M:
        return self._as(shape, self._json(await self.write("POST", path, body)))

    async def graphql(self, query: str, variables: Mapping[str, object], shape: type[M]) -> M:
        """An error comes with status 200, and is raised as a 422."""
        url = httpx.URL(re.sub(r"/v\d+$", "", self.site.api_url) + "/graphql")
        request = json.dumps({"query": query, "variables": variables}).encode()
        body = self._json(await self._send("POST", url, request, {}, writes=query.lstrip().startswith("mutation")))
        if not isinstance(body, dict):
            raise self._nonsense("an object was expected")
        if errors := body.get("errors"):
            raise Refusal(f"{self.site.name} refused a GraphQL request", _words_in(errors), 422)
        return self._as(shape, body.get("data"))

    async def tail(self, path: str) -> str:
        """The end of a plain text of any size. A site may keep it on another host, which is not given the token."""
        url, headers = httpx.URL(self.site.api_url + path), await self._headers()
        async with self.account.turn(writes=False):
            response, text = await self._download(url, headers)
        if response.next_request:
            response, text = await self._download(response.next_request.url, {"User-Agent": "protoagent"})
        if not response.is_success:
            raise PeerError(f"{self.site.name} answered GET {url.path} with {response.status_code}.")
        return text

    async def redirect_of(self, url: str) -> str:
        """Where on the site a URL of git's leads; empty if it does not redirect, or not within the site."""
        login = (self.site.git_user, await self.site.token.value())
        async with self._reaching():
            moved = (await self._client.get(url, auth=login, headers={"User-Agent": "protoagent"})).next_request
        return str(moved.url) if moved and str(moved.url).startswith(f"{self.site.web_url}/") else ""

    async def _read(self, url: httpx.URL) -> httpx.Response:
        cached = self._cache.get(url)
        conditions = {"If-None-Match": cached.headers["etag"]} if cached else {}
        response = await self._send("GET", url, None, conditions, writes=False)
        if cached and response.status_code == 304:
            self._cache.touch(url)
            return cached
        self._cache.put(url, response)
        return response

    async def _send(
        self, method: str, url: httpx.URL, body: bytes | None, extra: Mapping[str, str], *, writes: bool
    ) -> httpx.Response:
        """A request that was refused for the token or the rate limit did nothing, so it is safe to send again."""
        limit, renewed = self.account.limit, False
        for _ in range(MAX_HOPS):
            headers = {**await self._headers(), **extra, **({"Content-Type": "application/json"} if body else {})}
            async with self.account.turn(writes=writes), self._reaching():
                response = await self._client.request(method, url, content=body, headers=headers)
                if limit.refused(time.time(), response):
                    continue
            if response.is_success or response.status_code == 304:
                return response
            token = headers["Authorization"].removeprefix("Bearer ")
            if response.status_code == 401 and not renewed and await self.site.token.renew(token):
                renewed = True
            else:
                url = self._redirected(response)
        if response.next_request:
            raise self._nonsense("it redirects in a circle")
        raise limit.error()

    async def _headers(self) -> dict[str, str]:
        token = await self.site.token.value()
        return {"Authorization": f"Bearer {token}", "User-Agent": "protoagent", **dict(self.site.headers)}

    async def _download(self, url: httpx.URL, headers: Mapping[str, str]) -> tuple[httpx.Response, str]:
        end = b""
        async with self._reaching(), self._client.stream("GET", url, headers=headers) as response:
            async for chunk in response.aiter_bytes():
                end = (end + chunk)[-TAIL_BYTES:]
        return response, end.decode("utf-8-sig", errors="replace")

    @asynccontextmanager
    async def _reaching(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._timeout_s):
                yield
        except TimeoutError:
            raise PeerError(f"{self._where} did not answer within {self._timeout_s:g} s.", code="timeout") from None
        except httpx.HTTPError as error:
            why = redact(one_line(str(error))).rstrip(".") or type(error).__name__
            raise PeerError(f"{self._where} cannot be reached: {why}.", code="unreachable") from None

    def _redirected(self, response: httpx.Response) -> httpx.URL:
        """Where a renamed repository went. Any other answer that is not a success is raised."""
        asked, moved = response.request, response.next_request
        if moved is None or (asked.method != "GET" and response.status_code not in _MOVED):
            raise self._refusal(response)
        if (moved.url.scheme, moved.url.netloc) != (asked.url.scheme, asked.url.netloc):
            detail = f"{self._where} redirects to another origin, where its token may not go; correct its api_url."
            raise PeerError(detail, code="redirected")
        return moved.url

    def _refusal(self, response: httpx.Response) -> Refusal:
        status, request = response.status_code, response.request
        try:
            said = _words_in(parse_json(response.content, "The answer"))
        except BadInput:
            said = ""
        mend = f"; check the token in {self.site.variables} and its access" if status in (401, 403, 404) else ""
        what = f"{self.site.name} answered {request.method} {request.url.path} with {status}"
        return Refusal(what, said or response.reason_phrase, status, mend)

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


def _words_in(error: object) -> str:
    """The messages of an error, which may be a text, a list of them, or lists of them by field."""
    if isinstance(error, dict):
        known = [error[key] for key in ("message", "error_description", "error", "errors") if error.get(key)]
        by_field = [f"{key} {_words_in(it)}" for key, it in error.items() if isinstance(it, list) and it]
        return _words_in(known or by_field)
    if isinstance(error, list):
        return "; ".join(filter(None, map(_words_in, error)))
    return error if isinstance(error, str) else ""
