"""Committed credentials, by detect-secrets' patterns. Only a file, a line and a kind ever leave this module.

The patterns are used directly, so nothing is verified over the network, and no baseline or pragma of the project's
is read. The entropy and keyword detectors are left out: most of what they flag is hashes and examples.
"""

import importlib
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass

from protoagent.sdk import listed

from ...findings import Finding, Severity
from ..project import MAX_WHOLE_BYTES, Project
from .documents import is_test_data
from .ids import counted, finding
from .nodes import decode

_FILES_AT_ONCE = 100
_KEY, _URL, _ENV = "private key", "password in a URL", "credential in an environment file"
# Each is a detector, what it finds, and words of which a file must hold one for the patterns to be worth running.
_DETECTORS = (
    ("private_key.PrivateKeyDetector", _KEY, ("PRIVATE KEY",)),
    ("aws.AWSKeyDetector", "AWS access key", ("AKIA", "ASIA", "aws")),
    ("azure_storage_key.AzureStorageKeyDetector", "Azure storage key", ("AccountKey=",)),
    ("github_token.GitHubTokenDetector", "GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_")),
    ("gitlab_token.GitLabTokenDetector", "GitLab token", ("glpat-", "gldt-", "glrt-", "glptt-")),
    ("npm.NpmDetector", "npm token", ("/:_authToken=",)),
    ("openai.OpenAIDetector", "OpenAI key", ("T3BlbkFJ",)),
    ("pypi_token.PypiTokenDetector", "PyPI token", ("pypi-AgE",)),
    ("sendgrid.SendGridDetector", "SendGrid key", ("SG.",)),
    ("slack.SlackDetector", "Slack token or webhook", ("xox", "hooks.slack.com")),
    ("stripe.StripeDetector", "Stripe key", ("k_live_",)),
    ("square_oauth.SquareOAuthDetector", "Square secret", ("sq0csp-",)),
    ("basic_auth.BasicAuthDetector", _URL, ("://",)),
)
_ENV_FILE = re.compile(r"(^|/)(\.env(\.(local|prod|production|staging|dev|development))?|[\w-]+\.env)$")
_ENV_LINE = re.compile(
    r"""^(?:export )?(?!\w*PUBLIC)\w*(?:SECRET|TOKEN|PASSWORD|API_?KEY|SECRET_KEY) *= *["']?([^\s"']{12,})""",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(
    r"example|sample|dummy|fake|change[-_]?(me|this|it)|replace|your|placeholder|redacted|xxxx|0000|12345|abcdef"
    r"|\*\*\*|\.\.\.|[<>{}$]|%s",
    re.IGNORECASE,
)
_WORDY = re.compile(r"pass|pwd|secret|token|test|^[a-z_-]+$", re.IGNORECASE)
_REAL_HOST = re.compile(r"(?![\w.-]*(example|localhost|\.(test|invalid|local|internal)\b))[\w.-]+\.[a-z]{2,}\b")
_KEY_BODY = re.compile(r"-*(?:\s|\\[rn]|[\"'+,]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*+)*+[A-Za-z0-9+/]{40}")
_AZURITE_KEY = "AccountKey=Eby8vdM02xNO"  # The emulator's key is public, and the same everywhere.


@dataclass(frozen=True)
class Secrets:
    findings: list[Finding]
    unchecked: list[str]


def find_secrets(project: Project) -> Secrets:
    """Raises ImportError without the `security` extra."""
    patterns = [(kind, hints, _patterns(name)) for name, kind, hints in _DETECTORS]
    paths = [it for it in project.own_files if not _is_media(it)]
    findings, unread = [], []
    for start in range(0, len(paths), _FILES_AT_ONCE):
        batch = paths[start : start + _FILES_AT_ONCE]
        contents = project.read_bytes(batch, 5 * MAX_WHOLE_BYTES)
        unread += [it for it in batch if it not in contents]
        for path, data in contents.items():
            if "\0" in (text := decode(data)):
                continue
            lines = {
                kind: _lines(text, kind, each) for kind, hints, each in patterns if any(it in text for it in hints)
            }
            if _ENV_FILE.search(path):
                known = {line for found in lines.values() for line in found}
                lines[_ENV] = [it for it in _lines(text, _ENV, [_ENV_LINE]) if it not in known]
            findings += [_finding(project, path, kind, found) for kind, found in lines.items() if found]
    note = f"{counted(len(unread), 'file')} over 10 MiB or not in this clone went unsearched for secrets"
    return Secrets(findings, [f"{note}: {listed(unread, 3)}."] if unread else [])


def _patterns(name: str) -> list[re.Pattern[str]]:
    module, _, detector = name.partition(".")
    return list(getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), detector).denylist)


def _is_media(path: str) -> bool:
    kind, packing = mimetypes.guess_type(f"/{path}")
    return bool(packing or re.match(r"image/|audio/|video/|font/|application/(pdf|zip|java-archive)", kind or ""))


def _lines(text: str, kind: str, patterns: list[re.Pattern[str]]) -> list[int]:
    return sorted({text.count("\n", 0, start) + 1 for it in patterns for start in _real_matches(text, kind, it)})


def _real_matches(text: str, kind: str, pattern: re.Pattern[str]) -> Iterator[int]:
    for found in pattern.finditer(text):
        if kind == _KEY:
            real = bool(_KEY_BODY.match(text, found.end()))
        elif kind in (_URL, _ENV):
            real = not (_PLACEHOLDER.search(found[1]) or _WORDY.search(found[1]))
            real &= kind == _ENV or bool(_REAL_HOST.match(text, found.end()))
        else:
            inside_a_word = found[0][0].isalnum() and text[found.start() - 1 : found.start()].isalnum()
            real = not (_PLACEHOLDER.search(found[0][-40:]) or inside_a_word or found[0].startswith(_AZURITE_KEY))
        if real:
            yield found.start()


def _finding(project: Project, path: str, kind: str, lines: list[int]) -> Finding:
    in_tests = is_test_data(name := project.relative(path)) or re.search(r"(^|/)test_|[._](test|spec)\.", name)
    severity: Severity = "low" if in_tests else "medium" if kind in (_URL, _ENV) else "high"
    title = (
        f"Check that the {kind} in {path} is only for tests" if in_tests else f"Rotate and remove the {kind} in {path}"
    )
    detail = f"Line{'s' * (len(lines) > 1)} {listed(map(str, lines), 10)}."
    mend = "It stays in git's history after it is deleted, so a real one must be revoked."
    return finding("secret", path, lines[0], kind.lower().replace(" ", "-"), severity, title, detail=detail, mend=mend)
