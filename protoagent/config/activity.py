from urllib.parse import urlsplit

from pydantic import Field, field_validator

from protoagent.basics.models import Arguments, Secret
from protoagent.basics.urls import agent_url


class ActivitySettings(Arguments):
    webhook_url: Secret = Field("", description="Where to POST merged, blocked and needs_answer events. A secret.")

    @field_validator("webhook_url")
    @classmethod
    def _check_url(cls, typed: str) -> str:
        if typed:
            try:
                parts = urlsplit(typed)
            except ValueError:
                raise ValueError("is not a URL") from None
            agent_url(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}")
        return typed
