"""Gitea."""

from pydantic import Field

from protoagent.sdk import AgentUrl, Arguments

from ..hosted.kind import hosted_kind
from ..sites import Site, VariableName
from .dialect import Gitea


class GiteaSettings(Arguments):
    api_url: AgentUrl | None = Field(None, description="The Gitea's address, with or without /api/v1.")
    token_env: VariableName = Field("", description="The token's variable. Default: GITEA_TOKEN.")


def _site(settings: GiteaSettings) -> Site | None:
    if not settings.api_url:
        return None
    web_url = settings.api_url.removesuffix("/api/v1")
    return Site("gitea", "Gitea", f"{web_url}/api/v1", web_url, (settings.token_env or "GITEA_TOKEN",))


KIND = hosted_kind("gitea", Gitea, GiteaSettings, _site)
