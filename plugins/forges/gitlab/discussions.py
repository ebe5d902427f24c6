"""What people have said on a merge request that stands in the way of its merge."""

from collections.abc import Sequence

from protoagent.sdk import digest

from ..offers import RESOLVE, Review
from .project import Project
from .wire import User, Wire

# The notes that GitLab itself writes, in English whatever the user's language.
_APPROVED = "approved this merge request"
_ASKED_FOR_CHANGES = "requested changes"
_OUR_MARK = "<!-- protoagent:"


class _Position(Wire):
    new_path: str = ""
    new_line: int | None = None
    old_line: int | None = None


class Note(Wire):
    id: int
    body: str = ""
    author: User
    system: bool = False
    resolvable: bool = False
    resolved: bool = False
    position: _Position | None = None

    @property
    def place(self) -> str:
        """Words to follow "comments", if it is on a file."""
        if not (self.position and self.position.new_path):
            return ""
        line = self.position.new_line or self.position.old_line
        return f" on {self.position.new_path}{f':{line}' if line else ''}"


class _Discussion(Wire):
    notes: list[Note]


class _Reviewer(Wire):
    user: User
    state: str


async def objections(project: Project, number: int) -> list[Review]:
    """Each request for changes, and each discussion that is still open with what those who have standing said in it."""
    path = f"{await project.path()}/merge_requests/{number}"
    reviewers = await project.rest.pages(f"{path}/reviewers", _Reviewer)
    discussions = await project.rest.pages(f"{path}/discussions", _Discussion)
    events = [note for it in discussions for note in it.notes if note.system]
    # Only a member can name a reviewer, so a request for changes has standing whatever its author's role.
    asking = [it.user for it in reviewers if it.state == "requested_changes"]
    standing = dict.fromkeys((it.id for it in asking), True)
    found = [
        Review(id=f"{it.username}:{_latest(events, it, _ASKED_FOR_CHANGES)}", text=f"{it.username} asks for changes.")
        for it in asking
    ]
    comments: list[Review] = []
    for discussion in discussions:
        notes = [it for it in discussion.notes if not (it.system or it.resolved or it.body.startswith(_OUR_MARK))]
        for author in (note.author for note in notes):
            if author.id not in standing:
                standing[author.id] = await project.may_write(author)
        if not (notes := [note for note in notes if standing[note.author.id]]):
            continue
        first = notes[0]
        if first.resolvable:
            found.append(_as_review(notes))
        elif first.body.lower().split()[:1] == [RESOLVE]:
            comments.clear()
        # A lone comment has no mark for being resolved. A bot's is a report, such as of coverage.
        elif first.id > _latest(events, first.author, _APPROVED) and not await project.is_bot(first.author):
            comments.append(_as_review(notes))
    return found + comments


def _as_review(notes: Sequence[Note]) -> Review:
    text = "\n".join(f"{it.author.username} comments{it.place}:\n{it.body.strip()}" for it in notes)
    return Review(id=f"{notes[0].id}-{digest(text)[:8]}", text=text, kind="comment")


def _latest(events: Sequence[Note], user: User, what: str) -> int:
    return max((it.id for it in events if it.author.id == user.id and it.body == what), default=0)
