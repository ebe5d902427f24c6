"""Under `follow`, a question that a team's coder is waiting on is news at the PM too."""

from protoagent.sdk import Host, News, listen, read_approvals

from .client import BoardClient
from .directory import Boards

RETRY_S = 5


async def announce_team_questions(host: Host, boards: Boards, timeout_s: float) -> None:
    """A waiting coder shows on its board as a reason, so only such boards are asked, and only when they change."""
    asked_at: dict[BoardClient, int] = {}
    with listen(boards.changed) as wakeup:
        while True:
            revisions = {it: it.revision for it in (await boards.all()).values()}
            waiting = [it for it, revision in revisions.items() if asked_at.get(it) != revision and _may_be_asking(it)]
            found = await read_approvals(host.peers, [it.agent for it in waiting], timeout_s)
            await host.activity.publish_all(
                [
                    News(
                        kind="needs_answer",
                        text=f"{it.agent}: {it.title}",
                        board=it.agent,
                        data={"approval": it.id, "expires_at": it.expires_at.isoformat()},
                        key=f"team-question:{it.id}",
                    )
                    for it in found.approvals
                ]
            )
            asked_at = {it: revision for it, revision in revisions.items() if it.name not in found.errors}
            await wakeup.wait(RETRY_S if any(it.name in found.errors and not it.error for it in waiting) else None)


def _may_be_asking(board: BoardClient) -> bool:
    return any(feature.reason and feature.board_state == "in_progress" for feature in board.features.values())
