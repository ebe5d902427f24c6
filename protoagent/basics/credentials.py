"""Finding and masking credentials in a text, by detect-secrets' patterns and a few that it lacks.

The patterns are used directly, so nothing is verified over the network, and no baseline or pragma is read. Its entropy
and keyword detectors are left out, since each alone flags mostly hashes and examples. Here a value must pass both.
"""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

_KEY, _URL, _ENV = "private key", "password in a URL", "credential in an environment file"
_ASSIGNED = "hard-coded credential"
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
_MORE_SHAPES = {
    "GitHub token": re.compile(r"github_pat_\w{82}"),
    "Anthropic key": re.compile(r"sk-ant-[a-z]+\d\d-[\w-]{80,}"),
    "Docker Hub token": re.compile(r"dckr_pat_[\w-]{27,}"),
    "Google OAuth secret": re.compile(r"GOCSPX-[\w-]{28}"),
    "Hugging Face token": re.compile(r"hf_(?![a-z]{34})[A-Za-z]{34}\b"),
    "npm token": re.compile(r"npm_[A-Za-z0-9]{36}\b"),
}
_JWK_PRIVATE_PART = re.compile(r""""[dD]"\s*:\s*"[\w-]{43,}={0,2}\"""")
_NAME = r"(?:secret|token|passw(?:or)?d|(?:api|access|secret|account|auth)[_.-]?key)"
# What stands between such a name and its value or its default.
_GIVES = r"""["')\]]{0,2}\s{0,40}+(?::[-=]?|=>?|,|\|\||\?\?|or )\s{0,40}+"""
_ASSIGNMENT = re.compile(rf"""{_NAME}{_GIVES}["']?([\w+/=.~-]{{20,200}}+)(?![(\[])""", re.IGNORECASE)
# People choose passwords, so one need not be long or random. In code it must be quoted, or it may be a variable.
_QUOTED_PASSWORD = re.compile(rf"""passw(?:or)?d{_GIVES}["']([^\s"']{{12,200}}+)["']""", re.IGNORECASE)
_BARE_PASSWORD = re.compile(r"""passw(?:or)?d *+[:=] *+([^\s"';]{12,200}+)(?!\S)""", re.IGNORECASE)
_CONNECTION_PASSWORD = re.compile(r"""[;"'?&] ?(?:password|pwd)=([^\s"';&]{12,200}+)(?=["';&]|$)""", re.I | re.M)
_SETTINGS_FILE = re.compile(r"\.(ya?ml|properties|ini|cfg|conf)$|(^|/)Dockerfile[^/]*$", re.IGNORECASE)
_NO_CREDENTIAL = re.compile(r"publi(c|shable)|client.?token|next.?token|page|continuation|[cx]srf|sync|cursor", re.I)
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
_WORDY = re.compile(r"(?i:pass|pwd|secret|token|test)|^(?:[A-Z]?[a-z]++|[_-])++$|^[A-Z_-]+$")
_REAL_HOST = re.compile(r"(?![\w.-]*(example|localhost|\.(test|invalid|local|internal)\b))[\w.-]+\.[a-z]{2,}\b")
_KEY_BODY = re.compile(r"-*(?:\s|\\[rn]|[\"'+,]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*+)*+[A-Za-z0-9+/]{40}")
_AZURITE_KEY = "AccountKey=Eby8vdM02xNO"  # The emulator's key is public, and the same everywhere.
# Masking is bolder than finding: any value under a credential's name goes, and any random word but a file's name.
_NAMED_VALUE = re.compile(
    rf"""(?:{_NAME}|pwd)(?:{_GIVES}["']([^"'\n]++)|=(?!=)([^\s"';&,)]++)|: ([^\s"']++)$)""",
    re.IGNORECASE | re.MULTILINE,
)
_LONG_WORD = re.compile(r"(?<![\w/.-])[\w-]{20,}+(?!/|\.\w)")
_LONG_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40,}+(?!\.\w)")
_REST_OF_WORD = re.compile(r"[\w+/=-]{0,200}")


