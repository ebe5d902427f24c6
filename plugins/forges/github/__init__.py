"""GitHub, hosted or as an Enterprise Server."""

from pydantic import Field
from yarl import URL

from protoagent.sdk import AgentUrl, Arguments

from ..hosted.kind import hosted_kind
from ..sites import Pause, Site, VariableName
from .issues import GitHubIssues
from .pulls import GitHubPulls

HEADERS = (("Accept", "application/vnd.github+json"), ("X-GitHub-Api-Version", "2022-11-28"))


class GitHubSettings(Arguments):
    api_url: AgentUrl = Field("https://api.github.com", description="For GitHub Enterprise: https://HOST/api/v3.")
    token_env: VariableName = Field("", description="The token's variable. Default: GITHUB_TOKEN, then GH_TOKEN.")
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
    return Site("github", "GitHub", api_url, web_url, variables, settings.write_interval_s, headers=HEADERS)


KIND = hosted_kind("github", GitHubSettings, _site, GitHubPulls, GitHubIssues)
