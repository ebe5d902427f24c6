"""OSV's `all.zip` of each ecosystem, kept on disk and matched here. The server learns only the ecosystems."""

import zipfile
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import httpx
from filelock import FileLock

from protoagent.sdk import Model, StorageError, digest, make_private, replace_file, utc_now

from .local import OsvLocal
from .packages import Package
from .sources import Matches

FRESH_FOR = timedelta(days=1)
MAX_ZIP_BYTES = 4 * 1024**3
TIMEOUT = httpx.Timeout(60, connect=10)


class _Failed(Exception):
    pass


class _Copy(Model):
    """What is known of the zip on disk."""

    etag: str
    confirmed_at: datetime


class OsvDownloads:
    def __init__(self, url: str, cache: Path) -> None:
        self._url = url
        self._folder = cache / "downloads" / digest(url)[:16]
        self._ecosystems: dict[str, _Ecosystem] = {}

    def match(self, packages: Sequence[Package]) -> Matches:
        grouped = defaultdict(list)
        for package in packages:
            grouped[package.ecosystem.partition(":")[0]].append(package)  # One zip has all releases of a distribution.
        matches = Matches()
        for name, members in sorted(grouped.items()):
            if name not in self._ecosystems:
                self._ecosystems[name] = _Ecosystem(name, f"{self._url}/{quote(name)}/all.zip", self._folder / name)
            matches.add(self._ecosystems[name].match(members))
        return matches


class _Ecosystem:
    """Making one brings its zip up to date."""

    def __init__(self, name: str, url: str, folder: Path) -> None:
        self._name = name
        self._url = url
        self._zip = folder / "all.zip"
        self._note = folder / "all.json"
        self._failure = ""
        try:
            make_private(folder)
            with FileLock(folder / "all.lock"):  # Lenses run side by side, and one download serves them all.
                self._update()
        except (_Failed, OSError, StorageError) as error:
            self._failure = str(getattr(error, "strerror", None) or error).rstrip(".")
        self._copy = self._known()
        self._records = OsvLocal(self._zip, folder)

    def match(self, packages: Sequence[Package]) -> Matches:
        failed = f"OSV's {self._name} advisories could not be downloaded from {self._url} ({self._failure})"
        if not self._copy:
            return Matches(unchecked=[f"{failed}; packages left unchecked: {len(packages)}."])
        matches = self._records.match(packages)
        if self._failure:
            matches.unchecked.append(f"{failed}, so any since {self._copy.confirmed_at:%Y-%m-%d} were not checked.")
        return matches

    def _known(self) -> _Copy | None:
        try:
            return _Copy.model_validate_json(self._note.read_bytes()) if zipfile.is_zipfile(self._zip) else None
        except (OSError, ValueError):
            return None

    def _update(self) -> None:
        copy = self._known()
        if copy and timedelta() <= utc_now() - copy.confirmed_at < FRESH_FOR:
            return
        etag = self._download(copy.etag if copy else "")
        replace_file(self._note, _Copy(etag=etag, confirmed_at=utc_now()).model_dump_json().encode())

    def _download(self, etag: str) -> str:
        """Gives the ETag of the zip that is now on disk."""
        headers = {"If-None-Match": etag} if etag else {}
        try:
            with httpx.stream("GET", self._url, headers=headers, timeout=TIMEOUT, follow_redirects=True) as response:
                if etag and response.status_code == 304:
                    return etag
                if response.status_code != 200:
                    raise _Failed(f"it answered {response.status_code}")
                self._save(response)
                return str(response.headers.get("ETag", ""))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _Failed(type(error).__name__) from None

    def _save(self, response: httpx.Response) -> None:
        """Only a whole zip replaces the last one."""
        partial = self._zip.with_suffix(".part")
        try:
            with partial.open("wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    if file.tell() > MAX_ZIP_BYTES:
                        raise _Failed("it is over the limit of 4 GiB")
            if not zipfile.is_zipfile(partial):
                raise _Failed("what it sent is no zip file")
            partial.replace(self._zip)
        finally:
            partial.unlink(missing_ok=True)
