from urllib.parse import quote

from protoagent.sdk import Model

from ..hosted.rest import Rest


class Permission(Model):
    permission: str


async def may_write(rest: Rest, repo_path: str, login: str) -> bool:
    """`permission` counts the role maintain as write, and triage as read."""
    found = await rest.find(f"{repo_path}/collaborators/{quote(login, safe='')}/permission", Permission)
    return found is not None and found.permission in ("admin", "write")
