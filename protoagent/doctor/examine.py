"""The host's own checks, and running those of the plugins. Nothing here changes the set-up."""

import asyncio
import logging
import os
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import httpx

from protoagent.basics.errors import BadInput, ProtoagentError, StorageError
from protoagent.config.cascade import Config, Layer, load_config
from protoagent.doctor.examination import Examination
from protoagent.doctor.gateway import check_gateway
from protoagent.fleet.fleet import Fleet
from protoagent.fleet.roster import Member
from protoagent.host.findings import Finding
from protoagent.host.loading import load_order
from protoagent.instance.client import Client
from protoagent.instance.lock import running_daemon
from protoagent.instance.paths import why_not_private
from protoagent.instance.variables import GATEWAY_KEY
from protoagent.jobs.git import Git
from protoagent.plugins.catalog import Catalog
from protoagent.plugins.imported import using_code
from protoagent.plugins.manifest import Manifest, bundled_manifests
from protoagent.server.auth import check_bind

log = logging.getLogger(__name__)

DAEMON_TIMEOUT_S = 30
MEMBERS_AT_ONCE = 16  # A member's checks mostly wait, for git, a forge or a gateway.


async def examine(root: Path, file: Path | None, url: str | None, token: str | None) -> AsyncIterator[Finding]:
    yield await Finding.of("git", _git_version())
    yield (usable := await Finding.of("instance root", _usable_root(root)))
    if usable.status == "failed":
        return
    try:
        subject = Examination(root, load_config(root, file))
        check_bind(subject.config.settings)
    except ProtoagentError as error:
        yield Finding("config", "failed", error.detail)
        return
    finding, daemon, loaded = _find_daemon(subject, url, token)
    yield finding
    checked = set()
    for findings in (
        _examine_instance(replace(subject, daemon=daemon), GATEWAY_KEY, loaded),
        _examine_members(subject),
    ):
        async for finding in findings:
            checked.add(finding.check.rpartition(": ")[2])
            yield finding
    if "sandbox" not in checked:
        yield await _sandbox_to_come(subject)


async def _sandbox_to_come(subject: Examination) -> Finding:
    """Nothing here runs jobs yet, so this is what the teams of `up` would get, whose daemons have tokens."""
    config = Config([*subject.config.layers, Layer("up", {"auth": {"token": secrets.token_urlsafe()}})])
    finding = await replace(subject, config=config).sandbox_finding()
    return replace(finding, status="note") if finding.status == "failed" else finding


async def _git_version() -> str:
    git = Git(Path("/"))
    await git.check_version()
    return await git.run("version")


async def _usable_root(root: Path) -> str:
    nearest = next(folder for folder in (root, *root.parents) if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.R_OK | os.W_OK | os.X_OK)):
        raise StorageError(f"{nearest} is not a folder that you can write in; set PROTOAGENT_HOME to one that is.")
    if nearest == root and (problem := why_not_private(root)):
        raise StorageError(problem)
    return str(root) if nearest == root else f"{root} will be made at the first start."


def _find_daemon(subject: Examination, url: str | None, token: str | None) -> tuple[Finding, Client | None, list[str]]:
    """The finding, the daemon if it answers, and the plugins that it has loaded."""
    if not (url := url or os.environ.get("PROTOAGENT_URL")):
        if (address := running_daemon(subject.root)) is None:
            return Finding("daemon", "note", "None is running; `protoagent up` or `serve` starts one."), None, []
        url = address.url
    try:
        daemon = Client(url, token)
        daemon.http.timeout = httpx.Timeout(DAEMON_TIMEOUT_S)
        plugins = daemon.request("GET", "/api/plugins").get("plugins", [])
    except ProtoagentError as error:
        return Finding("daemon", "failed", error.detail), None, []
    return Finding("daemon", "ok", f"It answers at {daemon.url}."), daemon, [it["id"] for it in plugins if it["loaded"]]


async def _examine_members(pm: Examination) -> AsyncIterator[Finding]:
    fleet = Fleet(pm.root)
    try:
        await fleet.agents()
    except ProtoagentError as error:
        yield Finding("fleet", "failed", error.detail)
        return
    places = asyncio.Semaphore(MEMBERS_AT_ONCE)

    async def examine_member(member: Member) -> list[Finding]:
        workspace = fleet.members.workspace(member.name)
        async with places:
            try:
                subject = Examination(workspace, load_config(workspace), shared=pm.shared, tried=pm.tried)
                found = [it async for it in _examine_instance(subject, member.key_variable, ())]
            except ProtoagentError as error:
                found = [Finding("config", "failed", error.detail)]
        return [replace(it, check=f"{member.name}: {it.check}") for it in found]

    for findings in await asyncio.gather(*map(examine_member, await fleet.members.all())):
        for finding in findings:
            yield finding


async def _examine_instance(subject: Examination, key_variable: str, loaded: Sequence[str]) -> AsyncIterator[Finding]:
    try:
        plugins = await _plugins(subject, loaded)
    except ProtoagentError as error:
        yield Finding("config", "failed", error.detail)
        return
    files = [it.source for it in subject.config.layers if it.folder and it.values]
    yield Finding("config", "ok", " and ".join(files) or "There is no config file, so the defaults apply.")
    in_force = address.config if (address := running_daemon(subject.root)) else {}
    if edited := [file for file, now in subject.config.file_digests().items() if in_force.get(file, now) != now]:
        mend = "Restart it; `protoagent up` does that for a standing team whose own file has changed."
        problem = f"The change to {' and '.join(edited)} has not taken effect: the daemon read it at its start."
        yield Finding("config in force", "note", f"{problem} {mend}")
    model = subject.config.settings.model
    if model.api_base:
        yield await Finding.of("gateway", check_gateway(model.api_base, key_variable, model))
        if not model.name:
            yield Finding("model", "note", "There are no model turns until model.name is set.")
    for manifest in plugins:
        async for finding in _plugin_findings(manifest, subject):
            yield finding


async def _plugins(subject: Examination, loaded: Sequence[str]) -> list[Manifest]:
    catalog = Catalog(subject.root, subject.config)
    manifests, wanted = await catalog.manifests(), await catalog.wanted()
    if problems := [catalog.errors[it] for it in wanted if it in catalog.errors]:
        raise BadInput(problems[0])
    subject.config.check_sections([*catalog.errors, *(it.config_section for it in manifests.values())])
    return load_order(subject.config, manifests, [*wanted, *(it for it in loaded if it in manifests)])


async def _plugin_findings(manifest: Manifest, subject: Examination) -> AsyncIterator[Finding]:
    if not manifest.checks:
        if subject.config.has_section(section := manifest.config_section):
            unchecked = f"The config's {section} section was not checked. A mistake in it stops the daemon's start."
            yield Finding(manifest.id, "note", unchecked)
        return
    module, _, function = manifest.checks.partition(":")
    try:
        with nullcontext() if manifest.id in bundled_manifests() else using_code(manifest):
            async for finding in getattr(manifest.load(module), function)(subject):
                yield finding
    except ProtoagentError as error:
        yield Finding(manifest.id, "failed", error.detail)
    except Exception as error:
        log.debug("The checks of %s failed here:", manifest.id, exc_info=True)
        yield Finding(manifest.id, "failed", f"Its checks broke ({error!r}); mend or disable the plugin.")
