"""Trying an agent's login, for `protoagent doctor`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from protoagent.sdk import Examination, Finding, NoSandbox, last_line, one_line, shorten, validate

from .acp.delegate import AcpDelegate
from .acp.settings import AcpSettings
from .jobs import Job, Outcome

QUESTION = "Reply with the word OK. Use no tools."
TIMEOUT_S = 60


async def try_login(subject: Examination, check: str, entry: Mapping[str, Any]) -> Finding:
    """Only its provider knows whether a key is good, so this asks its model one short question, once for each login."""
    settings = validate(AcpSettings, entry, "Bad delegate")

    async def ask() -> Outcome:
        async with subject.trial_sandbox() as (sandbox, folder):
            agent = AcpDelegate(settings.model_copy(update={"permissions": "deny"}), Path(), None, sandbox)
            return await agent.run(Job(QUESTION, folder, timeout_s=TIMEOUT_S))

    try:
        outcome = await subject.once(f"login {settings.login_digest()}", ask)
    except NoSandbox:
        return Finding(check, "note", f"{settings.label} is installed; with no sandbox, its login cannot be tried.")
    if not outcome.failure:
        return Finding(check, "ok", f"{settings.label} is logged in, and its model answers.")
    said = shorten(one_line(last_line(outcome.text)), 300).rstrip(".")
    problem = f"{settings.label} {outcome.failure}{f' ({said})' if said else ''}."
    match outcome.trouble and outcome.trouble.kind:
        case "rate_limit" | "usage_limit" | "overloaded":
            return Finding(check, "note", f"{problem} Work waits until that passes.")
        case "no_login":
            return Finding(check, "failed", f"{problem} {settings.how_to_log_in}")
    return Finding(check, "failed", f"{problem} {outcome.hint or 'See that the agent answers when you run it.'}")
