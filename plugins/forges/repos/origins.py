"""Reading a remote's URL, in any form that git takes."""

import re
from dataclasses import dataclass

from yarl import URL

from ..sites import Site

_SCP_FORM = re.compile(r"(?:[^@/]+@)?(?P<host>[^@/:]+):(?!//)/?(?P<path>.+)")
_NAME = re.compile(r"(?!\.+$)[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Origin:
    host: str
    port: int | None
    """None for SSH, whose port says nothing about the web server's."""
    path: str
    """The whole path, without `.git` or a slash at either end."""

    @classmethod
    def parse(cls, text: str) -> "Origin | None":
        """None for a folder, and for anything else that has no host or no path."""
        text = text.strip()
        if short := _SCP_FORM.fullmatch(text):
            text = f"ssh://{short['host']}/{short['path']}"
        try:
            url = URL(text)
            host, port = url.host, url.port if url.scheme in ("http", "https") else None
        except ValueError:
            return None
        path = url.path.strip("/").removesuffix(".git")
        if not host or not path:
            return None
        return cls(re.sub(r"^(ssh|altssh|www)\.(?=git(hub|lab)\.com$)", "", host.lower()), port, path)

    def is_on(self, site: Site) -> bool:
        web = URL(site.web_url)
        usual = self.port in (80, 443) and web.is_default_port()
        under = self.port is None or f"/{self.path}".startswith(f"{web.path.rstrip('/')}/")
        return self.host == web.host and (self.port in (None, web.port) or usual) and under

    def may_be_an_alias_of(self, site: Site) -> bool:
        """An SSH host may be any alias. But one that looks like another server's name must not get an assumed site."""
        is_alias = "." not in self.host or self.host.startswith(
            (f"{URL(site.web_url).host}-", f"{URL(site.web_url).host}_")
        )
        return self.port is None and (is_alias or not site.assumed)

    def name_on(self, site: Site) -> str | None:
        """`owner/name`, or None if the path is anything else. Only an HTTP URL has the site's own path before it."""
        prefix = "" if self.port is None else URL(site.web_url).path.strip("/")
        names = self.path.removeprefix(prefix).strip("/").split("/")
        fits = len(names) == 2 or (site.has_subgroups and len(names) > 2)
        return "/".join(names) if fits and all(map(_NAME.fullmatch, names)) else None
