"""What can still be shown of a feature whose team has been archived."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from protoagent.sdk import Git, ProtoagentError, redact

from ...forges.api import Source
from ...project_board.api import Diff
from ..boards.client import BoardClient
from ..teams.on_demand.archives import Archives
from ..work.records import Node

MOST_CHARS = 1_000_000


def is_archived(archives: Archives, known: Mapping[str, BoardClient], node: Node) -> bool:
    """A later team may have taken the name, and a team stays in the fleet for a moment after its archive is made."""
    board = known.get(node.board)
    is_live = board and board.agent.id not in archives.by_id and node.feature in board.features
    return node in archives.features and not is_live


async def diff_of_merge(repo: str, commit: str) -> Diff:
    """The team's clone is gone, so only a repository on this machine can give it."""
    with suppress(ProtoagentError):
        folder = Source.of(repo, Path("/")).path
        if commit and folder and folder.is_dir():
            git = Git(folder, {"GIT_NO_LAZY_FETCH": "1"})
            start, head = await git.resolve(f"{commit}^"), await git.resolve(f"{commit}^{{commit}}")
            if start and head:
                text = redact(await git.run("diff-tree", "--patch", "--find-renames", start, head))
                shown = text[:MOST_CHARS].encode(errors="replace").decode()
                return Diff(commit=head, base_commit=start, text=shown, truncated=len(text) > MOST_CHARS)
    return Diff()
