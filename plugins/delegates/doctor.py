"""This plugin's part of `protoagent doctor`."""

from collections.abc import AsyncIterator

from protoagent.sdk import Examination, Finding, listed

from .plugin import SECTION


async def checks(subject: Examination) -> AsyncIterator[Finding]:
    names = [it.name for it in subject.config.section("delegates", SECTION, [])]
    if repeated := {name for name in names if names.count(name) > 1}:
        yield Finding("delegates", "failed", f"{listed(sorted(repeated))} is there twice; give each its own name.")
    elif names:
        yield Finding("delegates", "ok", listed(names))
