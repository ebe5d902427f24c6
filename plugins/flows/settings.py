"""The `flows:` section."""

from typing import Annotated
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import AfterValidator, Field

from protoagent.sdk import Secret, remember_secret

from .model.ceilings import Ceilings

_SHAPE = "must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # % in the password %-encoded"


def _postgres_url(text: str) -> str:
    if not text:
        return text
    try:
        parts = urlsplit(text)
        sound = parts.scheme in ("postgres", "postgresql") and parts.path.strip("/") and parts.port != 0
    except ValueError:
        sound = False
    # libpq quotes the parts of a URL in its errors, so one whose password it would split must not reach it.
    if not sound or "@" in parts.path + parts.query or parts.netloc.count("@") > 1 or "#" in text or " " in text:
        raise ValueError(_SHAPE)
    for password in (parts.password or "", *parse_qs(parts.query).get("password", ())):
        remember_secret(password)
        remember_secret(unquote(password))
    return remember_secret(f"postgresql:{text.partition(':')[2]}")


class FlowSettings(Ceilings):
    keep_days: float = Field(365, gt=0, le=36500, description="How long a run that has ended is kept, with its files.")
    postgres_url: Annotated[Secret, AfterValidator(_postgres_url)] = Field(
        "", description="Keep executions in this database, for workers to share. Also PROTOAGENT_POSTGRES_URL."
    )
    daemon_takes_children: bool = Field(True, description="With Postgres: whether the daemon also works as a worker.")
    worker_slots: int = Field(2, ge=1, le=1000, description="With Postgres: how many children a worker runs at a time.")
    worker_timeout_seconds: float = Field(
        60, ge=3, le=86400, description="With Postgres: how long a worker may be silent before it loses its children."
    )
