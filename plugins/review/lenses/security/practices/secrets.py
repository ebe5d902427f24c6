"""Committed credentials. Only a file, a line and a kind ever leave this module."""

import mimetypes
import re
from dataclasses import dataclass

from protoagent.sdk import find_credentials, listed

from ....findings import Finding, Severity
from ...project import MAX_WHOLE_BYTES, Project
from ..ids import counted, finding
from ..nodes import decode
from ..sboms.documents import is_test_data

_FILES_AT_ONCE = 100
_LESS_SURE = ("password in a URL", "credential in an environment file")


@dataclass(frozen=True)
class Secrets:
    findings: list[Finding]
    unchecked: list[str]


def find_secrets(project: Project) -> Secrets:
    paths = [it for it in project.own_files if not _is_media(it)]
    findings, unread = [], []
    for start in range(0, len(paths), _FILES_AT_ONCE):
        batch = paths[start : start + _FILES_AT_ONCE]
        contents = project.read_bytes(batch, 5 * MAX_WHOLE_BYTES)
        unread += [it for it in batch if it not in contents]
        for path, data in contents.items():
            if "\0" in (text := decode(data)):
                continue
            findings += [_finding(project, path, kind, it) for kind, it in find_credentials(path, text).items()]
    note = f"{counted(len(unread), 'file')} over 10 MiB or not in this clone went unsearched for secrets"
    return Secrets(findings, [f"{note}: {listed(unread, 3)}."] if unread else [])


def _is_media(path: str) -> bool:
    kind, packing = mimetypes.guess_type(f"/{path}")
    return bool(packing or re.match(r"image/|audio/|video/|font/|application/(pdf|zip|java-archive)", kind or ""))


def _finding(project: Project, path: str, kind: str, lines: list[int]) -> Finding:
    in_tests = is_test_data(name := project.relative(path)) or re.search(r"(^|/)test_|[._](test|spec)\.", name)
    severity: Severity = "low" if in_tests else "medium" if kind in _LESS_SURE else "high"
    title = (
        f"Check that the {kind} in {path} is only for tests" if in_tests else f"Rotate and remove the {kind} in {path}"
    )
    detail = f"Line{'s' * (len(lines) > 1)} {listed(map(str, lines), 10)}."
    mend = "It stays in git's history after it is deleted, so a real one must be revoked."
    return finding("secret", path, lines[0], kind.lower().replace(" ", "-"), severity, title, detail=detail, mend=mend)
