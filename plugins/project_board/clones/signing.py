"""Signing a coder's commits. The key stays with the daemon, so they are made again, alike but for the signature."""

from collections.abc import Collection

from ...forges.api import History

_FIELDS = ("%H", "%T", "%P", "%an", "%ae", "%ad", "%B")


async def sign_commits(history: History, head: str, published: Collection[str]) -> str:
    """The signed twin of `head`. Commits that one of `published` has stay as they are."""
    options = ("--reverse", "--topo-order", "--no-show-signature", "--date=raw", "-z")
    others = (f"^{it}" for it in published)
    fields = (await history.git.run("log", *options, f"--format={'%x00'.join(_FIELDS)}", head, *others)).split("\0")
    twins: dict[str, str] = {}
    for first in range(0, len(fields) - 1, len(_FIELDS)):
        commit, tree, parents, name, email, date, message = fields[first : first + len(_FIELDS)]
        author = {"GIT_AUTHOR_NAME": name or "protoagent", "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}
        signed_parents = [twins.get(it, it) for it in parents.split()]
        twins[commit] = await history.commit(tree, signed_parents, message, sign=True, env=author)
    return twins.get(head, head)
