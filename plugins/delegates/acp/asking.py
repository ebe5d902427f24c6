"""Putting an agent's requests for permission to a person."""

import asyncio
from pathlib import Path

from protoagent.sdk import Approval, Approvals, ProtoagentError, Question, one_line, redact, shorten

from ..jobs import Job
from .permissions import objection
from .tool_calls import Action

_FORM = {
    "type": "object",
    "properties": {"allow": {"type": "boolean", "description": "Whether it may, this once."}},
    "required": ["allow"],
    "additionalProperties": False,
}


class PermissionRequests:
    def __init__(self, approvals: Approvals, name: str, job: Job, folder: Path, timeout_s: float) -> None:
        self._approvals = approvals
        self._who = f"{name} on {job.subject}" if job.subject else name
        self._job = job
        self._folder = folder
        self._timeout_s = timeout_s
        self._open: dict[str, Approval] = {}

    async def refusal(self, action: Action) -> str:
        """Why the agent may not do `action`; empty only if a person said that it may."""
        question = await asyncio.to_thread(self._question, action)
        try:
            async with self._approvals.asking(question) as asked:
                self._open[asked.id] = asked
                try:
                    await self._announce()
                    closed = await self._approvals.wait(asked.id)
                finally:
                    del self._open[asked.id]
                    await self._announce()
        except ProtoagentError as error:
            return f"nobody could be asked. {error.detail}"
        if closed.answer and closed.answer["allow"]:
            return ""
        return f"refused by {closed.answered_by}" if closed.answered_by else f"no answer in {self._timeout_s:g} s"

    def _question(self, action: Action) -> Question:
        row = {
            "title": shorten(redact(action.title), 10_000),
            "kind": action.kind,
            "paths": [redact(path) for path in action.paths],
            "details": shorten(redact(action.details), 10_000),
        }
        if warning := objection(action, self._folder):
            row["warning"] = redact(warning)
        title = one_line(f"{self._who} asks for permission: {shorten(redact(action.summary), 200)}")
        return Question(title=title, items=[row], input_schema=_FORM, timeout_s=self._timeout_s, for_pm=True)

    async def _announce(self) -> None:
        if self._job.on_waiting:
            reasons = (
                f"It waits for an answer to a question (`protoagent approvals {it.id}`): {it.title}"
                for it in self._open.values()
            )
            await self._job.on_waiting(next(reasons, ""))
