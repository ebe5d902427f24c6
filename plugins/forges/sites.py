"""A server that hosts repositories, as config names it."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, Field

from protoagent.sdk import BadInput, Word, environment, remember_secret

Pause = Annotated[float, Field(ge=0, le=86_400)]


def _variable_name(text: str) -> str:
    if text and (
        not text.isidentifier() or text.startswith(("ghp_", "gho_", "ghs_", "github_pat_", "glpat")) or len(text) > 39
    ):
        raise ValueError("must be the name of an environment variable, and not the token itself")
    return text


VariableName = Annotated[Word, AfterValidator(_variable_name)]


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
    token: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        # Remembered even if this site is never chosen, so that no gate inherits a token under a harmless name.
        tokens = [remember_secret(environment().get(name, "").strip()) for name in self.token_names]
        object.__setattr__(self, "token", next(filter(None, tokens), ""))

    @property
    def variables(self) -> str:
        return " or ".join(self.token_names)

    def check_token(self) -> None:
        if not (self.token.isascii() and self.token.isprintable()):
            raise BadInput(f"The token in {self.variables} is not printable ASCII; copy it again.", code="bad_token")
