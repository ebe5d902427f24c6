"""Changes that could make a gate or CI pass without the work being right. Unattended, they wait for a person."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from protoagent.sdk import BadInput, Git, parse_json

from .changes import FileChange

_CI = re.compile(
    r"(\.(github|gitea|forgejo)/(workflows|actions)|\.circleci|\.buildkite|\.woodpecker|\.ci|\.husky|\.githooks)/.*"
    r"|\.gitlab/ci/.*|(.*/)?[^/]*\.gitlab-ci\.ya?ml"
    r"|\.(travis|drone|woodpecker|pre-commit-config)\.ya?ml|(azure|bitbucket)-pipelines\.ya?ml|Jenkinsfile"
)
_PYTEST = r"(.*/)?(conftest\.py|\.?pytest\.ini)"
_TOOL_FILES = {
    "make": r"(.*/)?(GNUmakefile|[Mm]akefile|.*\.mk)",
    "just": r"\.?[Jj]ustfile",
    "task": r"[Tt]askfile\.ya?ml",
    "rake": r"Rakefile",
    "tox": r"tox\.ini",
    "nox": r"noxfile\.py",
    "cargo": r"\.cargo/config(\.toml)?|\.config/nextest\.toml",
    "gradlew": r"gradle/wrapper/.*",
    "mvnw": r"\.mvn/.*",
}
_TEST_RUNNERS = re.compile(rf"{_PYTEST}|(.*/)?((jest|vitest|karma|playwright)\.conf(ig)?\.\w+|\.mocharc\.\w+|\.rspec)")
_INTERPRETER = re.compile(r"\.|source|(ba|z|da)?sh|python[\d.]*|node|ruby|perl")
_WRAPPERS = {"env", "exec", "time", "nice", "!", "if", "then", "else", "do", "{", "uv", "poetry", "run"}
_TEST_FILE = re.compile(r"(^|/)(tests?|spec|__tests__)/|(^|/)test_[^/]*$|[._-](test|spec)s?\.\w+$|Tests?\.\w+$")
_TEST_CASE = re.compile(
    r"\s*((async +)?def test|func Test|(it|test)(\.each)? *[(\"']|#\[(\w+::)?test\b|@Test\b|\[(Fact|Theory|Test)\b)"
)
_SKIP = re.compile(r"\s*(@(pytest\.mark|unittest)\.skip(\(|$)|(it|test|describe)\.(skip|only)\(|#\[ignore|@Disabled\b)")
_PYTHON_CONFIG = re.compile(r"(.*/)?(pyproject\.toml|setup\.cfg|tox\.ini)")
_PYTEST_SECTION = re.compile(r"^\[(tool[.:])?pytest\b.*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)


async def find_protected(
    git: Git, base: str, changes: Sequence[FileChange], commands: Sequence[str], patterns: Sequence[str]
) -> dict[str, str]:
    """For each protected file that `changes` touch, a clause that says why it is protected."""
    programs, scripts = _what_runs("\n".join(commands))
    own = re.compile("|".join([*map(re.escape, scripts), *(_TOOL_FILES[it] for it in programs & _TOOL_FILES.keys())]))
    found = _lost_tests(changes)
    for change in changes:
        for path in {change.path, change.old_path}:
            if any(_matches(path, pattern) for pattern in patterns):
                found[path] = "is in protected_paths"
            elif _CI.fullmatch(path):
                found[path] = "is one of CI's own files"
            elif own.fullmatch(path) or _TEST_RUNNERS.fullmatch(path) or await _changes_how_tests_run(git, change):
                found[path] = "is one of the gate's own files"
            elif commands and _is_script(change) and await _is_called(git, base, path, scripts):
                found[path] = "is run by the gate"
    return found


def _what_runs(command: str) -> tuple[set[str], set[str]]:
    """The names of the programs in a shell command, and the paths of the repository's own scripts among them."""
    programs, scripts = set(), set()
    for words in _simple_commands(command):
        while words and (words[0] in _WRAPPERS or re.match(r"\w+=", words[0])):
            words = words[1:]
        if not words:
            continue
        programs.add(name := posixpath.basename(words[0]))
        if "/" in words[0]:
            scripts.add(words[0])
        if _INTERPRETER.fullmatch(name) and words[1:2] == ["-m"]:
            programs.update(words[2:3])
        elif _INTERPRETER.fullmatch(name):
            scripts.update([it for it in words[1:] if not it.startswith("-")][:1])
    return programs, set(map(posixpath.normpath, scripts))


def _simple_commands(command: str) -> Iterator[list[str]]:
    for part in re.split(r"&&|\|\||[;|&()\n`]", command):
        try:
            yield shlex.split(part, comments=True)
        except ValueError:  # The split fell inside quotes.
            yield part.replace('"', "").replace("'", "").split()


def _matches(path: str, pattern: str) -> bool:
    pattern = pattern.strip("/")
    return any(fnmatchcase(path, it) for it in (pattern, f"{pattern}/*", pattern.removeprefix("**/")))


def _lost_tests(changes: Sequence[FileChange]) -> dict[str, str]:
    """Cases are counted over the whole change, so that moving or renaming one is not losing it."""
    lost = {it.old_path: _count(_TEST_CASE, it.removed) - _count(_TEST_CASE, it.added.values()) for it in changes}
    found = {path: "loses a test" for path, count in lost.items() if count > 0} if sum(lost.values()) > 0 else {}
    for change in changes:
        was_a_test = change.old_blob and _TEST_FILE.search(change.old_path)
        if was_a_test and not (change.new_blob and _TEST_FILE.search(change.path)):
            found[change.old_path] = "is a test that is deleted"
        elif change.old_blob and _count(_SKIP, change.added.values()) > _count(_SKIP, change.removed):
            found[change.path] = "turns a test off"
    return found


def _count(pattern: re.Pattern[str], lines: Iterable[str]) -> int:
    return sum(1 for line in lines if pattern.match(line))


async def _changes_how_tests_run(git: Git, change: FileChange) -> bool:
    """A manifest mostly lists dependencies, which any feature may change. Only its commands are protected."""
    if posixpath.basename(change.path) == "package.json" and change.old_blob:
        before, after = [_npm_scripts(await _text(git, it)) for it in (change.old_blob, change.new_blob)]
        return any(after.get(name) != command for name, command in before.items())
    if _PYTHON_CONFIG.fullmatch(change.path):
        texts = [await _text(git, it) for it in (change.old_blob, change.new_blob)]
        old, new = ([it[0].split() for it in _PYTEST_SECTION.finditer(text)] for text in texts)
        return old != new
    return False


def _npm_scripts(text: str) -> dict[str, object]:
    with suppress(BadInput):
        manifest = parse_json(text.encode(errors="replace"), "package.json")
        if isinstance(manifest, dict) and isinstance(scripts := manifest.get("scripts"), dict):
            return scripts
    return {}


async def _text(git: Git, blob: str) -> str:
    return await git.run("cat-file", "blob", blob) if blob else ""


def _is_script(change: FileChange) -> bool:
    return bool(change.old_blob) and (change.mode == "100755" or change.old_path.endswith((".sh", ".bash")))


async def _is_called(git: Git, base: str, path: str, scripts: set[str]) -> bool:
    callers = [*(f":(literal){it}" for it in scripts if not it.startswith(("/", ".."))), "[Mm]akefile", "package.json"]
    return (await git.attempt("grep", "--quiet", "--fixed-strings", "-e", path, base, "--", *callers)).status == 0
