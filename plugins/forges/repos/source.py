"""What a person names as a team's repository: a checkout, a bare repository or a URL."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from protoagent.sdk import BadInput

from .origins import Origin

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://")
_SCP_FORM = re.compile(r"([^@/:\s]+@)?[^@/:\s]+:(?!:)")
_SCHEMES = ("http", "https", "ssh", "git")


@dataclass(frozen=True)
class Source:
    location: str
    """An absolute path, or a URL as git takes it."""
    path: Path | None
    """None for a URL."""

    @classmethod
    def of(cls, typed: str, relative_to: Path) -> "Source":
        """As in git, a colon before the first slash makes it an SSH address, unless such a folder exists."""
        text = typed.strip()
        scheme = found[1].lower() if (found := _SCHEME.match(text)) else ""
        if scheme == "file":
            return cls._at(unquote(text[len("file://") :].removeprefix("localhost")), relative_to)
        if scheme:
            return cls(_checked_url(scheme + text[len(scheme) :], scheme), None)
        local = cls._at(typed, relative_to)
        if local.path and local.path.exists():
            return local
        return cls(_checked_url(text, "ssh"), None) if _SCP_FORM.match(text) else cls._at(text, relative_to)

    @property
    def name(self) -> str:
        last = re.split(r"[/:]", self.location.rstrip("/").removesuffix("/.git"))[-1]
        return unquote(last.removesuffix(".git")) if self.path is None else last.removesuffix(".git")

    @property
    def identity(self) -> str:
        """The same for every spelling of one repository."""
        origin = None if self.path else Origin.parse(self.location)
        if origin is None:
            return self.location
        port = "" if origin.port in (None, 80, 443) else f":{origin.port}"
        return f"{origin.host}{port}/{origin.path}".lower()

    @classmethod
    def _at(cls, text: str, relative_to: Path) -> "Source":
        try:
            path = (relative_to / Path(text).expanduser()).resolve()
            path.exists()
        except (RuntimeError, OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise BadInput(f"The repo is not a usable path: {cause}.", code="bad_repo") from None
        return cls(str(path), path)


def _checked_url(url: str, scheme: str) -> str:
    if scheme not in _SCHEMES:
        raise BadInput(f"A repo's URL starts with one of {', '.join(_SCHEMES)} or file.", code="bad_repo")
    if url.startswith("-") or not url.isprintable() or Origin.parse(url) is None:
        raise BadInput("The repo's URL must look like https://host/path or user@host:path.", code="bad_repo")
    parts = urlsplit(url) if "://" in url else None
    if parts and (parts.password or parts.query or (scheme != "ssh" and len(parts.username or "") > 30)):
        raise BadInput(
            "The repo's URL holds a password or a token, which would be stored and printed; "
            "leave it out, and use git's credential helper or the forge's token variable.",
            code="bad_repo",
        )
    return url.rstrip("/")
