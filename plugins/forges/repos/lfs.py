"""Large files, which git-lfs keeps outside the commits that name them."""

from pathlib import Path

from protoagent.sdk import Git, PeerError


def store_of(git_folder: Path) -> Path:
    return git_folder / "lfs" / "objects"


def has_files(git: Git) -> bool:
    return any(store_of(git.folder).glob("*/*/*"))


async def upload(git: Git, url: str, commit: str, published: str | None) -> None:
    """Send the large files of the commits since `published`. It comes before the ref, so that no clone lacks one."""
    sender = git.with_settings(config=[("remote.upload.url", url), ("lfs.locksverify", "false")])
    if published and not url.startswith("file:"):  # The repository may keep its large files on another server.
        elsewhere = (await git.attempt("config", "--blob", f"{published}:.lfsconfig", "lfs.url")).stdout.strip()
        sender = sender.with_settings(config=[("lfs.url", elsewhere)] if elsewhere else [])
    commits = (await git.run("rev-list", commit, *([f"^{published}"] if published else []))).split()
    files: set[str] = set()
    for each in commits:
        parent = await git.resolve(f"{each}^")
        listing = await git.run("lfs", "ls-files", "--long", *filter(None, (parent, each)))
        files.update(line.split()[0] for line in listing.splitlines())
    present = sorted(it for it in files if (store_of(git.folder) / it[:2] / it[2:4] / it).exists())
    for first in range(0, len(present), 500):
        result = await sender.attempt("lfs", "push", "--object-id", "upload", *present[first : first + 500])
        if result.status:
            raise PeerError(result.failure(f"git-lfs could not upload to {url}").detail)
