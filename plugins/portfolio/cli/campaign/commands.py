"""The commands of `protoagent campaign`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from protoagent.sdk import JsonOption, TokenOption, UrlOption, listed, print_json, printable, say

from ..shared import show
from .following import follow
from .own_pm import Caller, with_pm
from .printing import NAMED, print_effect, print_preview, print_status

campaign = typer.Typer(rich_markup_mode=None, no_args_is_help=True)

_WHEN_NONE = {
    "Merged": "Nothing was merged.",
    "Retrying": "No item has failed.",
    "Skipped": "Nothing is left to do there, so nothing was skipped.",
    "Holding": "No item is unfinished.",
    "Resuming": "It was not paused.",
    "Cancelling": "No item is unfinished.",
    "Undoing": "No merge is left to undo.",
}

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="The campaign's YAML file.")]
NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The campaign's name.")]
StepOption = Annotated[str | None, typer.Option(help="Only this step.")]
RepoOption = Annotated[str | None, typer.Option(help="Only this repo, by its name, path or URL.")]
WaitOption = Annotated[
    bool, typer.Option("--wait", help="Show progress until it rests. The status is 0 only if it is done.")
]


@campaign.command()
def preview(
    file: FileArgument,
    whole: Annotated[bool, typer.Option("--all", help="Show every repo and every diff whole.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what applying a file would do, with the diffs of its commands. It changes nothing."""

    def work(call: Caller, _: bool) -> None:
        result = call("portfolio_campaign_preview", file=str(file.absolute()))
        show(result, as_json, lambda it: print_preview(it, whole=whole))

    with_pm(work, url, token, only_looks=True)


@campaign.command()
def apply(
    file: FileArgument,
    wait: WaitOption = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start a campaign, or bring it in line with its file. With no PM running, it runs one until the campaign rests."""
    _act("portfolio_campaign_apply", {"file": str(file.absolute())}, url, token, as_json, wait=wait, aim="done")


@campaign.command()
def status(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Default: the one applied last.")] = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show counts by step and wave, failures by cause, spend and a forecast. It needs no PM."""

    def work(call: Caller, is_own: bool) -> None:
        result = call("portfolio_campaign_status", name=name)
        show(result, as_json, print_status)
        if is_own and not (result["resting"] or as_json):
            say(f"No PM is running, so this is how it stood. `protoagent campaign resume {result['name']}` goes on.")

    with_pm(work, url, token, only_looks=True)


@campaign.command()
def merge(
    name: NameArgument,
    step: StepOption = None,
    repo: RepoOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Merge the offers that may merge."""
    _act(
        "portfolio_campaign_merge", {"name": name, "step": step, "repo": _repo(repo)}, url, token, as_json, did="Merged"
    )


@campaign.command()
def retry(
    name: NameArgument,
    step: StepOption = None,
    repo: RepoOption = None,
    wait: WaitOption = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start failed items again from a clean base."""
    arguments = {"name": name, "step": step, "repo": _repo(repo)}
    _act("portfolio_campaign_retry", arguments, url, token, as_json, did="Retrying", wait=wait, aim="done")


@campaign.command()
def skip(
    name: NameArgument,
    repo: Annotated[str, typer.Argument(metavar="REPO", help="Its name, path or URL.")],
    step: StepOption = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take a repo out, so that what waits for its step can go on."""
    _act(
        "portfolio_campaign_skip", {"name": name, "repo": _repo(repo), "step": step}, url, token, as_json, did="Skipped"
    )


@campaign.command()
def pause(name: NameArgument, url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False) -> None:
    """Start and merge nothing more until `resume`."""
    _act("portfolio_campaign_pause", {"name": name}, url, token, as_json, did="Holding")


@campaign.command()
def resume(
    name: NameArgument,
    wait: WaitOption = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go on after a pause."""
    _act("portfolio_campaign_resume", {"name": name}, url, token, as_json, did="Resuming", wait=wait, aim="done")


@campaign.command()
def abort(name: NameArgument, url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False) -> None:
    """Cancel what is unmerged, close its pull requests and remove its branches. It says where the commits are kept."""
    _act("portfolio_campaign_abort", {"name": name}, url, token, as_json, did="Cancelling", wait=True, aim="aborted")


@campaign.command()
def revert(
    name: NameArgument,
    wait: WaitOption = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Undo what has merged, dependents first, through the same gates and offers."""
    _act("portfolio_campaign_revert", {"name": name}, url, token, as_json, did="Undoing", wait=wait, aim="reverted")


def _repo(typed: str | None) -> str | None:
    return str(Path(typed).resolve()) if typed and "/" in typed and Path(typed).exists() else typed


def _act(
    tool: str,
    arguments: dict[str, Any],
    url: str | None,
    token: str | None,
    as_json: bool,
    *,
    did: str = "",
    wait: bool = False,
    aim: str = "",
) -> None:
    """With --json it prints the tool's result or, if it waits, the last status."""

    def work(call: Caller, is_own: bool) -> None:
        result = call(tool, **arguments)
        if as_json and not wait:
            print_json(result)
        elif did and not as_json:
            say(f"{did}: {listed(result['items'], NAMED)}." if result["items"] else _WHEN_NONE[did])
        elif not as_json:
            print_effect(result, would=False)
        last = follow(call, result["name"], quiet=as_json) if wait or is_own else None
        if last and (wait or not as_json):
            show(last, as_json, print_status)
        for item, problem in result.get("errors", {}).items():
            print(printable(f"{item}: {problem}"), file=sys.stderr)
        if result.get("errors") or (wait and last and last["state"] != aim):
            raise typer.Exit(1)

    with_pm(work, url, token)
