"""The approvals page: a card for each open question."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from protoagent.approvals.relay import AgentApproval, read_approvals
from protoagent.console.forms import Form, Row, form_of
from protoagent.fleet.fleet import Agent
from protoagent.host.host import Host
from protoagent.host.pages import Context, Page, Pages, Query

Asking = Callable[[], Awaitable[Mapping[Agent, int]]]


@dataclass(frozen=True)
class Card:
    """What a filter leaves out is only hidden, so that what was ticked or typed there is kept."""

    asked: AgentApproval
    form: Form
    is_found: bool
    rows_found: list[bool]

    @property
    def is_filtered(self) -> bool:
        return not all(self.rows_found)

    @property
    def asker_page(self) -> str:
        """Another agent's page is not in this console."""
        page = self.asked.asker.page if self.asked.asker and not self.asked.agent else ""
        return page if page.startswith("/console/") else ""


class ApprovalsView:
    def __init__(self, host: Host, asking: Asking) -> None:
        self._host = host
        self._asking = asking

    def pages(self) -> Pages:
        page = Page("approvals", "console/approvals.html", self.page, "Approvals", 40)
        return Pages([page], [self._host.approvals.changed])

    async def page(self, query: Query) -> Context:
        ours = [AgentApproval(**dict(it)) for it in await self._host.approvals.pending()]
        theirs = await read_approvals(self._host.peers, list(await self._asking()))
        words = query.get("q", "").casefold().split()
        return {"cards": [_card(it, words) for it in ours + theirs.approvals], "errors": theirs.errors}


def _card(asked: AgentApproval, words: list[str]) -> Card:
    form = form_of(asked.input_schema, asked.items)
    heading = f"{asked.title} {asked.agent} {asked.asker.name if asked.asker else ''}".casefold()
    for_rows = [word for word in words if word not in heading]
    found = [all(word in _text_of(row) for word in for_rows) for row in form.rows]
    return Card(asked, form, any(found) or not for_rows, found)


def _text_of(row: Row) -> str:
    return " ".join([row.title, row.description, row.severity, *row.badges, *row.facts.values()]).casefold()
