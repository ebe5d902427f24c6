"""GitLab, hosted or self-managed."""

from pydantic import Field

from protoagent.sdk import AgentUrl, Arguments

from ..hosted_kind import hosted_kind
from ..sites import Site, SiteLimits, TokenCommand, VariableName
from .issues import GitLabIssues
from .pulls import GitLabPulls

HOSTED_URL = "https://gitlab.com"
HOSTED_LIMITS = SiteLimits(points_per_minute=2000, writes_per_minute=60)
"""Those of gitlab.com for requests and for comments. A self-managed site tells its own in its answers."""


class GitLabSettings(Arguments):
    api_url: AgentUrl = Field(HOSTED_URL, description="The GitLab's address, with or without /api/v4.")
    token_env: VariableName = Field("", description="The token's variable. Default: GITLAB_TOKEN.")
    token_command: TokenCommand = ""


def _site(settings: GitLabSettings) -> Site:
    web_url = settings.api_url.removesuffix("/api/v4")
    return Site(
        "gitlab",
        "GitLab",
        f"{web_url}/api/v4",
        web_url,
        (settings.token_env or "GITLAB_TOKEN",),
        git_user="oauth2",
        has_subgroups=True,
        limits=HOSTED_LIMITS if web_url == HOSTED_URL else SiteLimits(),
        token_command=settings.token_command,
        assumed="api_url" not in settings.model_fields_set,
    )


KIND = hosted_kind("gitlab", GitLabSettings, _site, GitLabPulls, GitLabIssues)
