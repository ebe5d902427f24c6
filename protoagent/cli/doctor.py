import asyncio
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from protoagent.basics.errors import ProtoagentError
from protoagent.basics.redaction import redact
from protoagent.basics.text import listed
from protoagent.cli.output import print_json, print_table, say
from protoagent.doctor.examine import examine
from protoagent.host.findings import MOST_ROWS, Finding, troubles_among
from protoagent.instance.client import TokenOption, UrlOption
from protoagent.instance.paths import instance_root


def doctor(
    config: Annotated[Path | None, typer.Option(help="A config file, in place of the instance's config.yaml.")] = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """It needs no daemon, asks a coding agent one short question, and exits with status 1 if a check fails."""

    async def collect() -> list[Finding]:
        return [replace(it, detail=redact(it.detail)) async for it in examine(instance_root(), config, url, token)]

    findings = asyncio.run(collect())
    failed = [it.check for it in findings if it.status == "failed"]
    if as_json:
        print_json({"ok": not failed, "findings": list(map(asdict, findings))})
    else:
        _print_findings(findings)
    if failed:
        raise ProtoagentError(f"These need mending, as described above: {listed(failed)}.")


def _print_findings(findings: list[Finding]) -> None:
    if rows := findings if len(findings) <= MOST_ROWS else troubles_among(findings):
        print_table(["status", "check", "detail"], ((it.status, it.check, it.detail) for it in rows))
    if len(findings) > MOST_ROWS:
        say(f"{sum(it.status == 'ok' for it in findings):,} checks passed; --json lists them.")
