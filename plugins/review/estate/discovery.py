"""Finding the projects among a commit's paths. Pure: no file is opened."""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from protoagent.sdk import BadInput

from .layout import EXCLUDED_DIRS, FOLDER_MANIFESTS, detector_of, is_under
from .snapshot import Entry

Source = Literal["detector", "include_paths", "root", "workspace", "dockerfile"]
"""Why a folder is a project. Only a full review has the last three."""


@dataclass(eq=False)
class Folder:
    path: str
    """Empty for the repository itself."""
    files: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    """Symbolic links and submodules, which are named but never followed."""
    folders: dict[str, "Folder"] = field(default_factory=dict)

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}" if self.path else name

    def manifests(self) -> list[str]:
        names = [name for name in self.files if detector_of(name) and not name.endswith(FOLDER_MANIFESTS)]
        return sorted(names + [name for name in self.folders if name.endswith(FOLDER_MANIFESTS)])


class Tree:
    def __init__(self, entries: Mapping[str, Entry], exclude_paths: Sequence[str]) -> None:
        self.folders = {"": Folder("")}
        self.apart: Collection[str] = ()
        """Folders that are not counted as part of those around them."""
        self._excluded = ["" if path == "." else path for path in exclude_paths]
        for path, entry in entries.items():
            parent, _, name = path.rpartition("/")
            folder = self.folders.get(parent) or self._make(parent)
            (folder.files if entry.is_file else folder.links).append(name)

    def is_asked_out(self, path: str) -> bool:
        return any(is_under(path, prefix) for prefix in self._excluded)

    def is_excluded(self, folder: Folder) -> bool:
        return posixpath.basename(folder.path) in EXCLUDED_DIRS or self.is_asked_out(folder.path)

    def within(self, top: Folder) -> Iterator[Folder]:
        """`top` and all below it that is not excluded, the shallowest first."""
        level = [top]
        while level:
            yield from level
            below = (child for folder in level for child in folder.folders.values())
            level = [it for it in below if not self.is_excluded(it) and it.path not in self.apart]

    def ancestors(self, folder: Folder) -> Iterator[Folder]:
        """The nearest first."""
        path = folder.path
        while path:
            path = path.rpartition("/")[0]
            yield self.folders[path]

    def _make(self, path: str) -> Folder:
        folder = self.folders[""]
        for name in path.split("/"):
            if name not in folder.folders:
                folder.folders[name] = self.folders[folder.path_of(name)] = Folder(folder.path_of(name))
            folder = folder.folders[name]
        return folder


@dataclass
class Walk:
    projects: dict[str, Source] = field(default_factory=dict)
    excluded: list[str] = field(default_factory=list)
    truncated: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def walk(tree: Tree, root_path: str, max_depth: int, include_paths: Sequence[str]) -> Walk:
    """The three rules, in order: the exclusion list, the depth cap, and no project inside a project."""
    root = tree.folders.get("" if root_path == "." else root_path)
    if root is None:
        raise BadInput(f"root_path is {root_path}, and the commit has no such folder.", code="bad_root_path")
    found, todo = Walk(), [(root, 0)]
    while todo:
        folder, depth = todo.pop()
        if depth and folder.manifests():
            found.projects[folder.path] = "detector"
            continue
        children = [child for name, child in folder.folders.items() if not name.endswith(FOLDER_MANIFESTS)]
        found.excluded += [child.path for child in children if tree.is_excluded(child)]
        walkable = [child for child in children if not tree.is_excluded(child)]
        if depth < max_depth:
            todo += [(child, depth + 1) for child in walkable]
        elif walkable:
            found.truncated.append(folder.path or ".")
    for given in include_paths:
        path = "" if given == "." else given
        if path not in tree.folders:
            found.missing.append(given)
        elif not tree.is_asked_out(path):
            found.projects.setdefault(path, "include_paths")
    found.excluded.sort()
    found.truncated.sort()
    return found
