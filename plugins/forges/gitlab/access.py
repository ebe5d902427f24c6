"""Whether a token can do what offers need."""

from urllib.parse import quote

from protoagent.sdk import BadInput, PeerError

from .project import DEVELOPER, MAINTAINER, Project
from .wire import User, Wire


class _Token(Wire):
    scopes: list[str]


class _Me(User):
    is_admin: bool = False


class _Branch(Wire):
    protected: bool = False
    developers_can_merge: bool = False


async def check_access(project: Project, base: str) -> str:
    """Raises if it cannot open a merge request. Gives a remark if it probably cannot merge one."""
    rest, source = project.rest, project.rest.site.variables
    if not await _has_api_scope(project):
        raise BadInput(f"The token in {source} can only read; make one with the scope api.", code="bad_token")
    me = await rest.get("/user", _Me)
    role = MAINTAINER if me.is_admin else await project.role_of(me)
    if role < DEVELOPER:
        problem = f"The token in {source} is that of {me.username}, who may not push to {project.name}"
        raise BadInput(f"{problem}; give them the Developer role or a higher one.", code="bad_token")
    branch = await rest.get(f"{await project.path()}/repository/branches/{quote(base, safe='')}", _Branch)
    if role < MAINTAINER and branch.protected and not branch.developers_can_merge:
        return f"{me.username} is a Developer, and unless a rule names them, someone else must merge into {base}."
    return ""


async def _has_api_scope(project: Project) -> bool:
    try:
        return "api" in (await project.rest.get("/personal_access_tokens/self", _Token)).scopes
    except PeerError as error:
        if error.peer_status in (400, 401, 403, 404):  # An OAuth token cannot ask about itself here.
            return True
        raise
