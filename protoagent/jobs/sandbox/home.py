"""A job's home. Jobs write it and may be running, so no link that is found in it is ever followed.

Everything here blocks.
"""

import json
import os
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from protoagent.basics.text import digest
from protoagent.jobs.sandbox.view import within
from protoagent.storage.files import replace_file

T = TypeVar("T")

CACHES = [
    Path(it)
    for it in (
        *(".cache", ".npm", ".yarn/berry/cache", ".local/share/pnpm/store", ".bun/install/cache", ".conda/pkgs"),
        *(".cargo/registry", ".cargo/git", "go/pkg/mod", ".m2/repository", ".gradle/caches", ".gradle/wrapper"),
        *(".nuget/packages", ".pub-cache"),
    )
]
"""Where package managers keep their downloads. Nothing is found there unless a project asks for it."""

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


def furnish(home: Path, files: Mapping[str, str], links: Mapping[str, Path], shown: Collection[Path]) -> None:
    """Put files and links in the home, and take out the files of an earlier time that are no longer wanted.

    A file is written again only when its text changes, so what a set-up adds to one is there for the gate. Links to
    what the settings have `shown` go with those settings. Other links stay, since another job may be using them.
    """
    record = home.with_name(f"{home.name}.json")
    before: dict[str, str] = {}
    with suppress(FileNotFoundError, ValueError):
        before = json.loads(record.read_bytes())
    after = {place: digest(text) for place, text in files.items()}
    after |= {place: "link" for place, target in links.items() if target in shown}
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    home.chmod(stat.S_IRWXU)
    for place in before.keys() - after.keys():
        with _parent(home, place, make=False) as (parent, name), suppress(OSError):
            if parent is not None:
                os.unlink(name, dir_fd=parent)
    for place, text in files.items():
        with _parent(home, place) as (parent, name):
            if before.get(place) != after[place] or not stat.S_ISREG(_mode(parent, name)):
                _write(parent, name, text)
    for place, target in links.items():
        with _parent(home, place) as (parent, name):
            if not (stat.S_ISLNK(_mode(parent, name)) and os.readlink(name, dir_fd=parent) == str(target)):
                _clear(parent, name)
                os.symlink(target, name, dir_fd=parent)
    if after != before:
        replace_file(record, json.dumps(after).encode(), durable=False)


def furnish_passing(
    home: Path, lasting: Path, files: Mapping[str, str], links: Mapping[str, Path], shown: Collection[Path]
) -> None:
    """As `furnish`, for a home whose caches are those of `lasting`. What belongs inside a cache is put there."""
    caches = [it for it in CACHES if not within(it, map(Path, links))]
    cached = {place for place in (*files, *links) if within(Path(place), caches)}
    furnish(lasting, _only(files, cached), _only(links, cached), shown)
    for cache in caches:
        with _parent(lasting, f"{cache}/any"):
            pass
    own_links = _only(links, links.keys() - cached) | {str(it): lasting / it for it in caches}
    furnish(home, _only(files, files.keys() - cached), own_links, shown)


def _only(places: Mapping[str, T], wanted: Collection[str]) -> dict[str, T]:
    return {place: it for place, it in places.items() if place in wanted}


@contextmanager
def _parent(home: Path, place: str, *, make: bool = True) -> Iterator[tuple[int | None, str]]:
    """The open folder that holds `place`, and its last name. Without `make`, a folder that is not there is None."""
    *folders, last = Path(place).parts
    parent = os.open(home, _FOLDER)
    try:
        for name in folders:
            if not stat.S_ISDIR(mode := _mode(parent, name)) or mode & stat.S_IRWXU != stat.S_IRWXU:
                if not make:
                    yield None, last
                    return
                _clear(parent, name)
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=parent)
            outer, parent = parent, os.open(name, _FOLDER, dir_fd=parent)
            os.close(outer)
        yield parent, last
    finally:
        os.close(parent)


def _write(parent: int | None, name: str, text: str) -> None:
    _clear(parent, name)
    mode = 0o700 if text.startswith("#!") else 0o600
    with os.fdopen(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=parent), "wb") as file:
        file.write(os.fsencode(text))


def _clear(parent: int | None, name: str) -> None:
    if stat.S_ISDIR(mode := _mode(parent, name)):
        os.rename(name, f"{name}.{os.urandom(4).hex()}.old", src_dir_fd=parent, dst_dir_fd=parent)
    elif mode:
        os.unlink(name, dir_fd=parent)


def _mode(parent: int | None, name: str) -> int:
    try:
        return os.stat(name, dir_fd=parent, follow_symlinks=False).st_mode
    except FileNotFoundError:
        return 0
