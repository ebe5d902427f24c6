"""What would keep a team's clone from checking out a repository that works for its user."""

import tempfile
from dataclasses import replace
from pathlib import Path

from protoagent.sdk import BadInput, Git, one_line, shorten

from ...forges.api import OnDisk
from ..settings import BoardSettings
from .choice import Choice, Place
from .copies import find_files
from .git_settings import GitSettings, has_git_lfs


async def check_checkout(place: Place, choice: Choice, settings: BoardSettings) -> None:
    """What can be told before there is a clone. Raises `BadInput` with the cause."""
    if settings.merge_method == "rebase" and choice.forge in ("local", "git"):
        raise BadInput(f"merge_method rebase needs pull requests, which {choice.forge} lacks; use squash or merge.")
    if place.checkout is None:
        if settings.copy_files:
            raise BadInput(f"copy_files needs a checkout to copy from, and {place.source.location} is not one.")
        if place.source.path:
            await check_lfs(Git(place.source.path), f"refs/heads/{choice.base_branch}", place.source.location)
        return
    await check_lfs(place.checkout.git, f"refs/heads/{choice.base_branch}", place.source.location)
    await check_filters(place.checkout, await GitSettings.read(place.checkout.git))
    await find_files(place.checkout.git, settings.copy_files)


async def check_lfs(git: Git, commit: str, where: str) -> None:
    """Without git-lfs a job would get pointers in place of files, and new large files would be committed whole."""
    if has_git_lfs():
        return
    found = await git.attempt("grep", "--quiet", "-E", "^[^#].*filter=lfs", commit, "--", ":(glob)**/.gitattributes")
    if found.status == 0:
        raise BadInput(f"{where} uses Git LFS, and git-lfs is not on PATH; install it.", code="bad_repo")


async def check_filters(checkout: OnDisk, settings: GitSettings) -> None:
    """Try each filter that the repository uses on one file, away from the user's `.git` and files, as a clone would."""
    for name in sorted(settings.filters):
        listing = await checkout.git.attempt("ls-files", "-z", "--", f":(attr:filter={name})")
        path = listing.stdout.partition("\0")[0]
        if path and (said := await _try_filter(checkout, settings, name, path)):
            raise BadInput(
                f"{checkout.git.folder} needs the filter {name} for {path}, which does not work outside that checkout "
                f"({said}); a team works in a clone of its own, so give it a checkout or URL without that filter.",
                code="bad_repo",
            )


async def _try_filter(checkout: OnDisk, settings: GitSettings, name: str, path: str) -> str:
    """What the filter said, if it failed."""
    with tempfile.TemporaryDirectory(prefix="protoagent-") as scratch:
        folder = Path(scratch)
        await Git(folder).run("init", "--quiet", "--template=")
        (folder / ".gitattributes").write_text(f"* filter={name}\n")
        config = settings.for_clone(folder)
        if any(key in (f"filter.{name}.clean", f"filter.{name}.process") for key, _ in config):
            config.append((f"filter.{name}.required", "true"))  # Otherwise git goes on when it fails.
        file = checkout.git.folder / path
        sample = str(file if file.is_file() else folder / ".gitattributes")
        result = await replace(Git(folder), config=config).attempt("hash-object", f"--path={Path(path).name}", sample)
    return shorten(one_line(result.stderr.partition("\n")[0]), 200).rstrip(".") or "it failed" if result.status else ""
