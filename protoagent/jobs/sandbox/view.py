"""Which files a job may read and write. Every kind of sandbox enforces the same view."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

MAX_LINKS = 40


class Right(IntEnum):
    NONE = 0
    READ = 1
    WRITE = 2


@dataclass(frozen=True)
class View:
    rules: dict[Path, Right]
    """By real path, outermost first. The nearest rule above a file holds for it, and each differs from its parent's."""
    links: dict[Path, str]
    """The symbolic links on the way to those paths."""
    hidden: list[Path]
    """All that was asked to be hidden, also where no rule is needed for that."""

    @classmethod
    def of(
        cls, *, found: Iterable[Path], hidden: Iterable[Path], read: Iterable[Path], write: Iterable[Path]
    ) -> "View":
        """For one and the same path, each argument wins over those before it."""
        wanted: dict[Path, Right] = {}
        links: dict[Path, str] = {}
        write = list(write)
        for paths, right in ((found, Right.READ), (hidden, Right.NONE), (read, Right.READ), (write, Right.WRITE)):
            for path in dict.fromkeys(paths):
                target = real(path)
                # A link in a folder that jobs write may be one that a job has made.
                if exists(path) and not (right and target != path and within(path.parent, write)):
                    wanted[target] = right
                    links |= _links_on(path) if right and target != path else {}
        view = cls({}, links, [path for path, right in wanted.items() if not right])
        for path in sorted(wanted, key=lambda it: len(it.parts)):
            inherited = view.right(path)
            if wanted[path] > inherited or (inherited and not wanted[path]):
                view.rules[path] = wanted[path]
        return view

    def right(self, path: Path) -> Right:
        """`path` must be a real one."""
        return next((self.rules[it] for it in (path, *path.parents) if it in self.rules), Right.NONE)

    def paths(self, right: Right) -> list[Path]:
        return [path for path, given in self.rules.items() if given is right]

    def grants(self) -> Iterator[tuple[Path, Right]]:
        """The view with no hidden rule: a folder that holds something hidden is replaced by its other entries."""
        split = {parent for path in self.paths(Right.NONE) for parent in path.parents}
        waiting = [(path, right) for path, right in self.rules.items() if right]
        while waiting:
            path, right = waiting.pop()
            if path not in split:
                yield path, right
                continue
            with suppress(OSError), os.scandir(path) as entries:
                inside = [path / it.name for it in entries if not it.is_symlink()]
                waiting += [(it, right) for it in inside if it not in self.rules]


def exists(path: Path) -> bool:
    """`Path.exists` raises for a name that is too long, or in a folder that may not be entered."""
    return os.access(path, os.F_OK)


def is_file(path: Path) -> bool:
    return exists(path) and path.is_file()


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.parts[: len(it.parts)] == it.parts for it in folders)


def _links_on(path: Path) -> dict[Path, str]:
    links: dict[Path, str] = {}
    here, ahead = Path("/"), list(reversed(path.parts))
    while ahead and len(links) < MAX_LINKS:
        step = here.parent if (name := ahead.pop()) == ".." else here / name
        if step.is_symlink():
            links[step] = target = str(step.readlink())
            ahead += reversed(Path(target).parts)
        else:
            here = step
    return links
