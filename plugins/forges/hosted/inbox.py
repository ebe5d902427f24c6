"""A repository's issues as requests for work: who asked, for what, and the one comment that says who took it.

That comment is also the lock. Boards that know nothing of each other may watch one repository, and the oldest
comment decides which of them has the issue.
"""

import re
from contextlib import suppress

from protoagent.sdk import BadInput, Conflict, one_line, shorten

from ..inert import inert_text
from ..issues import Issue
from ..repos.origins import Origin
from ..sites import Site
from .issue_api import CannotTell, Comment, IssueApi, IssueEvent

_ISSUE_PATH = re.compile(r"(?P<repo>.+?)(?:\.git)?(?:/-)?/(?:issues|work_items)/0*(?P<number>[1-9]\d{0,11})", re.I)
_CLAIM = "<!-- protoagent:taken:"


class NotAsked(Conflict):
    """Its label is no request that can be followed. The text is a clause, to follow a colon."""

    code = "not_asked"

    def __init__(self, detail: str, labelling: IssueEvent | None = None) -> None:
        super().__init__(detail)
        self.labelling = labelling
        """Given where someone with write access did ask, and so is owed an answer."""


class TakenElsewhere(Conflict):
    code = "taken_elsewhere"


class IssueInbox:
    """A forge that cannot be reached raises `PeerError`. Every call is safe to repeat."""

    def __init__(self, api: IssueApi, site: Site, repo: str) -> None:
        self._api = api
        self._site = site
        self._repo = repo

    async def at(self, url: str) -> Issue:
        """The URL is only compared, and never fetched: the issue is read by its number, from this repository."""
        place, number = _parse(url)
        ours = f"{self._site.web_url}/{self._repo}"
        elsewhere = BadInput(f"That issue is not one of {ours}, which this board builds.", code="other_repo")
        if not place.is_on(self._site):
            raise elsewhere
        issue = await self._api.issue(number)
        # The site's own address for it differs from ours once the repository has been renamed.
        names = [self._repo, *([_parse(issue.url)[0].name_on(self._site) or self._repo] if issue else [])]
        if (place.name_on(self._site) or "").casefold() not in map(str.casefold, names):
            raise elsewhere
        if issue is None:
            raise BadInput(f"{ours} has no issue {number}; a pull request is not one.", code="unknown_issue")
        return issue

    async def issue(self, number: int) -> Issue | None:
        return await self._api.issue(number)

    async def labelled(self, label: str) -> list[Issue]:
        """The open ones, oldest first."""
        return sorted(await self._api.labelled(label), key=lambda it: it.number)

    async def as_labelled(self, number: int, label: str) -> Issue:
        """The issue as it stood when it last got the label. Raises `NotAsked`."""
        events = await self._api.events(number)
        labellings = [it for it in events if it.kind == "labelled" and it.label.casefold() == label.casefold()]
        if not labellings or not (labelling := labellings[-1]).by:
            raise NotAsked("the forge does not say who labelled it")
        try:
            if not await self._api.may_write(labelling.by):
                raise NotAsked(f"{labelling.by} labelled it, and has no write access")
        except CannotTell as lack:
            raise NotAsked(lack.detail) from None
        issue = await self._api.issue(number)  # After the events, so that it is no older than the label.
        if issue is None or issue.state != "open" or not issue.has_label(label):
            raise NotAsked("it is no longer open and labelled")
        try:
            return await self._api.as_it_stood(issue, labelling)
        except CannotTell as lack:
            raise NotAsked(lack.detail, labelling) from None

    async def explain(self, number: int, labelling: IssueEvent, text: str) -> None:
        """Answer the person who labelled it, once for each time that they do."""
        marker = f"<!-- protoagent:refused:{labelling.id} -->"
        comments = await self._api.comments(number)
        await self._check_free(comments, None)
        if not any(it.body.startswith(marker) for it in comments):
            await self._api.add_comment(number, f"{marker}\n{inert_text(text)}")

    async def is_claimed(self, number: int, claim: str) -> bool:
        """Whether the comment for `claim` is there. Raises `TakenElsewhere` if another board was first."""
        comments = await self._api.comments(number)
        if (ours := _comment_for(claim, comments)) is None:
            await self._check_free(comments, None)
        return ours is not None

    async def claim(self, number: int, claim: str, text: str) -> None:
        """Have the issue, or raise `TakenElsewhere` and leave no trace. Nobody may be able to guess `claim`."""
        ours = _comment_for(claim, await self._api.comments(number))
        ours = ours or await self._api.add_comment(number, _claim_body(claim, text))
        try:
            await self._check_free(await self._api.comments(number), ours)
        except TakenElsewhere:
            await self._api.delete_comment(number, ours.id)
            raise

    async def show(self, number: int, claim: str, text: str) -> None:
        """Have the comment for `claim` say `text`."""
        ours, body = _comment_for(claim, await self._api.comments(number)), _claim_body(claim, text)
        if ours is None:
            await self._api.add_comment(number, body)
        elif ours.body.split() != body.split():
            await self._api.edit_comment(number, ours.id, body)

    async def times_closed(self, number: int) -> int:
        return sum(it.kind == "closed" for it in await self._api.events(number))

    async def close(self, number: int) -> None:
        await self._api.close_issue(number)

    async def _check_free(self, comments: list[Comment], ours: Comment | None) -> None:
        """Anyone can write a comment that looks like a claim, so it counts only from our own account or a writer's."""
        for other in comments:
            is_earlier = other.body.startswith(_CLAIM) and (ours is None or other.id < ours.id)
            if is_earlier and ((ours and other.by == ours.by) or await self._is_writer(other.by)):
                said = shorten(one_line(other.body.partition("-->")[2]), 200)
                raise TakenElsewhere(
                    f'Another board has taken that issue, and its comment there says: "{said}" '
                    "Delete the comment to have it taken again."
                )

    async def _is_writer(self, login: str) -> bool:
        with suppress(CannotTell):
            return bool(login) and await self._api.may_write(login)
        return False


def _parse(url: str) -> tuple[Origin, int]:
    """An issue's repository and number, from its address as a browser or a person gives it."""
    typed = url.strip().strip("<>")
    origin = Origin.parse(typed if "://" in typed else f"https://{typed}")
    if origin is None or origin.port is None or not (found := _ISSUE_PATH.fullmatch(origin.path)):
        raise BadInput("That is not an issue's URL, such as https://github.com/OWNER/REPO/issues/12.", code="bad_issue")
    return Origin(origin.host, origin.port, found["repo"]), int(found["number"])


def _claim_body(claim: str, text: str) -> str:
    return f"{_CLAIM}{claim} -->\n{inert_text(text)}"


def _comment_for(claim: str, comments: list[Comment]) -> Comment | None:
    """The first, since a later one is someone's copy."""
    return min((it for it in comments if it.body.startswith(f"{_CLAIM}{claim} ")), key=lambda it: it.id, default=None)
