"""The five signs that a project is looked after, and where each was found. Names match in any letter case."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from .discovery import Folder, Tree

_CI_FILES = (".gitlab-ci.yml", "jenkinsfile", "azure-pipelines.yml")
_TEST_FOLDERS = ("test", "tests", "spec", "__tests__")
_TEST_FILE = re.compile(
    r"(?i:test_.+\.(py|rb|c|cc|cpp)|tests?\.(py|[cm]?[jt]s)|.+[._](test|spec)\.(py|go|rb|exs|dart|rs|c|cc|cpp|[cm]?[jt]sx?))"
    r"|.+(Tests?|Spec)\.(java|kt|scala|cs|fs|swift|php|groovy)"
)


class Upkeep:
    """What an ancestor shows is worked out once, however many projects are below it."""

    def __init__(self, tree: Tree, ci_texts: Mapping[str, str]) -> None:
        """`ci_texts` has the text of the projects' ancestors' CI files."""
        self._tree = tree
        self._ci_text = cache(lambda path: re.sub(r"(?m)^\s*#.*|\$\w+/", "", ci_texts.get(path, "")))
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
            # A whole path, or one below it: `app` is not named by `apple`, `app.js` or `other/app`.
            whole = rf"(?<![\w.-])(?<![\w-]/){re.escape(relative)}(?![\w-]|\.\w)"
            for path in self._ci_files(ancestor):
                if relative in (text := self._ci_text(path)) and re.search(whole, text):
                    yield path

    def _tests(self, project: Folder) -> Iterator[str]:
        for folder in self._tree.within(project):
            yield from (child.path for name, child in folder.folders.items() if name.lower() in _TEST_FOLDERS)
            yield from (folder.path_of(name) for name in folder.files if _TEST_FILE.fullmatch(name))


def ci_files(folder: Folder) -> list[str]:
    found = [folder.path_of(name) for name in folder.files if name.lower() in _CI_FILES]
    for workflows in _below(folder, ".github", "workflows"):
        found += map(workflows.path_of, workflows.files)
    for circle in _below(folder, ".circleci"):
        found += [circle.path_of(name) for name in circle.files if name.lower() == "config.yml"]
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
