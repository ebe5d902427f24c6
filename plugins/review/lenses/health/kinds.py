"""Which files are code, which are tests, and which are not the project's own writing."""

import re
from posixpath import basename, splitext

from .. import foreign

_SUFFIXES = {
    "Python": "py",
    "JavaScript": "js jsx mjs cjs",
    "TypeScript": "ts tsx mts cts",
    "Vue": "vue",
    "Svelte": "svelte",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt",
    "Groovy": "groovy",
    "Scala": "scala",
    "PHP": "php",
    "Ruby": "rb",
    "C#": "cs",
    "F#": "fs",
    "C and C++": "c h cc cpp cxx hpp",
    "Objective-C": "m mm",
    "Dart": "dart",
    "Swift": "swift",
    "Lua": "lua",
    "Perl": "pl pm",
    "Erlang": "erl",
    "Zig": "zig",
    "Elixir": "ex exs",
    "Clojure": "clj cljs",
    "Haskell": "hs",
    "Visual Basic": "vb",
    "Julia": "jl",
    "Elm": "elm",
}
_LANGUAGES = {f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
SCRIPTS = frozenset({"JavaScript", "TypeScript", "Vue", "Svelte"})

_COPIED_LIBRARY = re.compile(r"(^|/)(static|public|assets)/(.*/)?libs?/")
_BUNDLED = re.compile(
    r"__webpack_require__\(|^//# sourceMappingURL=|typeof define ===? ?.function. ?&& ?define\.amd", re.M
)
_TEST_FOLDER = re.compile(r"(^|/)(tests?|specs?|__tests__|__mocks__|e2e|cypress|androidTest|[\w.]+\.tests?)/", re.I)
_TEST_NAME = re.compile(r"^test_|^tests?\.\w+$|[._-](tests?|spec|cy)\.\w+$|[a-z0-9](Tests?|IT)\.\w+$")
_SAMPLE_FOLDER = re.compile(r"(^|/)(testdata|_*fixtures_*|__snapshots__)/")
_PROSE_OR_PATCH = re.compile(
    r"\.(mdx?|markdown|rst|adoc|diff|patch|snap)$|^(?!.*(requirements|constraints)).*\.txt$", re.I
)


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(splitext(path)[1].lower())


def is_test(path: str) -> bool:
    """Test cases and what supports them. Here and below, `path` is relative to the project."""
    return bool(_TEST_FOLDER.search(path) or is_test_case(path) or basename(path) == "conftest.py")


def is_test_case(path: str) -> bool:
    return bool(_TEST_NAME.search(basename(path)))


def installed_packages(paths: list[str]) -> tuple[str, ...]:
    """The prefixes of what `pip install --target` left in the project."""
    found = (re.match(r"(.*/|)([^/-]+)-[^/]+\.dist-info/", path) for path in paths)
    return tuple(
        {f"{it[1]}{name}{end}" for it in found if it for name in (it[2], it[2].lower()) for end in ("/", ".py")}
    )


def is_code(path: str) -> bool:
    """Not declarations, and not samples that tests read, which are often wrong on purpose."""
    return bool(language_of(path)) and not re.search(r"\.d\.[mc]?ts$", path) and not _SAMPLE_FOLDER.search(path)


def is_settings(path: str) -> bool:
    """Not code, and not what may show anything as an example: prose, a patch, or a test's file."""
    is_example = _PROSE_OR_PATCH.search(path) or _SAMPLE_FOLDER.search(path) or _TEST_FOLDER.search(path)
    return not (language_of(path) or is_example or foreign.by_name(path) == "vendored")


def foreign_code(path: str, text: str, installed: tuple[str, ...]) -> foreign.Foreign | None:
    if path.startswith(installed) or _COPIED_LIBRARY.search(path):
        return "vendored"
    if language_of(path) == "JavaScript" and _BUNDLED.search(text):
        return "generated"
    return foreign.by_content(path, text)
