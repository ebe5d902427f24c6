"""Gitea."""

from pydantic import Field

from protoagent.sdk import AgentUrl, Arguments

from ..hosted_kind import hosted_kind
from ..sites import Site, TokenCommand, VariableName
from .issues import GiteaIssues
from .pulls import GiteaPulls


class GiteaSettings(Arguments):
    api_url: AgentUrl | None = Field(None, description="The Gitea's address, with or without /api/v1.")
    token_env: VariableName = Field("", description="The token's variable. Default: GITEA_TOKEN.")
    token_command: TokenCommand = ""


def _site(settings: GiteaSettings) -> Site | None:
    if not settings.api_url:
        return None
    web_url = settings.api_url.removesuffix("/api/v1")
    variables = (settings.token_env or "GITEA_TOKEN",)
    return Site(
        "gitea",
        "Gitea",
        f"{web_url}/api/v1",
        web_url,
        variables,
        page_size_key="limit",
        token_command=settings.token_command,
    )


KIND = hosted_kind("gitea", GiteaSettings, _site, GiteaPulls, GiteaIssues)
