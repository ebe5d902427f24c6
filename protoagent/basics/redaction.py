"""The secrets this process knows, so that they can be kept out of logs, results and child processes."""

SHORTEST_SECRET = 6  # Masking anything shorter would mangle ordinary words.

_secrets: set[str] = set()


def remember_secret(value: str) -> str:
    if len(value) >= SHORTEST_SECRET:
        _secrets.add(value)
    return value


def redact(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, "[redacted]")
    return text
