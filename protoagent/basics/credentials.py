"""Finding credentials in a text, by detect-secrets' patterns.

The patterns are used directly, so nothing is verified over the network, and no baseline or pragma is read. The entropy
and keyword detectors are left out: most of what they flag is hashes and examples.
"""

import importlib
import re
from collections.abc import Iterator
from functools import cache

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


def find_credentials(path: str, text: str) -> dict[str, list[int]]:
    """For each kind of credential in the text of the file `path`, the numbers of its lines. Never the value."""
    lines = {
        kind: _lines(text, kind, _patterns(name)) for name, kind, hints in _DETECTORS if any(it in text for it in hints)
    }
    if _ENV_FILE.search(path):
        known = {line for found in lines.values() for line in found}
        lines[_ENV] = [it for it in _lines(text, _ENV, [_ENV_LINE]) if it not in known]
    return {kind: found for kind, found in lines.items() if found}


@cache
def _patterns(name: str) -> list[re.Pattern[str]]:
    module, _, detector = name.partition(".")
    return list(getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), detector).denylist)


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
