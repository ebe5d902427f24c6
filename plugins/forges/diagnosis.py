"""Whether a repository's forge can be used, for `protoagent doctor`."""

from protoagent.sdk import BadInput, Examination, Git

from .choice import ForgeKind, Forges
from .origins import Origin
from .settings import ForgeSettings, configured_sites

NO_SUCH_BRANCH = "protoagent/doctor"


async def check_forge(subject: Examination, git: Git, kind: ForgeKind, base_branch: str) -> str:
    """Say which forge a team would use, or raise. A hosted one is asked one question, which changes nothing."""
    settings = subject.config.section("forges", ForgeSettings, {})
    forges = Forges(settings, subject.root / "forges")
    try:
        forge = await forges.open(git, kind, base_branch)
        if forge.kind != "local":
            await forge.inspect(NO_SUCH_BRANCH)
            return f"{forge.kind} takes the token for reading pull requests."
    finally:
        await forges.close()
    origin = Origin.parse((await git.attempt("remote", "get-url", "origin")).stdout)
    for site in configured_sites(settings).values():
        if kind == "auto" and origin and origin.is_on(site):
            raise BadInput(
                f"The origin is on {site.name}, but with no token no pull request is opened; "
                f"set {site.variables}, or set project_board.forge to local."
            )
    return "It is local: a branch is the offer, and no token is needed."
