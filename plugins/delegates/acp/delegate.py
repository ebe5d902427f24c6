"""Running a job on an ACP agent."""

import asyncio
import importlib
from functools import cached_property
from pathlib import Path

from protoagent.sdk import Approvals, CannotStart, NoSandbox, Sandbox, explained, redact, shorten

from ..jobs import Job, Outcome
from ..presets import why_cannot_start
from .asking import PermissionRequests
from .listener import Listener
from .meter import Meter
from .permissions import objection
from .settings import AcpSettings
from .tool_calls import Action


class AcpDelegate:
    edits_files = True

    def __init__(self, settings: AcpSettings, workdir: Path, approvals: Approvals | None, sandbox: Sandbox) -> None:
        """With no `approvals`, nobody can be asked."""
        self.settings = settings
        self._approvals = approvals
        self._workdir = workdir
        self._sandbox = sandbox

    @cached_property
    def login(self) -> str:
        return self.settings.login_digest()

    async def run(self, job: Job) -> Outcome:
        settings = self.settings
        access = settings.access(job, self._sandbox, self._workdir)
        folder = access.folder
        if missing := await asyncio.to_thread(why_cannot_start, settings.model_dump()):
            return Outcome(missing, failure="could not be started")
        asker = self._approvals and PermissionRequests(
            self._approvals, settings.name, job, folder, settings.ask_timeout_s
        )

        async def refusal(action: Action) -> str:
            if settings.permissions == "worktree":
                return await asyncio.to_thread(objection, action, folder, job.read)
            if asker and settings.permissions == "ask":
                return await asker.refusal(action)
            return "permissions is set to deny"

        listener = Listener(job, Meter(settings.prices), refusal, must_ask=settings.must_ask)
        try:
            # The protocol library takes seconds to import, which must not hold up the event loop.
            await asyncio.to_thread(importlib.import_module, "acp.connection")
            from .turn import Turn

            return await Turn(settings, job, access, listener).run(self._sandbox)
        except NoSandbox:
            raise
        except CannotStart as error:
            return Outcome(error.detail, failure="could not be started")
        except Exception as error:  # noqa: BLE001 - `explained` logs a bug
            detail = explained(error, f"The ACP client of {settings.name}").detail
            cause = f"{detail} ({shorten(redact(f'{type(error).__name__}: {error}'), 300)})"
            return Outcome(cause, "was stopped by an error in protoagent", *listener.meter.total(cut_short=True))
