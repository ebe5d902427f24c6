"""Committed credentials. Only a file, a line and a kind ever leave this module."""

import re
from dataclasses import dataclass

from protoagent.sdk import counted, find_credentials, listed

from ....findings import Finding, Severity
from ...project import MAX_WHOLE_BYTES, Project
from ..ids import finding
from ..nodes import decode
from ..sboms.documents import is_test_data

_FILES_AT_ONCE = 100
_KEY_STORE = "key store"
_LESS_SURE = ("password in a URL", "credential in an environment file", "hard-coded credential", _KEY_STORE)
# Build and editor folders are searched, since that is where a key gets committed by mistake.
_INSTALLED = re.compile(r"(^|/)(node_modules|bower_components|jspm_packages|site-packages|dist-packages|Pods|\.yarn)/")
_THIRD_PARTY = re.compile(r"(^|/)(vendor|third[_-]?party)/")
_NOT_TEXT = re.compile(
    r"\.(png|jpe?g|gif|ico|webp|bmp|tiff?|psd|mp[34]|mov|avi|webm|wav|ogg|woff2?|[ot]tf|eot|pdf|zip|[jwe]ar|t?gz|bz2|xz"
    r"|7z|rar|docx|xlsx|pptx|class|so|dll|exe|wasm|pyc)$",
    re.IGNORECASE,
)
_STORE_FILE = re.compile(r"(^|/)(?![^/]*(debug|trust|cacert|public))[^/]*\.(p12|pfx|jks|keystore)$", re.IGNORECASE)
_TEST_NAME = re.compile(r"(^|/)test_|[._](test|spec)\.|[._-]tests?/|[a-z]Tests?[/.]")
# A file that spells out the pattern of a token is a detector, and the tokens beside the patterns are its samples.
_TOKEN_PATTERN = re.compile(r"(?:gh[pousr]_|github_pat_|glpat-|xox[bp]-|AKIA|sk_live_)\[(?:0-9|a-z|A-Z|\\w)")


@dataclass(frozen=True)
class Secrets:
    findings: list[Finding]
    unchecked: list[str]
    searched: int


def find_secrets(project: Project) -> Secrets:
    wanted = project.held_files
    installed = {it: found for it in wanted if (found := _INSTALLED.search(project.relative(it)))}
    paths = [it for it in wanted if it not in installed and not _NOT_TEXT.search(it)]
    findings = [_finding(project, it, _KEY_STORE, [1]) for it in paths if _STORE_FILE.search(it)]
    unread, searched = list[str](), 0
    for start in range(0, len(paths), _FILES_AT_ONCE):
        batch = paths[start : start + _FILES_AT_ONCE]
        contents = project.read_bytes(batch, 5 * MAX_WHOLE_BYTES)
        unread += [it for it in batch if it not in contents]
        for path, data in contents.items():
            if "\0" not in (text := decode(data)):
                searched += 1
                for kind, lines in find_credentials(path, text).items():
                    findings.append(_finding(project, path, kind, lines, bool(_TOKEN_PATTERN.search(text))))
    folders = sorted({project.join(it.string[: it.end()]) for it in installed.values()})
    unsearched = {
        f"{counted(len(unread), 'file')} over 10 MiB or not in this clone": unread,
        "Installed packages": folders,
    }
    notes = [f"{what} went unsearched for secrets: {listed(it, 3)}." for what, it in unsearched.items() if it]
    return Secrets(findings, notes, searched)


def _finding(project: Project, path: str, kind: str, lines: list[int], is_detector: bool = False) -> Finding:
    name = project.relative(path)
    in_tests = is_detector or is_test_data(name) or _TEST_NAME.search(name)
    severity: Severity = "medium" if kind in _LESS_SURE else "high"
    title = f"Rotate and remove the {kind} in {path}"
    if in_tests or _THIRD_PARTY.search(name):
        severity, title = "low", f"Check that the {kind} in {path} is {'only for tests' if in_tests else 'not yours'}"
    detail = f"Line{'s' * (len(lines) > 1)} {listed(map(str, lines), 10)}."
    mend = "It stays in git's history after it is deleted, so a real one must be revoked."
    return finding("secret", path, lines[0], kind.lower().replace(" ", "-"), severity, title, detail=detail, mend=mend)
