"""One feature as its steps see it, and the moves that several of them make."""

import asyncio
import logging
import posixpath
from collections.abc import Awaitable, Coroutine, Sequence
from contextlib import AsyncExitStack
from typing import Any, Protocol, TypeVar

from protoagent.sdk import Conflict, ProtoagentError, Slots, digest

from ...delegates.api import Delegate
from ..board import transitions
from ..board.beads.draft import Draft
from ..board.beads.rows import Row, noted
from ..board.feature import Feature
from ..board.wire import Shipped
from ..recipes.recipe import Recipe
from ..records.work import Feedback, Work
from ..settings import BoardSettings
from . import texts
from .team import Team

log = logging.getLogger(__name__)

T = TypeVar("T")

_ROUND_LIMITS = {
    "gate": "local_gate_max",
    "screen": "local_gate_max",
    "hook": "local_gate_max",
    "reviewer": "review_fix_max",
    "ci": "ci_fix_max",
    "review": "review_fix_max",
    "conflict": "conflict_fix_max",
}


def files_named_by(row: Row) -> list[str]:
    return [posixpath.normpath(it) for it in noted(row.record().get("notes"), "file")]


class GiveUp(Exception):
    """The feature is to be blocked."""

    def __init__(self, why: str, way_out: str = "") -> None:
        self.why = why
        self.way_out = way_out


class Interrupted(Exception):
    """What the step was waiting for no longer matters."""


class Interruptible(Protocol):
    def __call__(self, waiting: Coroutine[Any, Any, T]) -> Awaitable[T]:
        """Await something long. If the feature changes lanes or merges first, end it and raise `Interrupted`."""


