"""A team's forge and base. They are decided at its first start and stored, and change only when its config says so."""

from dataclasses import dataclass
from pathlib import Path

from protoagent.sdk import BadInput, Document, Git, JsonFile, PeerError, listed

from ...forges.api import USUAL_PREFIX, Forges, OnDisk, Source, default_branch_of, local_branches, origin_of, usual_base
from ..settings import BoardSettings

FILE = "repository.json"


class Choice(Document):
    repo: str = ""
    """The identity of the repository that it was made for."""
    forge: str = ""
    base_branch: str = ""
    object_format: str = "sha1"
    branch_prefixes: list[str] = [USUAL_PREFIX]
    """Every prefix that the team has had, the present one first. It still follows branches under the others."""


async def stored_choice(root: Path) -> Choice | None:
    """What the instance at `root` decided last; None if it has never started on a repository."""
    files = sorted(root.glob(f"boards/*/{FILE}"), key=lambda it: it.stat().st_mtime_ns)
    return await JsonFile(files[-1], Choice).read() if files else None


@dataclass(frozen=True)
class Place:
    """Where a team's repository is."""

    source: Source
    checkout: OnDisk | None
    """None for a URL or a bare repository."""
    url: str
    """What a forge other than `local` works on: the source itself, or a checkout's origin."""

    @classmethod
    async def of(cls, source: Source) -> "Place":
        on_disk = await OnDisk.at(source.path) if source.path else None
        if on_disk is None or on_disk.bare:
            return cls(source, None, source.location)
        return cls(source, on_disk, await origin_of(on_disk.git))


async def decide(stored: Choice, place: Place, settings: BoardSettings, forges: Forges) -> Choice:
    """`stored`, unless the repository is another one, or the config names another forge or base."""
    if stored.repo != place.source.identity:
        stored = Choice()
    asked = stored.forge if settings.forge == "auto" and stored.forge else settings.forge
    base = settings.base_branch or stored.base_branch
    if (asked, base) == (stored.forge, stored.base_branch):
        return stored
    where = place.source.location
    if asked == "local" and place.checkout is None:
        raise BadInput(f"{where} is not a checkout, so it cannot use the forge local; use git.", code="no_forge")
    if asked != stored.forge:
        asked = forges.choose(place.url, asked, where, fallback="local" if place.checkout else "git")
    base, tip = await _find_base(place, asked, base, forges)
    object_format = "sha256" if len(tip) == 64 else "sha1"
    return Choice(repo=place.source.identity, forge=asked, base_branch=base, object_format=object_format)


async def _find_base(place: Place, forge: str, named: str, forges: Forges) -> tuple[str, str]:
    """The base and one of the repository's commits. A checkout answers for its site, which need not be up."""
    where = place.source.location
    usual, tips = await local_branches(place.checkout.git) if place.checkout else ("", {})
    if forges.is_hosted(forge) and tips:
        return named or usual, next(iter(tips.values()))
    if forge != "local":
        access = forges.access(forge, place.url)
        try:
            default, tips = await default_branch_of(place.checkout.git if place.checkout else Git(Path("/")), access)
        except PeerError as error:
            raise BadInput(error.detail, code="bad_repo") from None
        where, usual = access.url, usual_base(default, usual, tips)
    if not tips:
        raise BadInput(f"{where} has no commit yet; make one first.", code="bad_repo")
    if (base := named or usual) not in tips:
        lack = f"has no branch {named}" if named else "has no default branch"
        raise BadInput(f"{where} {lack}; set the base to one of: {listed(tips, limit=10)}.", code="bad_repo")
    return base, tips[base]
