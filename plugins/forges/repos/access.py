"""How git reaches a remote repository."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from protoagent.sdk import Git, remember_secret

_NO_STALLS = (("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "120"), ("push.gpgSign", "false"))


@dataclass(frozen=True)
class Access:
    url: str
    """It holds no password, so it may be shown."""
    config: Sequence[tuple[str, str]] = field(default=_NO_STALLS, repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    refused: str = "it asks for a login, and no credential helper gave one"
    """What to say when the remote asks for a password."""

    @classmethod
    def as_user(cls, url: str) -> "Access":
        """With the user's own keys and credential helpers. A password in the URL moves out of git's arguments."""
        parts = urlsplit(url) if url.startswith(("http://", "https://")) else None
        if parts is None or not (parts.password or len(parts.username or "") > 30):
            return cls(url)
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        remember_secret(password or user)
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        return cls.with_login(bare, user, password, "it refused the password in origin's URL")

    @classmethod
    def with_login(cls, url: str, user: str, password: str, refused: str) -> "Access":
        """git sends the password to `url` alone, and starts no helper that would inherit it."""
        basic = remember_secret(base64.b64encode(f"{user}:{password}".encode()).decode())
        config = [
            (f"http.{url}.extraHeader", ""),  # An empty value drops the ones from config files.
            (f"http.{url}.extraHeader", f"Authorization: Basic {basic}"),
            (f"http.{url}.followRedirects", "false"),
            (f"url.{url}.insteadOf", url),  # The longest match wins, so a rule for the whole site does not apply.
            (f"url.{url}.pushInsteadOf", url),
            ("credential.helper", ""),
            *_NO_STALLS,
        ]
        return cls(url, config, {"GIT_ALLOW_PROTOCOL": "http:https", "GIT_ASKPASS": ""}, refused)

    def applied_to(self, git: Git) -> Git:
        return git.with_settings(self.env, self.config)
