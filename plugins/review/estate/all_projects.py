"""Finding a full review's projects, which between them hold every file. Pure: no file is opened."""

import posixpath
import re
from collections.abc import Collection, Sequence

from .discovery import Folder, Source, Tree, Walk, walk
from .layout import FOLDER_MANIFESTS, is_dockerfile, is_under

_FIXTURES = re.compile(r"(^|/)(test[-_]?data|_*(fixtures?|mocks?|snapshots)_*|archetype-resources)(/|$)|\{\{", re.I)
_PART_OF_A_PROJECT = re.compile(r"(^|/)(tests?|__tests__|specs?|templates?|static|assets|public|resources)(/|$)", re.I)


def walk_all(
    tree: Tree, root_path: str, max_depth: int, include_paths: Sequence[str], members: Collection[str]
) -> Walk:
    """`members` are the folders that a workspace lists. They are projects whatever their names."""
    found = Walk(missing=(asked := walk(tree, root_path, 0, include_paths)).missing)
    root = tree.folders["" if root_path == "." else root_path]
    if not tree.is_asked_out(root.path):
        found.projects[root.path] = "root"
    todo = [(root, 0, root)]
    while todo:
        folder, depth, around = todo.pop()
        if depth and (source := _source(folder, around, around is root, members)):
            found.projects[folder.path], around = source, folder
        children = [child for name, child in folder.folders.items() if not name.endswith(FOLDER_MANIFESTS)]
        walkable = [it for it in children if not tree.is_excluded(it)]
        found.excluded += [it.path for it in children if around is root and tree.is_excluded(it)]
        if depth < max_depth:
            todo += [(child, depth + 1, around) for child in walkable]
        elif walkable:
            found.truncated.append(folder.path or ".")
    for path in sorted(it for it in members if is_under(it, root.path) and not tree.is_asked_out(it)):
        if path.count("/") + 1 - len(root.path.split("/")) * bool(root.path) <= max_depth:
            found.projects.setdefault(path, "workspace")
    found.projects = asked.projects | found.projects
    found.excluded = sorted(it for it in found.excluded if it not in found.projects)
    found.truncated.sort()
    return found


def _source(folder: Folder, around: Folder, at_the_top: bool, members: Collection[str]) -> Source | None:
    """`around` is the nearest project that holds the folder."""
    below, names = posixpath.relpath(folder.path, around.path or "."), folder.manifests()
    if folder.path in members:
        return "workspace"
    if _FIXTURES.search(below) or (not at_the_top and _PART_OF_A_PROJECT.search(below)):
        return None
    if names:
        # CMake has a list in every folder of one build.
        return None if names == ["CMakeLists.txt"] and "CMakeLists.txt" in around.files else "detector"
    is_service = at_the_top and not below.startswith(".") and any(map(is_dockerfile, folder.files))
    return "dockerfile" if is_service else None
