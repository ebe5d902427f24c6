"""OSV's HTTP API: ids in batches, then each record by its id."""

import json
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import ConfigDict, ValidationError

from protoagent.sdk import Model, listed

from .packages import SYSTEM_TYPES, Package
from .records import Record
from .sources import Matches

BATCH = 1000
MAX_PAGES = 100
MAX_REJECTIONS = 200
MAX_REPLY_BYTES = 32 * 1024 * 1024
TIMEOUT = httpx.Timeout(60, connect=10)
RETRY_PAUSES_S = (0.3, 1.5)
PARALLEL_READS = 8

M = TypeVar("M", bound=Model)


class _Failed(Exception):
    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


class _Hit(Model):
    id: str


class _Result(Model):
    model_config = ConfigDict(extra="allow")

    vulns: list[_Hit] | None = None
    next_page_token: str | None = None

    @property
    def is_answer(self) -> bool:
        """No advisory is `{}`, so an error in any shape must not be read as that."""
        others = {key for key, value in (self.model_extra or {}).items() if value is not None}
        return "error" not in others and (not others or bool(self.vulns))


class _Batch(Model):
    results: list[_Result]


class OsvApi:
    def __init__(self, url: str) -> None:
        self._url = url
        self._records: dict[str, Record | None] = {}
        self._unreachable: _Failed | None = None
        """Once it is, later projects do not wait out the same timeouts."""

    def match(self, packages: Sequence[Package]) -> Matches:
        matches = Matches()
        ids: dict[Package, list[str]] = {}
        self._rejected: list[Package] = []
        self._rejections = 0
        self._read_failure = ""
        with httpx.Client(timeout=TIMEOUT) as self._http:
            try:
                for start in range(0, len(packages), BATCH):
                    found = self._search(packages[start : start + BATCH])
                    unknown = self._unknown_sources([it for it in found if it.may_be_binary and not found[it]])
                    matches.unknown_sources += unknown
                    ids |= {package: hits for package, hits in found.items() if package not in unknown}
            except _Failed as failure:
                left = f"{len(packages) - len(ids)} of {len(packages)} packages"
                matches.unchecked.append(f"OSV at {self._url} {failure}, so {left} were not checked for advisories.")
            self._add_records(matches, ids)
        if self._rejected:
            matches.unchecked.append(f"OSV refused the query for {listed((it.purl for it in self._rejected), 5)}.")
        return matches

    def _add_records(self, matches: Matches, ids: dict[Package, list[str]]) -> None:
        wanted = {it for found in ids.values() for it in found}
        records = self._read_all(wanted)
        if missing := sorted(wanted - set(records)):
            cause = self._read_failure or "has no record"
            matches.unchecked.append(f"OSV at {self._url} {cause} for {listed(missing, 5)}, which go unscored.")
        for package, found in ids.items():
            matches.records[package] = [records.get(it) or Record(id=it) for it in dict.fromkeys(found)]
        others = {name for it in records.values() for name in it.scored_elsewhere}
        scored = [it for it in records.values() if it.is_scored and not it.is_bundle]
        matches.aliased = {name: it for it in scored for name in (it.id, *it.aliases, *it.upstream) if name in others}
        matches.aliased |= self._read_all(others - set(matches.aliased))
        if self._read_failure and not missing:
            matches.unchecked.append(f"OSV at {self._url} {self._read_failure} for aliases that may hold a score.")

    def _unknown_sources(self, packages: Sequence[Package]) -> list[Package]:
        """No hit says little of a name that OSV has never heard of, so ask for its records of any version."""
        results = self._ask([{"package": _query(it)["package"]} for it in packages]) if packages else []
        return [package for package, it in zip(packages, results, strict=True) if not (it.vulns or it.next_page_token)]

    def _search(self, packages: Sequence[Package]) -> dict[Package, list[str]]:
        """One query that OSV dislikes has the whole batch refused, so a refused batch is halved to find it."""
        try:
            return self._pages(packages)
        except _Failed as failure:
            self._rejections += 1
            if failure.status != 400 or self._rejections > MAX_REJECTIONS:
                raise
        if len(packages) == 1:
            self._rejected += packages
            return {}
        return self._search(packages[: len(packages) // 2]) | self._search(packages[len(packages) // 2 :])

    def _pages(self, packages: Sequence[Package]) -> dict[Package, list[str]]:
        ids: dict[Package, list[str]] = {it: [] for it in packages}
        tokens = dict.fromkeys(packages, "")
        for _ in range(MAX_PAGES):
            queries = [_query(it) | ({"page_token": token} if token else {}) for it, token in tokens.items()]
            answered = list(zip(tokens, self._ask(queries), strict=True))
            for package, result in answered:
                if result.is_answer:
                    ids[package] += [hit.id for hit in result.vulns or ()]
                else:
                    self._rejected.append(package)
                    del ids[package]
            tokens = {it: result.next_page_token for it, result in answered if result.next_page_token and it in ids}
            if not tokens:
                return ids
        raise _Failed(f"was still paging after {MAX_PAGES} pages")

    def _ask(self, queries: list[dict[str, Any]]) -> list[_Result]:
        if self._unreachable:
            raise self._unreachable
        try:
            results = self._call(_Batch, "POST", "/v1/querybatch", {"queries": queries}).results
        except _Failed as failure:
            self._unreachable = failure if failure.status is None else None
            raise
        if len(results) != len(queries):
            raise _Failed(f"gave {len(results)} results for {len(queries)} queries")
        return results

    def _read_all(self, ids: Iterable[str]) -> dict[str, Record]:
        wanted = sorted(ids)
        with ThreadPoolExecutor(PARALLEL_READS) as pool:
            return {name: record for name, record in zip(wanted, pool.map(self._read, wanted), strict=True) if record}

    def _read(self, name: str) -> Record | None:
        """After one failure the rest are not tried, since each could wait out the same timeout."""
        if name not in self._records and not self._read_failure:
            try:
                self._records[name] = self._call(Record, "GET", f"/v1/vulns/{quote(name, safe=':')}")
            except _Failed as failure:
                if failure.status == 404:
                    self._records[name] = None
                else:
                    self._read_failure = str(failure)
        return self._records.get(name)

    def _call(self, shape: type[M], method: str, path: str, body: object = None) -> M:
        pauses = list(RETRY_PAUSES_S)
        while True:
            try:
                return shape.model_validate(json.loads(self._fetch(method, path, body)))
            except (ValidationError, ValueError, RecursionError):
                raise _Failed("gave a reply that is not OSV's", 200) from None
            except _Failed as failure:
                if not pauses or failure.status not in (None, 429, 500, 502, 503, 504):
                    raise
                time.sleep(pauses.pop(0))

    def _fetch(self, method: str, path: str, body: object) -> bytearray:
        data = bytearray()
        try:
            with self._http.stream(method, self._url + path, json=body) as response:
                if response.status_code != 200:
                    raise _Failed(f"answered {response.status_code}", response.status_code)
                for chunk in response.iter_bytes():
                    data += chunk
                    if len(data) > MAX_REPLY_BYTES:
                        raise _Failed("gave a reply over the limit of 32 MiB", 200)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _Failed(f"could not be reached ({type(error).__name__})") from None
        return data


def _query(package: Package) -> dict[str, Any]:
    if package.type in SYSTEM_TYPES:  # A purl cannot name the release or the source package to OSV.
        return {"package": {"ecosystem": package.ecosystem, "name": package.name}, "version": package.version}
    return {"package": {"purl": package.purl}}
