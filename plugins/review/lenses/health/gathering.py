"""Reading a project for the analysers: its own code within the budget, and the rest to search for mentions."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from posixpath import basename, dirname, join, normpath

from ...estate.layout import is_under, stack_of
from ..foreign import Foreign, compiled_from
from ..project import Project
from .code import Code, Source
from .kinds import foreign_code, installed_packages, is_code, is_settings, is_test
from .sampling import by_worth

MAX_SEARCHED_BYTES = 64 * 1024 * 1024

_NPM_LOCKS = ("package-lock.json", "pnpm-lock.yaml", "yarn.lock")
_NOT_SEARCHED = re.compile(
    r"(^|/)(node_modules|bower_components|vendor|site-packages|\.?venv|\.yarn|Pods)/|"
    r"\.(png|jpe?g|gif|ico|webp|svg|pdf|woff2?|ttf|eot|mp[34]|zip|gz|jar|map|csv)$",
    re.IGNORECASE,
)
_RUNS_PROJECTS = re.compile(
    r"\.(ya?ml|sh|toml)$|(^|/)(\.gitignore|Makefile|Dockerfile[^/]*|Jenkinsfile|package\.json)$"
)


def gather(project: Project) -> Code:
    churn = Counter(path for commit in project.history for path in commit.paths)
    candidates = {it for it in project.own_files if is_code(project.relative(it))}
    texts = {
        project.relative(path): Source(path, project.relative(path), text, churn[path])
        for path, text in project.read_many(_searched(project, candidates)).items()
    }
    installed = installed_packages([project.relative(it) for it in project.files])
    own = []
    for source in (it for it in texts.values() if it.path in candidates):
        if kind := foreign_code(source.name, source.text, installed) or _compiled(source, project):
            project.not_own[source.path] = kind
        else:
            own.append(source)
    unread = sorted(it for it in candidates if project.relative(it) not in texts)
    given = project.open([*(it.path for it in by_worth(own)), *unread])
    own_files, held = set(project.own_files), set(project.held_files)
    return Code(
        label="the repository" if project.path == "." else project.path,
        opened=[replace(it, text=given[it.path], whole=given[it.path] == it.text) for it in own if it.path in given],
        texts=texts,
        own=own,
        manifests=[it for it in texts.values() if it.path in own_files and _is_manifest(it.name, installed)],
        settings=[it for it in texts.values() if it.path in held and is_settings(it.name)],
        tracked=frozenset(project.entries),
        outside=list(project.read_many(_above(project)).values()),
        tested_next_door=_tested_next_door(project),
        unsearched=unread,
        matches_outside=partial(_matches_outside, project),
        nearest_npm_lock=partial(_nearest_npm_lock, project),
    )


def _compiled(source: Source, project: Project) -> Foreign | None:
    return "generated" if any(it in project.entries for it in compiled_from(source.path)) else None


def _matches_outside(project: Project, pattern: str) -> bool:
    commit = project.snapshot.pinned.commit
    found = project.git("grep", "-I", "-l", "-z", "-E", "-e", pattern, commit).split("\0")
    paths = (it.removeprefix(f"{commit}:") for it in found)
    return any(is_code(it) and not is_under(it, project.folder) for it in paths)


def _nearest_npm_lock(project: Project, folder: str) -> str:
    """A workspace keeps one at its root for all members."""
    folders = [folder, *(it.as_posix() for it in PurePosixPath(folder).parents)]
    locks = project.read_many(normpath(join(it, name)) for it in folders for name in _NPM_LOCKS)
    return next(iter(locks.values()), "")


def _searched(project: Project, code: set[str]) -> list[str]:
    """Code first, then the smallest, while the bytes last. Whatever is left out of the code is reported."""
    sizes = project.sizes(it for it in project.files if not _NOT_SEARCHED.search(project.relative(it)))
    chosen, room = [], MAX_SEARCHED_BYTES
    for path in sorted(sizes, key=lambda it: (it not in code, sizes[it], it)):
        if sizes[path] <= room:
            chosen.append(path)
            room -= sizes[path]
    return sorted(chosen)


def _is_manifest(name: str, installed: tuple[str, ...]) -> bool:
    is_listed = stack_of(basename(name)) or basename(name) == "requirements.in"
    return bool(is_listed) and not name.startswith(installed) and is_code(f"{dirname(name)}/x.py")


def _tested_next_door(project: Project) -> bool:
    """As in cart/src and cart/tests, Shop and Shop.Tests, or any test project that refers to it."""
    if any(not is_under(it, project.folder) for it in project.workspaces.tested_by(project.folder)):
        return True
    parent, name = dirname(project.folder), basename(project.folder)
    beside = (it.removeprefix(f"{parent}/") for it in project.entries if is_under(it, parent) and is_code(it))
    folders = {f"{it.partition('/')[0]}/" for it in beside if "/" in it} - {f"{name}/"}
    return bool(name) and any(is_test(it) and (name == "src" or it.startswith(f"{name}.")) for it in folders)


def _above(project: Project) -> list[str]:
    """The files outside the project that may start or ignore something in it."""
    outside = (it for it in project.entries if not is_under(it, project.folder) and _RUNS_PROJECTS.search(it))
    return [it for it in outside if is_under(project.folder, dirname(it)) or it.startswith((".github/", ".circleci/"))]
