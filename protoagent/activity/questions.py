"""Each question that waits for a person is one `needs_answer` event."""

from protoagent.activity.feed import Activity, News
from protoagent.approvals.questions import Approval
from protoagent.approvals.store import Approvals
from protoagent.basics.concurrency import listen


async def announce_questions(approvals: Approvals, activity: Activity) -> None:
    with listen(approvals.changed) as wakeup:
        while True:
            await activity.publish_all([_news(question) for question in await approvals.pending()])
            await wakeup.wait()


def _news(question: Approval) -> News:
    data = {"approval": question.id, "expires_at": question.expires_at.isoformat()}
    return News(kind="needs_answer", text=question.title, data=data, key=f"question:{question.id}")
