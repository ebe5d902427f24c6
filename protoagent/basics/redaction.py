"""The secrets this process knows, so that they can be kept out of logs, results and child processes."""

import bisect
from functools import lru_cache

SHORTEST_SECRET = 6  # Masking anything shorter would mangle ordinary words.

_secrets: list[str] = []
"""Longest first, since one may hold another."""
_only_masked: set[str] = set()
"""Those of them that may well be ordinary values, such as a host's name."""


def remember_secret(value: str) -> str:
    """Have `redact` mask `value` from here on, and give it back."""
    if len(value) >= SHORTEST_SECRET and (value not in _secrets or value in _only_masked):
        if value not in _secrets:
            bisect.insort(_secrets, value, key=lambda secret: -len(secret))
        _only_masked.discard(value)
        holds_secret.cache_clear()
    return value


def mask(value: str) -> None:
    """Have `redact` mask a value that may be a secret, without keeping the variables that hold it from any program."""
    if value not in _secrets:
        _only_masked.add(remember_secret(value))
        holds_secret.cache_clear()


@lru_cache(maxsize=1024)  # Each variable is asked about before each git, and each team adds a secret.
def holds_secret(text: str) -> bool:
    """Whether `text` holds a known secret. `redact` also masks the values of variables that were named for a job."""
    return any(secret in text for secret in _secrets if secret not in _only_masked)


def redact(text: str) -> str:
    """`text`, with each secret that this process knows masked."""
    for secret in _secrets if text else ():
        if secret in text:
            text = text.replace(secret, "[redacted]")
    return text