def find_credentials(path: str, text: str) -> dict[str, list[int]]:
    """For each kind of credential in the text of the file `path`, the numbers of its lines. Never the value."""
    lines = {
        kind: _lines(text, kind, _patterns(name)) for name, kind, hints in _DETECTORS if any(it in text for it in hints)
    }
    shapes = _MORE_SHAPES | ({_KEY: _JWK_PRIVATE_PART} if '"kty"' in text or '"Kty"' in text else {})
    for kind, pattern in shapes.items():
        lines[kind] = sorted({*lines.get(kind, ()), *_lines(text, kind, [pattern])})
    by_name = {_ENV: [_ENV_LINE] if _ENV_FILE.search(path) else [], _ASSIGNED: _assignments(path, text)}
    for kind, patterns in by_name.items():
        known = {line for found in lines.values() for line in found}
        lines[kind] = [it for it in _lines(text, kind, patterns) if it not in known]
    return {kind: found for kind, found in lines.items() if found}


def mask_credentials(text: str) -> str:
    """`text` from someone's files, fit to quote: all that may be a credential is masked. Call it before shortening."""
    parts, place = [], 0
    for start, end in sorted(_possible_credentials(text)):
        if start >= place:
            parts += [text[place:start], "[redacted]"]
        place = max(place, end)
    return "".join([*parts, text[place:]])


def _possible_credentials(text: str) -> Iterator[tuple[int, int]]:
    hinted = [(name, kind) for name, kind, hints in _DETECTORS if kind != _KEY and any(it in text for it in hints)]
    for kind, pattern in [*((kind, it) for name, kind in hinted for it in _patterns(name)), *_MORE_SHAPES.items()]:
        for found in pattern.finditer(text):
            rest = _REST_OF_WORD.match(text, found.end())  # A token may be longer than its pattern.
            yield found.span(1) if kind == _URL else (found.start(), (rest or found).end())
    yield from (it.span(it.lastindex or 0) for it in _NAMED_VALUE.finditer(text))
    yield from (it.span(1) for it in _ASSIGNMENT.finditer(text) if _looks_random(it[1]))
    for pattern in (_LONG_WORD, _LONG_BASE64):
        yield from (it.span() for it in pattern.finditer(text) if _looks_random(it[0]))


def _assignments(path: str, text: str) -> list[re.Pattern[str]]:
    lower = text.lower()
    if "passw" not in lower and "pwd=" not in lower:
        return [_ASSIGNMENT]
    return [_ASSIGNMENT, _QUOTED_PASSWORD, _CONNECTION_PASSWORD, *[_BARE_PASSWORD] * bool(_SETTINGS_FILE.search(path))]


@cache
def _patterns(name: str) -> list[re.Pattern[str]]:
    module, _, detector = name.partition(".")
    return list(getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), detector).denylist)


def _lines(text: str, kind: str, patterns: list[re.Pattern[str]]) -> list[int]:
    return sorted({text.count("\n", 0, start) + 1 for it in patterns for start in _real_matches(text, kind, it)})


def _real_matches(text: str, kind: str, pattern: re.Pattern[str]) -> Iterator[int]:
    for found in pattern.finditer(text):
        if kind == _KEY:
            real = pattern is _JWK_PRIVATE_PART or bool(_KEY_BODY.match(text, found.end()))
        elif kind == _ASSIGNED:
            name = text[max(found.start() - 30, 0) : found.start(1)].rpartition("\n")[2]
            real = _looks_random(found[1]) if pattern is _ASSIGNMENT else _looks_like_a_password(found[1])
            real &= not (_PLACEHOLDER.search(found[1]) or _NO_CREDENTIAL.search(name))
            real &= not _AZURITE_KEY.endswith(found[1][:12])
        elif kind in (_URL, _ENV):
            real = not (_PLACEHOLDER.search(found[1]) or _WORDY.search(found[1]))
            real &= kind == _ENV or bool(_REAL_HOST.match(text, found.end()))
        else:
            inside_a_word = found[0][0].isalnum() and text[found.start() - 1 : found.start()].isalnum()
            real = not (_PLACEHOLDER.search(found[0][-40:]) or inside_a_word or found[0].startswith(_AZURITE_KEY))
        if real:
            yield found.start()


def _looks_like_a_password(value: str) -> bool:
    """It mixes capitals, small letters and digits, and is no path, call or name of a password."""
    mixed = all(any(map(test, value)) for test in (str.isupper, str.islower, str.isdigit))
    return mixed and value.isascii() and not (_WORDY.search(value) or re.search(r"^[/~.]|://|\w\(.*\)", value))


def _looks_random(value: str) -> bool:
    """A random text changes often between digits, capitals and small letters. A name or a path does so seldom."""
    kinds = [(it.isdigit(), it.isupper()) for it in value if it.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    return sum(map(str.isdigit, value)) >= 2 and changes >= 0.38 * len(value)
