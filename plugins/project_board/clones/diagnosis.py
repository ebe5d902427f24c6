"""What `protoagent doctor` says of a team's repository and forge. It stores nothing and clones nothing."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path

from protoagent.sdk import BadInput, Examination, Finding, JsonFile, ProtoagentError, Slots

from ...forges.api import Forges, ForgeSettings, HostedForge, Source, default_branch_of
from ..board.beads.folder import BeadsFolder
from ..board.on_disk import data_folder
from ..settings import BoardSettings
from .choice import FILE, Choice, Place, decide
from .obstacles import check_checkout
from .repository import Repository


async def examine_repository(
    subject: Examination, source: Source, settings: BoardSettings, board: Path
) -> AsyncIterator[Finding]:
    forges = Forges(subject.config.section("forges", ForgeSettings, {}), subject.root / "forges")
    try:
        place = await Place.of(source)
        stored = await JsonFile(data_folder(subject.root, BeadsFolder.at(board)) / FILE, Choice).read()
        choice = await decide(stored, place, settings, forges)
        await check_checkout(place, choice, settings)
    except ProtoagentError as error:
        yield Finding("forge" if error.code in ("no_forge", "no_token") else "repo", "failed", error.detail)
        return
    yield Finding("repo", "ok", f"{source.location}, merging into {choice.base_branch}")
    with (
        tempfile.TemporaryDirectory(prefix="protoagent-") as scratch,
        closing(Repository(place, choice, forges, Path(scratch), board, Slots())) as repository,
    ):
        try:
            yield await Finding.of("forge", _try_forge(repository, settings, forges))
        finally:
            await forges.close()
        if choice.forge == "local" and repository.checkout and (lag := await repository.checkout.lag_warning()):
            yield Finding("base", "note", lag)


async def _try_forge(repository: Repository, settings: BoardSettings, forges: Forges) -> str:
    """A remote one is only asked questions, which change nothing."""
    forge, place, base = repository.forge, repository.place, repository.base_branch
    if forge.kind == "local":
        assert repository.checkout
        if not await repository.checkout.git.resolve(f"refs/heads/{base}"):
            raise BadInput(f"{repository.location} has no branch {base}; make it, or set project_board.base_branch.")
        if settings.forge == "auto" and (site := forges.site_of(place.url)):
            token = "" if site.token else f"set {site.variables} and "
            raise BadInput(
                f"The origin is on {site.name}, but no pull request is opened; "
                f"{token}set project_board.forge to {site.kind}, or set that to local."
            )
        return "It is local: a branch is the offer, and no token is needed."
    await repository.open()
    if isinstance(forge, HostedForge):
        return f"{forge.kind} takes the token for pull requests and checks. {await forge.check_access()}".strip()
    access = repository.clone.access
    if base not in (await default_branch_of(repository.clone.git, access))[1]:
        raise BadInput(f"{access.url} has no branch {base}; push it, or set project_board.base_branch.")
    return f"It is {forge.kind}: a branch pushed to {access.url} is the offer. Leave to push is not checked."
