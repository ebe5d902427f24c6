"""This plugin's part of `protoagent doctor`."""

from collections.abc import AsyncIterator

from protoagent.sdk import Examination, Finding

from .settings import FlowSettings


async def checks(subject: Examination) -> AsyncIterator[Finding]:
    if subject.config.has_section("flows"):
        subject.config.section("flows", FlowSettings, {})
        yield Finding("flows", "ok", "Its settings are valid.")
