"""A server that hosts repositories, as config names it."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, Field

from protoagent.sdk import Text, Word

from .tokens import Token

Pause = Annotated[float, Field(ge=0, le=86_400)]


def _variable_name(text: str) -> str:
    if text and (
        not text.isidentifier() or text.startswith(("ghp_", "gho_", "ghs_", "github_pat_", "glpat")) or len(text) > 39
    ):
        raise ValueError("must be the name of an environment variable, and not the token itself")
    return text


VariableName = Annotated[Word, AfterValidator(_variable_name)]
TokenCommand = Annotated[Text, Field(description="A shell command that prints a token, in place of the variable.")]


@dataclass(frozen=True)
class SiteLimits:
    """What a site allows one account, and does not count out in its answers. 0 is no limit."""

    points_per_minute: int = 0
    """A read is one point, and a write five."""
    writes_per_minute: int = 0
    writes_per_hour: int = 0


@dataclass(frozen=True)
class Site:
    """Its token goes to `api_url` and `web_url`, which only config can set."""

    kind: str
    name: str
    """What people call it."""
    api_url: str
    web_url: str
    token_names: tuple[str, ...]
    write_interval_s: float = 0
    headers: tuple[tuple[str, str], ...] = (("Accept", "application/json"),)
    page_size_key: str = "per_page"
    git_user: str = "x-access-token"
    """The name that git signs in with; the token is its password."""
    has_subgroups: bool = False
    """A repository's path may be longer than `owner/name`."""
    assumed: bool = False
    """Config does not name it, and many of its kind's users are on a server of their own."""
    limits: SiteLimits = SiteLimits()
    token_command: str = field(default="", repr=False)
    token: Token = field(init=False, repr=False)
    """False if there is none."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "token", Token(self.kind, self.token_names, self.token_command.strip()))

    @property
    def variables(self) -> str:
        return self.token.source
