"""The lock file at a workspace's root, which holds the versions of members that are projects of their own."""

import posixpath
from collections.abc import Callable

from ...estate.layout import is_under
from ...lenses.project import Project
from .lock_files import LOCK_FILES

_PACKAGE_TYPES = {"npm": "npm", "cargo": "cargo", "uv": "pypi"}


def locks_shared_by(project: Project) -> list[str]:
    """Those of the workspaces that the project is a member of."""
    return _locks_outside(project, lambda member: member == project.folder)


def locks_shared_within(project: Project) -> list[str]:
    """Those outside the project that it, or any project inside it, depends on."""
    return _locks_outside(project, lambda member: is_under(member, project.folder))


def _locks_outside(project: Project, counts: Callable[[str], bool]) -> list[str]:
    paths = {
        posixpath.join(workspace.folder, name)
        for workspace in project.workspaces.all
        if not is_under(workspace.folder, project.folder) and any(map(counts, workspace.members))
        for name, (package_type, _) in LOCK_FILES.items()
        if package_type == _PACKAGE_TYPES.get(workspace.kind)
    }
    return sorted(it for it in paths if it in project.entries)
