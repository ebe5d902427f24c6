"""GitHub, hosted or as an Enterprise Server."""

from pydantic import Field
from yarl import URL

from protoagent.sdk import AgentUrl, Arguments

from ..hosted_kind import hosted_kind
from ..sites import Pause, Site, SiteLimits, TokenCommand, VariableName
from .issues import GitHubIssues
from .pulls import GitHubPulls

HEADERS = (("Accept", "application/vnd.github+json"), ("X-GitHub-Api-Version", "2022-11-28"))
POINTS_PER_MINUTE = 800
"""GitHub allows 900, and other programs may use the same account."""


class GitHubSettings(Arguments):
    api_url: AgentUrl = Field("https://api.github.com", description="For GitHub Enterprise: https://HOST/api/v3.")
    token_env: VariableName = Field("", description="The token's variable. Default: GITHUB_TOKEN, then GH_TOKEN.")
    token_command: TokenCommand = ""
    writes_per_hour: int = Field(500, ge=0, le=100_000, description="GitHub's limit on creating content; 0 for none.")
    write_interval_s: Pause = Field(1, description="The pause between two writes, which GitHub asks for.")


def _site(settings: GitHubSettings) -> Site:
    """github.com and ghe.com serve the API from an `api.` host; an Enterprise Server serves it under /api/v3."""
    host = (URL(settings.api_url).host or "").removeprefix("api.")
    if host == "github.com" or host.endswith(".ghe.com"):
        api_url, web_url = f"https://api.{host}", f"https://{host}"
    else:
        web_url = settings.api_url.removesuffix("/api/v3")
        api_url = f"{web_url}/api/v3"
    variables = (settings.token_env,) if settings.token_env else ("GITHUB_TOKEN", "GH_TOKEN")
    return Site(
        "github",
        "GitHub",
        api_url,
        web_url,
        variables,
        settings.write_interval_s,
        headers=HEADERS,
        limits=SiteLimits(
            points_per_minute=POINTS_PER_MINUTE, writes_per_minute=80, writes_per_hour=settings.writes_per_hour
        ),
        token_command=settings.token_command,
    )


KIND = hosted_kind("github", GitHubSettings, _site, GitHubPulls, GitHubIssues)
