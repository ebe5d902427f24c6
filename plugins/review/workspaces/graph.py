"""The workspaces of a repository, and what its folders need of each other. The repository itself is the empty path."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .manifests import Declared, Kind, declared_in

_TEST_PROJECT = re.compile(
    r"(^|[/._-])((?i:tests?|specs?|e2e|it)|\w*[a-z](Tests|Specs)|(?i:(unit|integration)tests?))$|(^|/)tests-[^/]+$"
)
# These find a neighbour by its name wherever it is. The others do so only inside one workspace.
_NAMES_ARE_GLOBAL: tuple[Kind, ...] = ("go", "maven")


@dataclass(frozen=True)
class Workspace:
    kind: Kind
    manifest: str
    folder: str
    members: tuple[str, ...]
    """With the members of its members, and without its own folder."""
    default_members: tuple[str, ...] = ()


class Workspaces:
    def __init__(self, paths: Iterable[str], texts: Mapping[str, str]) -> None:
        """`paths` are the repository's files, and `texts` has the text of their `build_files`."""
        self._declared = {path: found for path, text in sorted(texts.items()) if (found := declared_in(path, text))}
        self._folders = _folders_of(paths)
        self._in_folder: dict[str, list[Declared]] = defaultdict(list)
        for path, declared in self._declared.items():
            self._in_folder[posixpath.dirname(path)].append(declared)
        self.all = [it for path in self._declared if (it := self._workspace(path)).members]
        self.members = {member for it in self.all for member in it.members}
        self._holding: dict[tuple[Kind, str], list[Workspace]] = defaultdict(list)
        for workspace in self.all:
            for folder in (workspace.folder, *workspace.members):
                self._holding[workspace.kind, folder].append(workspace)
        self._named = self._names()
        self._needs: dict[str, set[str]] = defaultdict(set)
        self._needed_by: dict[str, set[str]] = defaultdict(set)
        for path, declared in self._declared.items():
            folder = posixpath.dirname(path)
            for other in self._needed(folder, declared) - {folder}:
                self._needs[folder].add(other)
                self._needed_by[other].add(folder)

    def needs(self, folder: str) -> set[str]:
        return set(self._needs.get(folder, ()))

    def needed_by(self, folder: str) -> set[str]:
        return set(self._needed_by.get(folder, ()))

    def with_needs(self, folders: Iterable[str]) -> set[str]:
        """These, and all that building them builds."""
        reached, new = set[str](), set(folders)
        while new:
            reached |= new
            new = {it for folder in new for it in self.needs(folder)} - reached
        return reached

    def is_test_project(self, folder: str) -> bool:
        declared = self._in_folder.get(folder, [])
        return any(it.is_test for it in declared) or bool(declared and _TEST_PROJECT.search(folder))

    def tested_by(self, folder: str) -> list[str]:
        """The test projects that refer to it themselves."""
        return [it for it in sorted(self.needed_by(folder)) if self.is_test_project(it)]

    def is_virtual(self, folder: str) -> bool:
        """Its build files only list members."""
        lists_members = any(it.folder == folder for it in self.all)
        builds = any(it.builds and it.kind != "gradle" for it in self._in_folder.get(folder, []))
        return lists_members and not builds and posixpath.join(folder, "src") not in self._folders

    def select(self, workspace: Workspace, wanted: str) -> set[str]:
        """The members that a command line means by a name, a path, or a pattern of either."""
        members = {workspace.folder, *workspace.members}
        by_path = self._expand(workspace.kind, workspace.folder, [wanted])
        by_name = (
            folder
            for (kind, name), folders in self._named.items()
            if kind == workspace.kind and fnmatchcase(name, _key(kind, wanted))
            for folder in folders
        )
        return members & {*by_path, *by_name}

    def _workspace(self, path: str) -> Workspace:
        declared, folder = self._declared[path], posixpath.dirname(path)
        members, new = set[str](), self._listed(folder, declared)
        while new:
            members |= new
            nested = ((it, own) for it in new for own in self._in_folder.get(it, []) if own.kind == "maven")
            new = {member for it in nested for member in self._listed(*it)} - members
        defaults = self._expand(declared.kind, folder, declared.default_members)
        return Workspace(declared.kind, path, folder, tuple(sorted(members - {folder})), tuple(sorted(defaults)))

    def _listed(self, folder: str, declared: Declared) -> set[str]:
        kind = declared.kind
        return self._expand(kind, folder, declared.members) - self._expand(kind, folder, declared.excluded)

    def _expand(self, kind: Kind, folder: str, patterns: Iterable[str]) -> set[str]:
        """A path means any folder that is there, and a pattern only those with a build file of this kind."""
        found = set()
        for pattern in (_joined(folder, it) for it in patterns):
            if pattern in self._folders:
                found.add(pattern)
            elif re.search(r"[*?\[]", pattern):
                parts = pattern.split("/")
                built = (it for it, own in self._in_folder.items() if any(each.kind == kind for each in own))
                found |= {it for it in built if it and _matches(it.split("/"), parts)}
        return found

    def _names(self) -> dict[tuple[Kind, str], set[str]]:
        named = defaultdict(set)
        for path, it in self._declared.items():
            for name, place in ({it.name: "."} | it.member_names).items():
                if name:
                    named[it.kind, _key(it.kind, name)].add(_joined(posixpath.dirname(path), place))
        return named

    def _needed(self, folder: str, declared: Declared) -> set[str]:
        kind = declared.kind
        found = {_joined(folder, it) for it in declared.needs_paths} & self._folders
        around = self._holding.get((kind, folder), [])
        for name in declared.needs_names:
            namesakes = self._named.get((kind, _key(kind, name)), set())
            near = {it for it in namesakes if any(own in around for own in self._holding.get((kind, it), []))}
            found |= near or (namesakes if kind in _NAMES_ARE_GLOBAL and len(namesakes) == 1 else set())
        return found


def is_named_for(tests: str, project: str) -> bool:
    """Whether a file or folder in a shared tests folder, such as `tests/test_cart.py`, is named for `libs/cart`."""
    name, wanted = (re.sub(r"[-_]", "_", posixpath.basename(it).lower()) for it in (tests, project))
    return bool(re.fullmatch(rf"(test_)?{re.escape(wanted)}([._](tests?|spec))?(\.(py|[jt]sx?|go|rs|rb))?", name))


def _key(kind: Kind, name: str) -> str:
    """Gradle's `projects.coreData` is `:core-data`, and Python's `a_b` is `A-b`."""
    return re.sub(r"[-_.:]", "", name.lower()) if kind in ("gradle", "uv") else name.lstrip(":")


def _joined(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _folders_of(paths: Iterable[str]) -> set[str]:
    folders, level = {""}, set(paths)
    while level := {it.rpartition("/")[0] for it in level} - folders:
        folders |= level
    return folders


def _matches(names: list[str], pattern: list[str]) -> bool:
    """`*` stays within one name, and `**` stands for any number of them."""
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {it + 1 for it in reached if it < len(names) and fnmatchcase(names[it], part)}
    return len(names) in reached
