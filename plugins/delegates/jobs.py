"""What every kind of delegate takes and gives."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

from pydantic import Field

from protoagent.sdk import FILLED, Arguments, NotFound, Seconds, Word, listed

from .trouble import Trouble

Reports = Literal["dollars", "tokens", "nothing"]
"""What a delegate can say of a run's cost."""


@dataclass(frozen=True)
class Job:
    prompt: str
    folder: Path | None = None
    """Where to work; None is the delegate's own working folder."""
    env: Mapping[str, str] = field(default_factory=dict)
    timeout_s: float | None = None
    """None is the delegate's own limit."""
    on_output: Callable[[str], None] | None = None
    """Gets progress as it comes, with known secrets masked."""
    subject: str = ""
    """What the job is about, for a person who is asked a question."""
    on_waiting: Callable[[str], Awaitable[None]] | None = None
    """Gets the reason when the job starts to wait for a person, and an empty one when it goes on."""
    read: Sequence[Path] = ()
    """Paths that it may read, beyond those that the sandbox gives every job."""
    read_only: bool = False
    """The sandbox keeps it from writing `folder`."""
    on_spend: Callable[[int | None, float | None], None] | None = None
    """Gets the tokens and dollars so far, each time that its model answers, and last as it is cancelled."""


@dataclass(frozen=True)
class Outcome:
    text: str
    failure: str = ""
    """Empty on success; otherwise words that can follow "The coder", such as "timed out"."""
    tokens: int | None = None
    cost_usd: float | None = None
    """None when the delegate did not say, which is not the same as free."""
    hint: str = ""
    """If it failed on something that it was not given, sentences that name the setting for it."""
    starts_over: bool = False
    """After a failure, its next run cannot make sense of what this one left, as a script cannot."""
    trouble: Trouble | None = None
    """Set if the failure was its provider's."""


class Delegate(Protocol):
    @property
    def settings(self) -> "DelegateSettings": ...

    @property
    def edits_files(self) -> bool:
        """Whether it works in `Job.folder`, as a coder must."""

    @property
    def login(self) -> str:
        """The same for delegates that share a provider's limits. It holds no secret."""

    async def run(self, job: Job) -> Outcome:
        """Do the job. Cancelling the call stops it and leaves nothing running.

        `NoSandbox` is raised if it needs a sandbox and there is none.
        """


class DelegateSettings(Arguments):
    name: Annotated[Word, FILLED] = Field(description="What `delegate_to` and `project_board.coder` call it.")
    type: str = Field(description="The kind of delegate.")
    timeout_s: Seconds = Field(600, description="How long a `delegate_to` call may take.")
    retry_after_s: Seconds = Field(30, description="A team's first wait after its provider turns a run away.")

    @property
    def reports(self) -> Reports:
        return "nothing"

    @property
    def label(self) -> str:
        """What a message calls it."""
        return self.name


class Delegates:
    def __init__(
        self,
        by_name: Mapping[str, Delegate],
        presets: Mapping[str, Delegate],
        build: Callable[[Mapping[str, Any]], Delegate],
    ) -> None:
        self.build = build
        """Makes a coder from an entry that is not in the config."""
        self._by_name = by_name
        self.presets = presets
        """The known coding agents. One may be a team's coder with no entry in `delegates`."""

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def get(self, name: str) -> Delegate:
        if name not in self._by_name:
            raise NotFound(f"No delegate is named {name}; the delegates are: {listed(self)}.", code="unknown_delegate")
        return self._by_name[name]
