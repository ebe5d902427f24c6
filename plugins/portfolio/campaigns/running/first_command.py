"""A PM that is started for one command moves no campaign until that command is stored, since it may be an abort."""

import asyncio
from contextvars import ContextVar

FIRST_COMMAND: ContextVar[asyncio.Event | None] = ContextVar("the command that this PM was started for", default=None)
