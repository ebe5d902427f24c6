"""Which of a pull request's reviews and comments still stand against its merge. Pure."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from protoagent.sdk import digest

from ..offers import RESOLVE, Review
from .wire import PullReview, Remark, ReviewComment

_ASKS_FOR_CHANGES = ("CHANGES_REQUESTED", "REQUEST_CHANGES")
_DECIDES = (*_ASKS_FOR_CHANGES, "APPROVED", "DISMISSED")
_OUR_MARK = "<!-- protoagent:"


@dataclass(frozen=True)
class Discussion:
    reviews: Sequence[PullReview]
    """The submitted ones, oldest first."""
    threads: Sequence[Sequence[ReviewComment]]
    comments: Sequence[Remark]
    """Those outside any review, oldest first."""

    @property
    def people(self) -> set[str]:
        said = [*self.reviews, *self.comments, *(it for thread in self.threads for it in thread)]
        return {it.user.login for it in said if it.user and not it.user.is_bot}


class Objections:
    def __init__(self, discussion: Discussion, writers: Collection[str]) -> None:
        """Anyone can comment on a public repository, so only `writers` count, and apps where they ask for changes."""
        self._discussion = discussion
        self._writers = writers
        self._decisions = {it.login: it for it in discussion.reviews if it.state in _DECIDES}
        self._requests = [it for it in self._decisions.values() if _asks_for_changes(it) and self._has_standing(it)]

    def requests(self) -> Iterator[Review]:
        """Each reviewer's last decision counts."""
        for review in self._requests:
            inline = (it for thread in self._discussion.threads for it in thread if it.review_id == review.id)
            lines = [f"{review.login} asks for changes:", review.body.strip()]
            lines += [f"{it.place}: {it.body.strip()}" for it in inline if it.login == review.login]
            yield Review(id=str(review.id), text="\n".join(filter(None, lines)))

    def threads(self) -> Iterator[tuple[ReviewComment, Review]]:
        """Each that stands unless it is marked resolved, with its first comment."""
        told = {(it.id, it.login) for it in self._requests}
        for thread in self._discussion.threads:
            said = [it for it in thread if it.login in self._writers]
            if any(self._stands(it, it.review_id) and (it.review_id, it.login) not in told for it in said):
                lines = [f"{it.login}: {it.body.strip()}" for it in said]
                yield thread[0], _comment(thread[0].id, "\n".join([f"A thread on {thread[0].place}:", *lines]))

    def comments(self) -> Iterator[Review]:
        """These have no mark for being resolved, so a writer's later `RESOLVE` stands for one."""
        remarks = [(it, it.id) for it in self._discussion.reviews if it.state not in _DECIDES]
        said = sorted([*remarks, *((it, None) for it in self._discussion.comments)], key=lambda it: it[0].at)
        standing: list[Review] = []
        for each, review_id in said:
            text = each.body.strip()
            if each.login in self._writers and text.lower().split()[:1] == [RESOLVE]:
                standing.clear()
            elif text and not text.startswith(_OUR_MARK) and self._stands(each, review_id):
                standing.append(_comment(each.id, f"{each.login} comments:\n{text}"))
        return iter(standing)

    def _has_standing(self, review: PullReview) -> bool:
        return review.login in self._writers or review.official or bool(review.user and review.user.is_bot)

    def _stands(self, comment: Remark, review_id: int | None) -> bool:
        """An approval, or a dismissal, settles what that person said up to then."""
        last = self._decisions.get(comment.login)
        settled = last and not _asks_for_changes(last) and _came_by(last, comment.at, review_id)
        return comment.login in self._writers and not settled


def _asks_for_changes(review: PullReview) -> bool:
    return review.state in _ASKS_FOR_CHANGES and not review.dismissed


def _came_by(decision: PullReview, at: datetime, review_id: int | None) -> bool:
    """Times are in whole seconds, so within one second only the order of reviews can tell."""
    return at < decision.at or (at == decision.at and review_id is not None and review_id <= decision.id)


def _comment(number: int, text: str) -> Review:
    return Review(id=f"{number}-{digest(text)[:8]}", text=text, kind="comment")
