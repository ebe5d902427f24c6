"""What a repository holds that belongs to no project, and that no project's lens therefore reads. Pure."""

import re
from collections.abc import Collection

from protoagent.sdk import Model

from .discovery import Folder, Tree
from .layout import is_dockerfile

_DOCS = re.compile(
    r"(readme|contributing|install|usage|getting[_-]started)(\.(md|rst|adoc|txt))?|(agents|claude)\.md|docs?"
)


class Outside(Model):
    """Each path stands in one list. A folder stands for all that it holds, and ends in a slash."""

    services: list[str] = []
    """Folders with a Dockerfile and no manifest."""
    documents: list[str] = []
    others: list[str] = []
    """The largest first."""


def outside_of(tree: Tree, root: Folder, projects: Collection[str], named_elsewhere: Collection[str]) -> Outside:
    """`named_elsewhere` are folders that the report accounts for in another way."""
    if any(it.path in projects for it in (root, *tree.ancestors(root))):
        return Outside()
    services, todo = [], [root]
    for folder in todo:
        if folder is not root and not folder.path.startswith(".") and any(map(is_dockerfile, folder.files)):
            services.append(folder.path)
        todo += [it for it in folder.folders.values() if it.path not in projects and not tree.is_excluded(it)]
    settled = {*projects, *services, *named_elsewhere}
    above = {root, *(it for path in (*projects, *services) for it in tree.ancestors(tree.folders[path]))}
    sizes: dict[str, int] = {}
    for folder in (it for it in todo if it in above and it.path not in services):
        sizes |= dict.fromkeys(map(folder.path_of, folder.files), 1)
        for child in folder.folders.values():
            if child not in above and child.path not in settled and not tree.is_excluded(child):
                sizes[f"{child.path}/"] = sum(len(it.files) for it in tree.within(child))
    documents = [it for it in sizes if _DOCS.fullmatch(it.rstrip("/").rpartition("/")[2].lower())]
    others = sizes.keys() - set(documents)
    return Outside(
        services=[f"{it}/" for it in sorted(services)],
        documents=sorted(documents, key=lambda it: (it.rstrip("/").count("/"), "readme" not in it.lower(), it)),
        others=sorted(others, key=lambda it: (it.startswith("."), -sizes[it], it)),
    )
