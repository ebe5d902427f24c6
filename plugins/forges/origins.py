"""Reading a remote's URL, in any form that git takes."""

import re
from dataclasses import dataclass

from yarl import URL

from .settings import Site

_SCP_FORM = re.compile(r"(?:[^@/]+@)?(?P<host>[^@/:]+):(?!//)/?(?P<path>.+)")
_NAME = re.compile(r"(?!\.+$)[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Origin:
    host: str
    port: int | None
    """None for SSH, whose port says nothing about the web server's."""
    repo: str
    """`owner/name`"""

    @classmethod
    def parse(cls, text: str) -> "Origin | None":
        """None for a folder, and for anything else that cannot be a repository on a forge."""
        text = text.strip()
        if short := _SCP_FORM.fullmatch(text):
            text = f"ssh://{short['host']}/{short['path']}"
        try:
            url = URL(text)
            host, port = url.host, url.port if url.scheme in ("http", "https") else None
        except ValueError:
            return None
        names = url.path.rstrip("/").removesuffix(".git").split("/")[-2:]
        if not host or len(names) < 2 or not all(map(_NAME.fullmatch, names)):
            return None
        return cls(re.sub(r"^(ssh|www)\.(?=github\.com$)", "", host.lower()), port, "/".join(names))

    def is_on(self, site: Site) -> bool:
        web = URL(site.web_url)
        usual = self.port in (80, 443) and web.is_default_port()
        return self.host == web.host and (self.port in (None, web.port) or usual)
