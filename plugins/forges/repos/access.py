"""How git reaches a remote repository."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import unquote, urlsplit

from protoagent.sdk import Git, remember_secret

_NO_STALLS = (("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "120"), ("push.gpgSign", "false"))


class GitLogin(Protocol):
    user: str
    url: str
    """Where the repository is now."""

    async def password(self) -> str: ...

    async def renew(self, refused: str) -> bool:
        """The remote has refused that password. Says whether there is another to try."""

    async def follow(self) -> bool:
        """The remote redirects. Says whether `url` has changed to match."""


@dataclass
class _FixedLogin:
    url: str
    user: str = field(repr=False)
    secret: str = field(repr=False)

    async def password(self) -> str:
        return self.secret

    async def renew(self, refused: str) -> bool:
        return False

    async def follow(self) -> bool:
        return False


@dataclass(frozen=True)
class Access:
    url: str
    """It holds no password, so it may be shown."""
    login: GitLogin | None = field(default=None, repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    refused: str = "it asks for a login, and no credential helper gave one"
    """What to say when the remote asks for a password."""
    config: Sequence[tuple[str, str]] = ()

    @classmethod
    def as_user(cls, url: str) -> "Access":
        """With the user's own keys and credential helpers. A password in the URL moves out of git's arguments."""
        parts = urlsplit(url) if url.startswith(("http://", "https://")) else None
        if parts is None or not (parts.password or len(parts.username or "") > 30):
            return cls(url)
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        remember_secret(password or user)
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        return cls.with_login(_FixedLogin(bare, user, password), "it refused the password in origin's URL")

    @classmethod
    def with_login(cls, login: GitLogin, refused: str) -> "Access":
        return cls(login.url, login, {"GIT_ALLOW_PROTOCOL": "http:https", "GIT_ASKPASS": ""}, refused)

    async def applied_to(self, git: Git) -> Git:
        """git sends a login's password to its URL alone, and starts no helper that would inherit it."""
        if (login := self.login) is None:
            return git.with_settings(self.env, [*_NO_STALLS, *self.config])
        basic = remember_secret(base64.b64encode(f"{login.user}:{await login.password()}".encode()).decode())
        config = [
            (f"http.{login.url}.extraHeader", ""),  # An empty value drops the ones from config files.
            (f"http.{login.url}.extraHeader", f"Authorization: Basic {basic}"),
            (f"http.{login.url}.followRedirects", "false"),
            # The longest match wins, so a rule for the whole site does not apply.
            (f"url.{login.url}.insteadOf", self.url),
            (f"url.{login.url}.pushInsteadOf", self.url),
            ("credential.helper", ""),
            *_NO_STALLS,
        ]
        return git.with_settings(self.env, config)
