"""`protoagent review`."""

import asyncio
import getpass
import os
import signal
import sys
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from protoagent.sdk import BadInput, did_you_mean, parse_json, printable, say, utc_now, validate

from ...flows.api import Answer, Question, run_once
from .. import parent
from ..delivery.config import FollowUpFiling
from ..findings import DOCS, HEALTH, SECURITY
from ..full import flow as full_flow
from ..full.payload import read_table
from ..lenses.flow import LENS_FLOWS
from ..lenses.options import naming
from ..lenses.security.options import OSV_HELP
from ..lenses.security.osv.sources import check_readable
from ..reports.cover import LENS_NAMES
from ..reports.evidence import files_in_the_way
from ..result import Result
from .picker import pick, selection_field
from .summary import FailOn, summarize, why_it_fails

if TYPE_CHECKING:
    from ..delivery.channels import DeliveryChannels

MAX_PAYLOAD_BYTES = 1024 * 1024

_SHORT_NAMES = {"docs": [DOCS], "health": [HEALTH], "security": [SECURITY], "all": list(LENS_NAMES), "none": []}


class Approve(StrEnum):
    all = "all"
    none = "none"


def review(
    repo: Annotated[str, typer.Argument(metavar="REPO", help="A folder, or a git URL to clone.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write result.json and evidence/.")],
    full: Annotated[
        bool, typer.Option("--full", help="Every lens on every project, with lock files and end-of-life runtimes.")
    ] = False,
    lenses: Annotated[str | None, typer.Option(help="docs, health and security, with commas; or all, or none.")] = None,
    projects: Annotated[
        str | None, typer.Option(help="The projects to review, with commas, in place of asking.")
    ] = None,
    payload: Annotated[str | None, typer.Option(metavar="JSON_OR_FILE", help="Any other knobs.")] = None,
    approve: Annotated[
        Approve | None, typer.Option(case_sensitive=False, help="Answer the follow-ups question.")
    ] = None,
    osv: Annotated[str | None, typer.Option(metavar="URL|DIR|off", help=OSV_HELP)] = None,
    eol_table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --full: a table to use in place of the built-in one.")
    ] = None,
    previous: Annotated[
        Path | None, typer.Option(metavar="DIR", help="An earlier review's folder or result.json, to report drift.")
    ] = None,
    publish: Annotated[bool, typer.Option("--publish", help="Offer the report as a pull request.")] = False,
    file_to: Annotated[
        str | None,
        typer.Option(metavar="forge|board:NAME", help="File the approved follow-ups. A board needs its PM at --url."),
    ] = None,
    url: Annotated[str | None, typer.Option(help="The PM. Default: PROTOAGENT_URL, or this instance's.")] = None,
    token: Annotated[str | None, typer.Option(help="Its token. Default: A2A_AUTH_TOKEN, or this instance's.")] = None,
    fail_on: Annotated[
        FailOn | None,
        typer.Option(
            case_sensitive=False,
            help="Exit with status 1 if a project fails, a security finding is urgent or nothing was reviewed; "
            "or also on any finding or any verdict but pass.",
        ),
    ] = None,
) -> None:
    """A terminal is asked which projects to review and which follow-ups to keep. The repository is only read."""
    knobs = _read_payload(payload) | {"target_repo_path": "", "repository_url": ""} | naming(repo)
    knobs = {name: value for name, value in knobs.items() if value != ""}
    if lenses is not None:
        knobs["lenses"] = _lenses_named(lenses)
    if eol_table is not None:
        if not full:
            raise BadInput("--eol-table needs --full; otherwise give eol_runtimes in --payload.")
        knobs |= read_table(eol_table.expanduser()).as_knobs()
    if projects is not None:
        knobs["projects"] = projects
    if osv is not None:
        if not osv.strip():
            raise BadInput("--osv is empty; give a URL, a folder or zip of OSV records, or off.")
        check_readable(osv, "--osv")
        knobs["osv"] = osv
    if previous is not None:
        knobs["previous_result"] = str(previous.expanduser().absolute())
    config = _delivery_config(publish, file_to)
    (full_flow.check if full else parent.check)(knobs, config)
    _check_writable(out)

    async def ask(question: Question) -> Answer:
        return _answer(question, approve)

    async def run() -> dict[str, Any]:
        async with _channels(url, token) if config else nullcontext() as channels:
            portfolio = parent.PRESET, partial(parent.portfolio_review, channels=channels)
            whole = full_flow.PRESET, partial(full_flow.full_review, channels=channels)
            return await run_once(
                [*LENS_FLOWS, portfolio, whole],
                "full-review" if full else "portfolio-review",
                knobs,
                folder=out.absolute(),
                config=config,
                ask=ask,
                progress=_progress,
            )

    result = Result.model_validate(asyncio.run(run()))
    summarize(result, out)
    if fail_on and (reason := why_it_fails(result, fail_on)):
        say(f"Status 1, by --fail-on {fail_on}: {reason}.")
        raise typer.Exit(1)


