"""Links between features on different boards, and the held work that they carry."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pydantic import ConfigDict

from protoagent.sdk import Model, TextList, omitted_if_empty

from ...project_board.api import Brief


class Node(NamedTuple):
    """A feature on a board, or the planning label of work that is not there yet."""

    board: str
    feature: str

    def __str__(self) -> str:
        return f"{self.board}:{self.feature}"


class Link(Model):
    """The `from` end waits for the `to` end. With a spec, the `from` end is held work."""

    model_config = ConfigDict(frozen=True)

    id: str
    from_board: str
    from_feature: str
    to_board: str
    to_feature: str
    note: str = ""
    title: str = omitted_if_empty(default="")
    spec: str = omitted_if_empty(default="")
    acceptance_criteria: str = omitted_if_empty(default="")
    files_to_modify: TextList = omitted_if_empty(default_factory=list)
    priority: int = 2
    foundation: bool = omitted_if_empty(default=False)
    key: str = omitted_if_empty(default="")
    """Stored before anything is sent, so that every try uses the same one, whatever is renamed in between."""
    dispatched: bool = False
    dispatched_feature: str | None = None

    @property
    def waiter(self) -> Node:
        return Node(self.from_board, self.from_feature)

    @property
    def blocker(self) -> Node:
        return Node(self.to_board, self.to_feature)


WORK_FIELDS = ("title", "spec", "acceptance_criteria", "files_to_modify", "priority", "foundation", "key")


class Graph:
    """The links, indexed."""

    def __init__(self, links: Sequence[Link], archived: Mapping[Node, Brief] | None = None) -> None:
        self.links = links
        self.archived = {} if archived is None else archived
        """The features of disposed teams, as they were last."""
        self.waits: dict[Node, list[Link]] = {}
        """For each waiter, its links that have not been dispatched."""
        self.held: dict[Node, Link] = {}
        """For each label that is held, the first link that carries its work."""
        self.sent: dict[Node, Link] = {}
        """For each label that has been dispatched, its latest link."""
        for link in links:
            waiter = link.waiter
            if link.dispatched:
                if link.spec or waiter not in self.sent:
                    self.sent[waiter] = link
            else:
                self.waits.setdefault(waiter, []).append(link)
                if link.spec:
                    self.held.setdefault(waiter, link)

    def resolve(self, node: Node) -> Node:
        """A label stands for the feature that was made from it, once there is one."""
        sent = self.sent.get(node)
        return (
            Node(node.board, sent.dispatched_feature)
            if sent and sent.dispatched_feature and node not in self.held
            else node
        )

    def blocker_boards(self, waiters: Iterable[Node]) -> set[str]:
        return {link.to_board for waiter in waiters for link in self.waits.get(waiter, ())}
