"""This plugin's part of `protoagent doctor`."""

from collections.abc import AsyncIterator

from protoagent.sdk import Examination, Finding

from .settings import ForgeSettings


async def checks(subject: Examination) -> AsyncIterator[Finding]:
    if subject.config.has_section("forges"):
        subject.config.section("forges", ForgeSettings, {})
        yield Finding("forges", "ok", "Its settings are valid.")
