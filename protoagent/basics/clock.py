from datetime import UTC, datetime


def utc_now() -> datetime:
    """The present time, with UTC as its zone."""
    return datetime.now(UTC)
