"""Answers that are kept for their ETags."""

import zlib
from collections import OrderedDict

import httpx

MOST_BYTES = 8 * 1024 * 1024
_OVERHEAD = 1024
_KEPT_HEADERS = ("etag", "link", "x-total-count")


class EtagCache:
    """Polls go round in a circle, so one that is too small for them all would serve none. Hence the compression."""

    def __init__(self) -> None:
        self._answers: OrderedDict[httpx.URL, tuple[dict[str, str], bytes]] = OrderedDict()
        self._bytes = 0

    def get(self, url: httpx.URL) -> httpx.Response | None:
        found = self._answers.get(url)
        return httpx.Response(200, headers=found[0], content=zlib.decompress(found[1])) if found else None

    def touch(self, url: httpx.URL) -> None:
        if url in self._answers:
            self._answers.move_to_end(url)

    def put(self, url: httpx.URL, response: httpx.Response) -> None:
        self.drop(url)
        if "etag" in response.headers:
            headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
            self._answers[url] = headers, (packed := zlib.compress(response.content, 1))
            self._bytes += len(packed) + _OVERHEAD
        while self._bytes > MOST_BYTES:
            self.drop(next(iter(self._answers)))

    def drop(self, url: httpx.URL) -> None:
        if found := self._answers.pop(url, None):
            self._bytes -= len(found[1]) + _OVERHEAD