class Build:
    """Only the feature's owner calls this, one step at a time."""

    def __init__(self, team: Team, feature_id: str, branch_prefix: str, interruptible: Interruptible) -> None:
        self.team = team
        self.id = feature_id
        self.repository = team.repository
        self.history = team.repository.history
        self.work = team.work_log.work.get(feature_id) or Work(feature_id=feature_id, branch_prefix=branch_prefix)
        self.workspace = team.repository.workspace(feature_id, self.work.branch)
        self.interruptible = interruptible
        self.recipe: Recipe | None = None
        self.blockers: list[Shipped] | None = None
        """In place of those that its line names."""
        self.landing = asyncio.Lock()
        """Held while its merge lands, and while it is cancelled, so that only one of the two can happen."""
        self.merge_requests: dict[asyncio.Future[None], str] = {}
        """Each with the commit that its caller saw, or the start of it; empty for whichever is offered."""
        self.why_it_left_review: ProtoagentError | None = None
        """The answer to those requests, once the board shows that it has left."""

    @property
    def settings(self) -> BoardSettings:
        """The team's, with what its recipe sets in their place."""
        if (recipe := self.recipe) is None:
            return self.team.settings
        own = {"local_gate_cmd": recipe.gate, "setup_cmd": recipe.setup, "auto_merge": recipe.auto_merge}
        return self.team.settings.model_copy(update={key: it for key, it in own.items() if it is not None})

    @property
    def coder(self) -> Delegate | None:
        return next(iter(self.team.coders_for(self.recipe)), None)

    def free_coder(self) -> Delegate:
        """The coder or its fallback. Raises `Interrupted` if neither may start a run now."""
        if (coder := self.team.crew.first_free(self.team.coders_for(self.recipe))) is None:
            raise Interrupted
        return coder

    @property
    def merges_by_itself(self) -> bool:
        return self.settings.loop_enabled and self.settings.auto_merge and not self.team.work_log.paused

    @property
    def protection(self) -> str:
        """A digest of the settings that say which files are protected."""
        return digest(self.settings.setup_cmd, self.settings.local_gate_cmd, *self.settings.protected_paths)

    @property
    def recorded(self) -> bool:
        return self.id in self.team.work_log.work

    async def save(self) -> None:
        await self.team.work_log.save(self.work)

    async def forget(self) -> None:
        await self.team.work_log.forget(self.id)
        self.work = Work(feature_id=self.id, branch_prefix=self.work.branch_prefix)

    async def row(self) -> Row:
        return (await self.team.board.read()).feature(self.id)

    async def feature(self) -> Feature:
        view = await self.team.board.read()
        return Feature.of(view, view.feature(self.id))

    async def named_files(self) -> list[str]:
        """Its `files_to_modify`; none once it has been deleted from the board."""
        row = (await self.team.board.read()).rows.get(self.id)
        return files_named_by(row) if row else []

    async def commit_message(self, trailers: Sequence[str] = ()) -> str:
        row = (await self.team.board.read()).rows.get(self.id)
        subject = self.settings.pull_request.title_of(self.id, row.title if row else self.id)
        return texts.commit_message(self.id, self.work.message or subject, trailers)

    async def base(self) -> str:
        self.work.base = await self.repository.base_commit()
        return self.work.base

    async def note(self, kind: str, text: str) -> None:
        log.log(logging.WARNING if kind == "blocked" else logging.INFO, "%s: %s", self.id, text)
        await self.team.work_log.add_event(self.id, kind, text)

    async def delay(self, reason: str) -> None:
        """Say once what the feature is waiting for. An empty reason ends the wait."""
        if await self.team.board.set_delay(self.id, reason) and reason:
            await self.note("waiting", reason)

    def grant_merge(self) -> None:
        for request in self._take_requests():
            request.set_result(None)

    def refuse_merge(self, error: ProtoagentError) -> None:
        for request in self._take_requests():
            request.set_exception(error)

    def refuse_merges_of_other_commits(self) -> None:
        head = self.work.offer.head if self.work.offer else ""
        for request, seen in list(self.merge_requests.items()):
            if not head.startswith(seen):
                del self.merge_requests[request]
                if not request.done():
                    problem = f"The offer of {self.id} is at {head[:10]}, not {seen[:10]}; read its diff again."
                    request.set_exception(Conflict(problem, code="offer_moved"))

    async def take_slot(self, stack: AsyncExitStack, slots: Slots, what: str) -> None:
        """Hold one of the fleet's slots until `stack` closes."""
        waited = False

        async def say_so() -> None:
            nonlocal waited
            waited = True
            await self.delay(f"It waits its turn: the fleet runs {slots.size} {what} at a time.")

        await self.interruptible(stack.enter_async_context(slots.take(self.team.assignee, say_so)))
        if waited:
            await self.delay("")

    async def send_back(self, feedback: Feedback) -> None:
        """Give the coder a round to answer `feedback`. Raises `GiveUp` if there is none."""
        work, limit_key = self.work, _ROUND_LIMITS[feedback.kind]
        used = work.rounds.get(feedback.kind, 0)
        work.feedback, work.answering = feedback, work.head
        if work.as_is:
            way_out = "Mend it and retry it as it is, or unblock it for the coder to go on."
            raise GiveUp(texts.with_last_words(feedback), way_out)
        # A command that met a conflict is simply run again, on the new base.
        reruns = feedback.kind == "conflict" and not work.coded
        if self.coder is None and not reruns:
            lack = "Its step has no coder." if self.recipe else "This team has no coder."
            raise GiveUp(f"{texts.with_last_words(feedback)} {lack}")
        if used >= (limit := getattr(self.team.settings, limit_key)):
            raise GiveUp(f"{texts.with_last_words(feedback)} No fix round is left ({limit_key} is {limit}).")
        work.stage, work.rounds[feedback.kind] = "script" if reruns else "code", used + 1
        work.answered.append(feedback.id)
        await self.save()
        told = "" if feedback.kind == "gate" else f"{feedback.summary} "  # The gate has an event of its own.
        await self.note("sent_back", f"{told}Fix round {used + 1} starts.")

    async def block(self, given_up: GiveUp) -> None:
        reason = f"{given_up.why} {given_up.way_out or self._usual_way_out()}"
        await self.save()
        await self.note("blocked", reason)

        def block_unless_finished(draft: Draft) -> None:
            if not draft.feature(self.id).closed:
                transitions.block(draft, self.id, reason, back_to_ready=True)

        await self.team.board.write(block_unless_finished)

    def _usual_way_out(self) -> str:
        """A branch that failed its screening may be kept out of the user's checkout."""
        work, mend = self.work, "Mend the cause or the spec and unblock it"
        if not work.head:
            return f"{mend}."
        is_shown = self.repository.checkout and not (work.feedback and work.feedback.kind == "screen")
        return f"{mend}, or finish and merge {work.branch if is_shown else f'it in {self.workspace.folder}'} by hand."

    def _take_requests(self) -> list[asyncio.Future[None]]:
        requests, self.merge_requests = self.merge_requests, {}
        return [it for it in requests if not it.done()]
