"""The secrets this process knows, so that they can be kept out of logs, results and child processes."""

import bisect

SHORTEST_SECRET = 6  # Masking anything shorter would mangle ordinary words.

_secrets: list[str] = []
"""Longest first, since one may hold another."""


def remember_secret(value: str) -> str:
    """Have `redact` mask `value` from here on, and give it back."""
    if len(value) >= SHORTEST_SECRET and value not in _secrets:
        bisect.insort(_secrets, value, key=lambda secret: -len(secret))
    return value


def redact(text: str) -> str:
    """`text`, with each secret that this process knows masked."""
    for secret in _secrets:
        if secret in text:
            text = text.replace(secret, "[redacted]")
    return text
