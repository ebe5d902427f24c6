"""The five signs that a project is looked after, and where each was found. Names match in any letter case."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from ..workspaces import Workspaces, is_named_for
from ..workspaces.ci import commands_of, names_path, reached_by
from .discovery import Folder, Tree
from .layout import is_under

_CI_FILE = re.compile(
    r"jenkinsfile([._-].+)?|(\.gitlab-ci|azure-pipelines[\w.-]*|\.travis|\.drone|\.woodpecker|bitbucket-pipelines"
    r"|\.?appveyor|cloudbuild|buildspec)\.ya?ml",
    re.IGNORECASE,
)
_CI_FOLDERS = (
    *((forge, "workflows") for forge in (".github", ".gitea", ".forgejo")),
    *((".circleci",), (".woodpecker",), (".buildkite",), (".azure-pipelines",), (".gitlab", "ci")),
)
_HOLDS_A_JENKINSFILE = re.compile(r"\.?(ci|cicd|jenkins([_-]?ci)?)", re.IGNORECASE)
_TEST_FOLDERS = ("test", "tests", "spec", "__tests__")
_TEST_FILE = re.compile(
    r"(?i:test_.+\.(py|rb|c|cc|cpp)|tests?\.(py|[cm]?[jt]s)|.+[._](test|spec)\.(py|go|rb|exs|dart|rs|c|cc|cpp|[cm]?[jt]sx?))"
    r"|.+(Tests?|Spec)\.(java|kt|scala|cs|fs|swift|php|groovy)"
)


class Upkeep:
    """What an ancestor shows is worked out once, however many projects are below it."""

    def __init__(
        self, tree: Tree, texts: Mapping[str, str], workspaces: Workspaces, inline_tests: Collection[str]
    ) -> None:
        """`texts` has the projects' ancestors' CI files and what those may call. `inline_tests` are source files."""
        self._tree, self._workspaces, self._inline_tests = tree, workspaces, set(inline_tests)
        self._ci_text = cache(lambda path, folder: commands_of(texts.get(path, ""), folder, texts))
        self._reached = cache(lambda path, folder: reached_by(texts.get(path, ""), folder, workspaces, texts))
        self._ci_files = cache(ci_files)
        self._licences = cache(lambda folder: list(_starting(folder, "license", "licence", "copying")))

    def signs(self, project: Folder) -> dict[str, str]:
        """For each sign that the project has, the path that shows it."""
        found = {
            "has_readme": _starting(project, "readme"),
            "has_architecture_doc": _architecture(project),
            "has_ci": self._ci(project),
            "has_tests_dir": self._tests(project),
            "has_licence": (path for it in (project, *self._tree.ancestors(project)) for path in self._licences(it)),
        }
        return {sign: path for sign, paths in found.items() if (path := next(paths, None))}

    def _ci(self, project: Folder) -> Iterator[str]:
        yield from ci_files(project)
        for ancestor in self._tree.ancestors(project):
            relative = project.path.removeprefix(ancestor.path).lstrip("/")
            for path in self._ci_files(ancestor):
                named = names_path(self._ci_text(path, ancestor.path), relative)
                if named or any(is_under(it, project.path) for it in self._reached(path, ancestor.path)):
                    yield path

    def _tests(self, project: Folder) -> Iterator[str]:
        for folder in self._tree.within(project):
            yield from (child.path for name, child in folder.folders.items() if name.lower() in _TEST_FOLDERS)
            yield from (folder.path_of(name) for name in folder.files if _TEST_FILE.fullmatch(name))
            yield from (it for it in map(folder.path_of, folder.files) if it in self._inline_tests)
        yield from [project.path] * self._workspaces.is_test_project(project.path)
        yield from self._workspaces.tested_by(project.path)
        for ancestor in self._tree.ancestors(project):
            beside = [it for name in _TEST_FOLDERS for it in _below(ancestor, name)]
            paths = [it.path_of(name) for it in beside for name in (*it.folders, *it.files)]
            yield from (it for it in paths if is_named_for(it, project.path))


def ci_files(folder: Folder) -> list[str]:
    beside = [child for name, child in folder.folders.items() if _HOLDS_A_JENKINSFILE.fullmatch(name)]
    found = [it.path_of(name) for it in (folder, *beside) for name in it.files if _CI_FILE.fullmatch(name)]
    for holder in (it for names in _CI_FOLDERS for it in _below(folder, *names)):
        found += [holder.path_of(name) for name in holder.files if name.lower().endswith((".yml", ".yaml"))]
    return found


def _below(folder: Folder, *names: str) -> list[Folder]:
    level = [folder]
    for wanted in names:
        level = [child for parent in level for name, child in parent.folders.items() if name.lower() == wanted]
    return level


def _starting(folder: Folder, *prefixes: str) -> Iterator[str]:
    """Files that start so, and folders that are called so (LICENSES/) and are not projects."""
    yield from (folder.path_of(name) for name in (*folder.files, *folder.links) if name.lower().startswith(prefixes))
    named = (child for name, child in folder.folders.items() if name.lower().removesuffix("s") in prefixes)
    yield from (child.path for child in named if not child.manifests())


def _architecture(project: Folder) -> Iterator[str]:
    for folder in (project, *_below(project, "docs")):
        yield from _starting(folder, "architecture")
    yield from (folder.path for folder in _below(project, "docs", "adr"))
