"""Telling the ignored files that someone wrote from those that a build made. Everything here blocks."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .folders import read_plain

LARGEST_BYTES = 10 * 1024 * 1024

LITTER = (
    *("__pycache__/", "*.py[co]", "*.egg-info/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/"),
    *(".venv/", ".tox/", ".nox/", "node_modules/", ".gradle/", ".DS_Store"),
)
"""Tools leave these behind, and they are ignored even where the repository does not say so."""

_CACHES = re.compile(
    r"__pycache__|node_modules|htmlcov|Pods|_build|.*\.egg-info|\..*cache"
    r"|\.(venv|tox|nox|gradle|hypothesis|next|nuxt|turbo|svelte-kit|terraform|dart_tool|yarn|git)"
)
_OUTPUT_FOLDERS = {"build", "dist", "out", "target", "obj", "bin", "coverage", "vendor", "deps", "tmp", "site"}
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|.*\.[cf]sproj"
    r"|[Mm]akefile|CMakeLists\.txt|composer\.json|Gemfile|mix\.exs"
)
_MADE_FILES = re.compile(
    r".*\.(py[co]|o|a|so|dylib|dll|exe|obj|class|jar|whl|log|tmp|swp|map|tsbuildinfo|lcov|prof|pid)"
    r"|\.DS_Store|\.coverage.*|coverage\.xml|\..*cache"
)
_PROGRAM = b"\x7fELF"


def written_files(checkout: Path, ignored: Iterable[str]) -> Iterator[str]:
    """The files under the ignored paths that may be someone's work. In doubt, a file is."""
    for name in ignored:
        path = checkout / name
        if any(_is_output(checkout, checkout / it) for it in Path(name).parents[:-1]):
            continue
        if path.is_symlink() or not path.is_dir():
            yield from [name] if _is_written(path) else []
        elif not _is_output(checkout, path):
            inside = [str(it.relative_to(checkout)) for it in path.iterdir()]
            yield from written_files(checkout, sorted(inside))


def _is_output(checkout: Path, folder: Path) -> bool:
    """`build` is output at the top of a project, and may well be source further down."""
    if _CACHES.fullmatch(folder.name) or any(os.path.lexists(folder / it) for it in ("pyvenv.cfg", "CACHEDIR.TAG")):
        return True
    if folder.name not in _OUTPUT_FOLDERS:
        return False
    return folder.parent == checkout or any(_MANIFEST.fullmatch(it.name) for it in folder.parent.iterdir())


def _is_written(file: Path) -> bool:
    if file.is_symlink() or not file.is_file() or _MADE_FILES.fullmatch(file.name):
        return False
    return file.stat().st_size <= LARGEST_BYTES and not read_plain(file).startswith(_PROGRAM)
