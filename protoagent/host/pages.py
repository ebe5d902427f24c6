"""What a plugin gives the console."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from protoagent.basics.concurrency import Signal
from protoagent.fleet.fleet import Agent

Query = Mapping[str, str]
"""A console page's query parameters."""
Context = dict[str, Any]
"""The values that a console page's template is rendered with."""


def page_url(name: str, /, **query: object) -> str:
    """The address of a console page. Empty parameters are left out."""
    given = urlencode({key: value for key, value in query.items() if value}, errors="replace")
    return f"/console/{name}?{given}" if given else f"/console/{name}"


@dataclass(frozen=True)
class Page:
    """A console page at /console/NAME. It replaces any earlier page of that name."""

    name: str
    template: str
    """`PLUGIN/FILE`, for a file in that plugin's `console/templates`."""
    view: Callable[[Query], Awaitable[Context]]
    """From the query string to the template's variables. A `refresh_s` among them makes the page poll."""
    menu: str = ""
    """Its entry in the menu, or the entry that it lies under."""
    order: int | None = None
    """Its place in the menu, if it has one. The first is also served at `/`."""
    extends: bool = False
    """Its view's variables are added to those of the page that it replaces, whose template it can then extend."""


@dataclass(frozen=True)
class Concern:
    """Something that waits for a person. "Needs you" lists it for as long as it is given."""

    key: str
    """The same from one drawing to the next, and no other concern's."""
    state: str
    """What is wrong, in a word or two."""
    title: str
    detail: str
    url: str
    """The console's page on which it is dealt with."""
    action: str = "Open"


@dataclass(frozen=True)
class Pages:
    """A plugin's part of the console."""

    pages: Sequence[Page]
    changes: Sequence[Signal] = ()
    """Open pages are drawn again when one of these is sent."""
    refresh_s: float | None = None
    """Or this often, for what sends no signal."""
    asking: Callable[[], Awaitable[Mapping[Agent, int]]] | None = None
    """The agents of the fleet that have open questions, and how many."""
    concerns: Callable[[], Awaitable[Sequence[Concern]]] | None = None
    """A page whose view gives `wants_concerns` gets those of every plugin, as `concerns`."""
