"""How a flow's executions are shown to people."""

from collections.abc import Callable
from dataclasses import dataclass

from protoagent.sdk import Model

from .definitions import Json
from .executions import STATE_WORDS, Execution


class Trouble(Model):
    """Why an execution that has ended needs a person."""

    state: str
    """In a word or two."""
    detail: str


@dataclass(frozen=True)
class Presentation:
    """A plugin with console pages of its own gives one when it registers a flow."""

    page: str = "execution"
    """The page that shows an execution, which it is given as `id`."""
    start_page: str = ""
    """The page that starts the flow, which it is given as `flow`. With none, the Flows page asks for a payload."""
    title: Callable[[Execution], str] = lambda it: f"{it.flow}: {it.label}" if it.label else it.flow
    trouble_in: Callable[[Json], Trouble | None] = lambda _: None
    """What a result says has gone wrong, although its execution succeeded."""

    def url_of(self, execution: Execution) -> str:
        from protoagent.sdk import page_url  # It loads the server, which a run with no daemon does without.

        return page_url(self.page, id=execution.id)

    def trouble_of(self, execution: Execution) -> Trouble | None:
        if execution.state in ("FAILED", "EXPIRED"):
            return Trouble(state=STATE_WORDS[execution.state], detail=execution.detail)
        return None if execution.result is None else self.trouble_in(execution.result)
