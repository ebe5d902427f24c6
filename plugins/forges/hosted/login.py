"""git's way into a repository on a site, whose token may be renewed and which may move."""

from collections.abc import Callable

from ..sites import Site
from .rest import Rest

_REFS = "/info/refs?service=git-upload-pack"


class SiteLogin:
    def __init__(self, site: Site, url: str, rest: Callable[[], Rest]) -> None:
        self.user = site.git_user
        self.url = url
        self._token = site.token
        self._rest = rest

    async def password(self) -> str:
        return await self._token.value()

    async def renew(self, refused: str) -> bool:
        return await self._token.renew(refused)

    async def follow(self) -> bool:
        """git would take the token wherever a redirect leads, so it follows none. This stays on the site."""
        moved = await self._rest().redirect_of(self.url + _REFS)
        if moved.endswith(_REFS):
            self.url = moved.removesuffix(_REFS)
        return moved.endswith(_REFS)