def _lenses_named(typed: str) -> list[str]:
    words = [word.strip().lower() for word in typed.split(",") if word.strip()]
    for word in words:
        if word not in _SHORT_NAMES and (hint := did_you_mean(word, _SHORT_NAMES)):
            raise BadInput(f"{word} is not a lens{hint}.")
    return [lens for word in words for lens in _SHORT_NAMES.get(word, [word])]


def _delivery_config(publish: bool, file_to: str | None) -> dict[str, Any]:
    if not publish and file_to is None:
        return {}
    filing = {} if file_to is None else {"enabled": True, "tracker": file_to}
    validate(FollowUpFiling, filing, "Bad --file-to")
    steps = {"report_publication": {"enabled": publish}, "follow_up_filing": filing}
    return {"git_clone_config": {"create_pull_request": True, **steps}}


def _channels(url: str | None, token: str | None) -> "AbstractAsyncContextManager[DeliveryChannels]":
    """Opened before the review: a bad config is told at once, and no lens inherits a forge's token."""
    from ..delivery.channels import without_daemon

    return without_daemon(url, token)


def _answer(question: Question, approve: Approve | None) -> Answer:
    """Nothing else runs while a question is open, so it may block the loop."""
    answer: dict[str, Any]
    if approve and question.key == "follow_ups":
        name, ids = selection_field(question.input_schema)
        answer = {name: ids if approve is Approve.all else []}
    elif not (sys.stdin and sys.stdin.isatty()):
        return Answer(status="unroutable")
    else:
        asyncios = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            answer = pick(question.title, question.items, question.input_schema, input)
        except EOFError:
            say()
            return Answer(status="declined")
        finally:
            signal.signal(signal.SIGINT, asyncios)
    return Answer(status="answered", answer=answer, answered_by=_user(), answered_at=utc_now())


def _user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return f"uid {os.getuid()}"


def _progress(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def _read_payload(given: str | None) -> dict[str, Any]:
    if not given:
        return {}
    data, name = os.fsencode(given), "--payload"
    if not given.lstrip("\ufeff \r\n\t").startswith(("{", "[")):
        try:
            with Path(given).open("rb") as file:
                data, name = file.read(MAX_PAYLOAD_BYTES + 1), given
        except OSError as error:
            raise BadInput(
                f"--payload is neither a JSON object nor a file that can be read ({error.strerror})."
            ) from None
    if len(data) > MAX_PAYLOAD_BYTES:
        raise BadInput(f"{name} is larger than the limit of 1 MiB.")
    knobs = parse_json(data, name)
    knobs = knobs["payload"] if isinstance(knobs, dict) and list(knobs) == ["payload"] else knobs  # A trigger's body.
    if not isinstance(knobs, dict):
        raise BadInput(f'{name} must be a JSON object, such as {{"max_depth": 4}}.')
    return knobs


def _check_writable(out: Path) -> None:
    """Before the questions are asked, and not after."""
    nearest = next(path for path in (out.absolute(), *out.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise BadInput(f"{out} is not a folder that can be written; choose another --out.")
    if foreign := files_in_the_way(out):
        raise BadInput(f"{foreign[0]} is not from a review, and would be replaced; move it, or choose another --out.")
