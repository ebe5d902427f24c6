"""The `forges` config section, and the sites that it names."""

import os
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from yarl import URL

from protoagent.sdk import AgentUrl, Arguments, BadInput, Seconds, Secret, Word, remember_secret

SiteKind = Literal["github", "gitea"]
Pause = Annotated[float, Field(ge=0, le=86_400)]

WEBHOOK_SECRET_ENV = "PROJECT_BOARD_WEBHOOK_SECRET"


def _variable_name(text: str) -> str:
    if text and (not text.isidentifier() or text.startswith(("ghp_", "gho_", "ghs_", "github_pat_")) or len(text) > 39):
        raise ValueError("must be the name of an environment variable, and not the token itself")
    return text


VariableName = Annotated[Word, AfterValidator(_variable_name)]


class GitHubSettings(Arguments):
    api_url: AgentUrl = Field("https://api.github.com", description="For GitHub Enterprise: https://HOST/api/v3.")
    token_env: VariableName = Field("", description="The token's variable. Default: GITHUB_TOKEN, then GH_TOKEN.")
    write_interval_s: Pause = Field(1, description="The pause between two writes, which GitHub asks for.")


class GiteaSettings(Arguments):
    api_url: AgentUrl | None = Field(None, description="The Gitea's address, with or without /api/v1.")
    token_env: VariableName = Field("", description="The token's variable. Default: GITEA_TOKEN.")


class ForgeSettings(Arguments):
    github: GitHubSettings = Field(default_factory=GitHubSettings)
    gitea: GiteaSettings = Field(default_factory=GiteaSettings)
    poll_interval_s: Seconds = Field(30, description="How often open pull requests are read again.")
    checks_grace_s: Pause = Field(60, description="How long a fresh commit with no checks yet counts as pending.")
    request_timeout_s: Seconds = Field(30, description="How long one API request may take.")
    webhook_secret: Secret = Field("", description=f"Signs webhook calls; or set {WEBHOOK_SECRET_ENV}.")


@dataclass(frozen=True)
class Site:
    """One GitHub or Gitea. Its token goes to `api_url` and `web_url`, which only config can set."""

    kind: SiteKind
    api_url: str
    web_url: str
    token_names: tuple[str, ...]
    write_interval_s: float = 0
    token: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        # Remembered even if this site is never chosen, so that no gate inherits a token under a harmless name.
        tokens = [remember_secret(os.environ.get(name, "").strip()) for name in self.token_names]
        object.__setattr__(self, "token", next(filter(None, tokens), ""))

    @property
    def name(self) -> str:
        return "GitHub" if self.kind == "github" else "Gitea"

    @property
    def variables(self) -> str:
        return " or ".join(self.token_names)

    def check_token(self) -> None:
        if not (self.token.isascii() and self.token.isprintable()):
            raise BadInput(f"The token in {self.variables} is not printable ASCII; copy it again.", code="bad_token")


def configured_sites(settings: ForgeSettings) -> dict[SiteKind, Site]:
    github, gitea = settings.github, settings.gitea
    names = (github.token_env,) if github.token_env else ("GITHUB_TOKEN", "GH_TOKEN")
    sites: dict[SiteKind, Site] = {
        "github": Site("github", *_github_urls(github.api_url), names, github.write_interval_s)
    }
    if gitea.api_url:
        web_url = gitea.api_url.removesuffix("/api/v1")
        sites["gitea"] = Site("gitea", f"{web_url}/api/v1", web_url, (gitea.token_env or "GITEA_TOKEN",))
    return sites


def _github_urls(typed: str) -> tuple[str, str]:
    """github.com and ghe.com serve the API from an `api.` host; an Enterprise Server serves it under /api/v3."""
    url = URL(typed)
    host = (url.host or "").removeprefix("api.")
    if host == "github.com" or host.endswith(".ghe.com"):
        return f"https://api.{host}", f"https://{host}"
    web_url = typed.removesuffix("/api/v3")
    return f"{web_url}/api/v3", web_url
