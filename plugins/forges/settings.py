"""The `forges` config section: what all forges share, and a part for each hosted kind."""

from typing import TYPE_CHECKING, Any

from pydantic import Field, create_model

from protoagent.sdk import Arguments, Seconds, Secret

from .kinds import bundled_kinds
from .sites import Pause

WEBHOOK_SECRET_ENV = "PROJECT_BOARD_WEBHOOK_SECRET"


class _Common(Arguments):
    poll_interval_s: Seconds = Field(30, description="How often a remote's open offers are read again.")
    checks_grace_s: Pause = Field(60, description="How long a fresh commit's checks have to appear.")
    request_timeout_s: Seconds = Field(30, description="How long one API request may take.")
    webhook_secret: Secret = Field("", description=f"Signs webhook calls; or set {WEBHOOK_SECRET_ENV}.")


_PARTS: dict[str, Any] = {
    kind.name: (kind.settings, Field(default_factory=kind.settings)) for kind in bundled_kinds() if kind.settings
}

if TYPE_CHECKING:
    ForgeSettings = _Common
else:
    ForgeSettings = create_model("ForgeSettings", __base__=_Common, **_PARTS)
