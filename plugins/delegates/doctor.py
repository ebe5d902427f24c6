"""This plugin's part of `protoagent doctor`."""

from collections.abc import AsyncIterator

from protoagent.sdk import Examination, Finding, listed

from .command import CommandSettings
from .plugin import SECTION


async def checks(subject: Examination) -> AsyncIterator[Finding]:
    delegates = subject.config.section("delegates", SECTION, [])
    names = [it.name for it in delegates]
    if repeated := {name for name in names if names.count(name) > 1}:
        yield Finding("delegates", "failed", f"{listed(sorted(repeated))} is there twice; give each its own name.")
    elif names:
        yield Finding("delegates", "ok", listed(names))
    # A team's own checks include its sandbox.
    if any(isinstance(it, CommandSettings) for it in delegates) and not subject.config.has_section("project_board"):
        yield await subject.sandbox_finding()
