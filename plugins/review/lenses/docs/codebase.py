"""The questions that checks ask of the repository."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from ...estate.layout import EXCLUDED_DIRS, is_under, stack_of
from ..foreign import compiled_from
from ..project import Project
from .documents import PROSE, Document, is_prose, parse


def resolve(folder: str, path: str) -> str | None:
    """None when it leaves the repository. The repository itself is the empty path."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    return None if joined.startswith("/") or joined.partition("/")[0] == ".." else "" if joined == "." else joined


def upwards(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def pointer(path: str, text: str, pattern: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return f"{path}:{text.count(chr(10), 0, found.start()) + 1 if found else 1}"


class Codebase:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._commit = project.snapshot.pinned.commit
        self._answers: dict[tuple[str, ...], str] = {}
        self._documents: dict[str, Document] = {}

    @cached_property
    def folders(self) -> set[str]:
        return {it for folder in set(map(posixpath.dirname, self.project.entries)) for it in upwards(folder)}

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """The paths of the files and folders that have each name, in lower case."""
        names = defaultdict(list)
        for path in sorted({*self.project.entries, *self.folders}):
            names[posixpath.basename(path).lower()].append(path)
        return dict(names)

    @cached_property
    def manifests(self) -> dict[str, str]:
        """Those of the project, and of the folders above it."""
        above = set(upwards(self.project.folder))
        paths = [*self.project.own_files, *(it for it in self.project.entries if posixpath.dirname(it) in above)]
        return self.project.read_many(sorted({it for it in paths if stack_of(posixpath.basename(it))}))

    def exists(self, path: str) -> bool:
        return path in self.project.entries or path in self.folders

    def is_opaque(self, path: str) -> bool:
        """It lies in a submodule or behind a symbolic link, where we do not look."""
        return any(it in self.project.entries and not self.project.entries[it].is_file for it in upwards(path))

    def is_made_later(self, path: str) -> bool:
        """A build's output, or anything else that git is told to ignore."""
        folders = self.project.relative(path).split("/")
        if any(it in EXCLUDED_DIRS and it != "bin" for it in folders):
            return True
        return bool(self._ask(*self._ignore_rules, "check-ignore", "--no-index", "--stdin", stdin=f"{path}\n{path}/\n"))

    def namesakes(self, path: str) -> list[str]:
        """What has the same name elsewhere in the project."""
        found = self.by_name.get(posixpath.basename(path).lower(), [])
        return [it for it in found if is_under(it, self.project.folder) and it != path]

    def is_compiled(self, path: str) -> bool:
        return any(map(self.exists, compiled_from(path)))

    def renamed(self, path: str) -> str | None:
        """Where the file is now, if git shows that it was renamed, once or several times."""
        seen = set()
        while path not in self.project.entries and path not in seen:
            seen.add(path)
            log = ("log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", self._commit, "--", path)
            if not (commit := self._ask(*log).strip()):
                return None
            moves = ("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", "--no-commit-id", commit)
            fields = self._ask(*moves).split("\0")
            path = dict(zip(fields[1::3], fields[2::3], strict=True)).get(path, path)
        return path if path in self.project.entries else None

    def removed_in(self, paths: Iterable[str], word: str = "") -> str:
        """A sentence that names the commit that removed these paths, or `word` from them; empty if none did."""
        wanted = [it or "." for it in paths]
        picked = (f"-S{word}", "--no-textconv") if word else ()
        log = ("log", "-1", "--format=%H", "--no-renames", *picked, self._commit, "--", *wanted)
        commit = self._ask(*log)[:8] if wanted else ""
        return f"It was removed in commit {commit}." if commit else ""

    def removed_from_code(self, word: str) -> str:
        """The same for all of the repository but its prose, since a docs site describes the projects beside it."""
        paths = (".", *(f":(exclude,icase)*{it}" for it in (*PROSE, ".txt")))
        log = ("log", "-1", "--format=%H", "--no-renames", f"-S{word}", "--no-textconv", self._commit, "--", *paths)
        commit = self._ask("--no-literal-pathspecs", *log)[:8]
        return f"It was removed in commit {commit}." if commit else ""

    def mentioned(self, pattern: str, folder: str, *, any_case: bool = False) -> str | None:
        """The first `path:line` under `folder`, outside the docs, that matches an extended regular expression."""
        flags = ("-I", "-z", "-n", "-o", "-m1", "-E", *(("-i",) if any_case else ()))
        rows = self._ask("grep", *flags, "-e", pattern, self._commit, "--", folder or ".").splitlines()
        places = (row.partition(":")[2].split("\0") for row in rows)
        return next((f"{it[0]}:{it[1]}" for it in places if len(it) > 2 and not is_prose(it[0])), None)

    def document(self, path: str) -> Document | None:
        if path not in self._documents and (text := self.project.read(path)) is not None:
            self._documents[path] = parse(path, text)
        return self._documents.get(path)

    @cached_property
    def _ignore_rules(self) -> tuple[str, ...]:
        tree = str(self.project.on_disk(self.by_name.get(".gitignore", [])))
        return ("-C", tree, "--work-tree", tree)

    def _ask(self, *args: str, stdin: str = "") -> str:
        if (key := (*args, stdin)) not in self._answers:
            literal = ("--no-literal-pathspecs",) if stdin else ()  # check-ignore takes no pathspec magic at all.
            self._answers[key] = self.project.git(*literal, *args, stdin=stdin)
        return self._answers[key]
