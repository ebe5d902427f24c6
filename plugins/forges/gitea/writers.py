from protoagent.sdk import Model, PeerError

from ..github_style.wire import User
from ..hosted.issue_api import CannotTell
from ..hosted.rest import Rest


class Team(Model):
    id: int
    permission: str
    units_map: dict[str, str] | None = None

    @property
    def may_push(self) -> bool:
        return (self.units_map or {}).get("repo.code", self.permission) in ("write", "admin", "owner")


async def may_write(rest: Rest, repo_path: str, login: str) -> bool:
    """Only an admin may ask for another's permission, so it is worked out from who can be assigned an issue.

    Those are the writers and, in an organisation, the members of teams that may only read.
    """
    if login not in [it.login for it in await rest.pages(f"{repo_path}/assignees", User)]:
        return False
    teams = await teams_of(rest, repo_path) or []
    if all(it.may_push for it in teams):
        return True
    own = [it for it in teams if await _is_member(rest, login, it)]
    return not own or any(it.may_push for it in own)


async def teams_of(rest: Rest, repo_path: str) -> list[Team] | None:
    """None if a person owns the repository, and not an organisation."""
    try:
        return await rest.pages(f"{repo_path}/teams", Team)
    except PeerError as error:
        if error.peer_status == 405:
            return None
        raise


async def _is_member(rest: Rest, login: str, team: Team) -> bool:
    try:
        return login in [it.login for it in await rest.pages(f"/teams/{team.id}/members", User)]
    except PeerError as error:
        if error.peer_status not in (403, 404):
            raise
        raise CannotTell(
            f"Gitea does not show whether {login} has write access; the token in {rest.site.variables} "
            "needs the scope read:organization, and an account that is in the organisation"
        ) from None
