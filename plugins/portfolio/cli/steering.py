"""The commands that steer features and held work."""

from typing import Annotated

import typer

from protoagent.sdk import BadInput, Client, JsonOption, TokenOption, UrlOption

from .selection import StateOption, Targets, for_each
from .shared import CriteriaOption, FilesOption, PriorityOption, SpecFileOption, read_spec

Reason = Annotated[str | None, typer.Option(help="Why; it is kept on the board.")]
Comment = Annotated[str | None, typer.Option("--comment", "-m", help="What the coder should do differently.")]


def edit(
    targets: Targets = None,
    title: Annotated[str | None, typer.Option(help="A new title.")] = None,
    spec: Annotated[str | None, typer.Option(help="A new spec.")] = None,
    spec_file: SpecFileOption = None,
    criteria: CriteriaOption = None,
    files: FilesOption = None,
    priority: PriorityOption = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """What was built from another spec is built again before it merges."""
    change = {"title": title, "spec": read_spec(spec_file) if spec_file else spec, "priority": priority}
    change |= {"acceptance_criteria": criteria, "files_to_modify": files}
    for_each(Client(url, token), "portfolio_update_feature", targets, state, as_json, **change)


def request_changes(
    targets: Targets = None,
    comment: Comment = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """A comment of several words may also be the last argument, in quotes."""
    words = list(targets or [])
    if comment is None and words and len(words[-1].split()) > 1:
        comment = words.pop()
    if comment is None:
        raise BadInput('Say what to change, as in `protoagent request-changes api bd-1a2b -m "Keep the old name."`')
    for_each(Client(url, token), "portfolio_request_changes", words, state, as_json, comment=comment)


def retry(
    targets: Targets = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start again from a clean base.")] = False,
    as_is: Annotated[bool, typer.Option("--as-is", help="Gate and offer the branch as you left it.")] = False,
    mode: Annotated[str | None, typer.Option(help="The same as a word: continue, fresh or as_is.")] = None,
    comment: Comment = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """By default the coder goes on from its work so far. `retry --state blocked` retries all that is blocked."""
    modes = [it for it in ("fresh" * fresh, "as_is" * as_is, mode) if it]
    if len(modes) > 1:
        raise BadInput("Pass only one of --fresh, --as-is and --mode.")
    how = next(iter(modes), None)
    for_each(Client(url, token), "portfolio_retry_feature", targets, state, as_json, mode=how, comment=comment)


def merge(
    targets: Targets = None,
    commit: Annotated[str | None, typer.Option(help="The commit that you saw. Refused if the offer has moved.")] = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    for_each(Client(url, token), "portfolio_merge_feature", targets, state, as_json, commit=commit)


def cancel(
    targets: Targets = None,
    reason: Reason = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Its offer is closed, and its branch and workspace are removed. Its commits stay in the team's clone."""
    for_each(Client(url, token), "portfolio_cancel_feature", targets, state, as_json, reason=reason)


def done(
    targets: Targets = None,
    reason: Reason = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    for_each(Client(url, token), "portfolio_mark_done", targets, state, as_json, reason=reason)


def block(
    targets: Targets = None,
    reason: Reason = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    for_each(Client(url, token), "portfolio_block_feature", targets, state, as_json, reason=reason)


def unblock(
    targets: Targets = None,
    spec: Annotated[str | None, typer.Option(help="A new spec to go on with.")] = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    client = Client(url, token)
    if spec is not None:
        if state or len(targets or ()) != 2:
            raise BadInput("With --spec, name one board and one id.")
        assert targets
        client.call("portfolio_update_feature", board=targets[0], feature_id=targets[1], spec=spec)
    for_each(client, "portfolio_unblock_feature", targets, state, as_json)


def ready(
    targets: Targets = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    for_each(Client(url, token), "portfolio_ready_feature", targets, state, as_json)


def release(
    targets: Targets = None,
    state: StateOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Its links that are still open stay, as advice."""
    for_each(Client(url, token), "portfolio_release", targets, state, as_json)
