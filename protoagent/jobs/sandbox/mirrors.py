"""The user's settings for package mirrors, proxies and certificates, without their credentials."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from protoagent.jobs.sandbox.variables import without_credentials

# Each file's place in a home, and the variables that move it. A folder's variable is followed by the rest of the path.
_FILES = {
    ".config/pip/pip.conf": ("PIP_CONFIG_FILE", "XDG_CONFIG_HOME/pip/pip.conf"),
    ".pip/pip.conf": (),
    ".config/uv/uv.toml": ("UV_CONFIG_FILE", "XDG_CONFIG_HOME/uv/uv.toml"),
    ".npmrc": ("NPM_CONFIG_USERCONFIG", "npm_config_userconfig"),
    ".yarnrc": (),
    ".yarnrc.yml": (),
    ".cargo/config.toml": ("CARGO_HOME/config.toml",),
    ".cargo/config": ("CARGO_HOME/config",),
    ".config/go/env": ("XDG_CONFIG_HOME/go/env",),
    ".m2/settings.xml": (),
    ".condarc": (),
    ".gemrc": (),
}
_SYSTEM_FILES = {"/etc/pip.conf": ".pip/pip.conf", "/etc/xdg/pip/pip.conf": ".pip/pip.conf", "/etc/npmrc": ".npmrc"}

_URL = re.compile(r"\w+://[^\s\"'<>]*")
_CREDENTIAL = re.compile(
    r"(token|passw|passphrase|secret|username|_auth|authident|credential|key(file)?\b|certfile|client.cert)"
    r"[\w-]*[\"']?\s*[=:\s>]",
    re.IGNORECASE,
)
_PLACE_TO_WRITE = re.compile(r"\s*(cache(.?dir|Folder)?|prefix|store-dir|target-dir|GO(PATH|\w*CACHE))\s*[=:]")
_COMMENT = re.compile(r"<!--.*?-->|^\s*[#;].*?$", re.DOTALL | re.MULTILINE)
_XML_LOGINS = re.compile(r"<(servers|username|password|localRepository)>.*?</\1>", re.DOTALL)


@dataclass(frozen=True)
class MirrorFile:
    source: Path
    place: str
    """Where the copy goes, from the job's home."""
    text: str = field(repr=False)
    had_credentials: bool


def mirror_files(env: Mapping[str, str], home: Path) -> Iterator[MirrorFile]:
    """A job reads the system's files itself, so one of those is copied only if it has to be hidden."""
    for source, place in _SYSTEM_FILES.items():
        if (file := _read(Path(source), place)) and file.had_credentials:
            yield file
    for place, variables in _FILES.items():
        moved = (Path(env[name], rest) for name, _, rest in (it.partition("/") for it in variables) if env.get(name))
        if file := _read(next(moved, home / place), place):
            yield file


def _read(source: Path, place: str) -> MirrorFile | None:
    with suppress(OSError):
        whole = source.read_text(encoding="utf-8-sig", errors="replace")
        text = _without_logins(_COMMENT.sub("", whole))
        lines = [f"{line}\n" for line in text.splitlines() if line.strip() and not _PLACE_TO_WRITE.match(line)]
        return MirrorFile(source, place, "".join(lines), _without_logins(whole).split() != whole.split())
    return None


def _without_logins(text: str) -> str:
    lines = _XML_LOGINS.sub("", text).splitlines()
    return "\n".join(without_credentials(it) for it in lines if not _CREDENTIAL.search(_URL.sub("", it)))
