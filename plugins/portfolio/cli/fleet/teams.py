"""`teams`, and its subcommands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from protoagent.sdk import Client, JsonOption, TokenOption, UrlOption, print_table, say

from ..shared import REPO_HELP, full_repo, show

teams = typer.Typer(rich_markup_mode=None)

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The team's name, which is also its board's.")]


@teams.callback(invoke_without_command=True)
def list_teams(
    context: typer.Context, url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False
) -> None:
    if context.invoked_subcommand is None:
        show(Client(url, token).call("portfolio_teams"), as_json, _print_teams)
    else:
        given = {name: value for name, value in context.params.items() if value}
        context.default_map = {context.invoked_subcommand: given}


@teams.command()
def spinup(
    name: NameArgument,
    repo: Annotated[str, typer.Argument(metavar="REPO", help=REPO_HELP)],
    template: Annotated[Path | None, typer.Option(help="A config file to make the team from.")] = None,
    gate: Annotated[str | None, typer.Option(metavar="COMMAND", help="Must pass before a branch is offered.")] = None,
    coder: Annotated[str | None, typer.Option(help="A delegate's name, a preset or a shell command.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: a free one.")] = None,
    auto_merge: Annotated[bool | None, typer.Option(help="Merge each offer once the merged result passes.")] = None,
    auto_dispose: Annotated[bool, typer.Option(help="Let autodispose take it once it is drained.")] = True,
    shared_board: Annotated[bool, typer.Option("--shared-board", help="Use the repo's .beads as its board.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start a team for a repo."""
    result = Client(url, token).call(
        "portfolio_spinup_team",
        name=name,
        repo=full_repo(repo),
        template=template and _full(template),
        gate=gate,
        coder=coder,
        port=port,
        auto_merge=auto_merge,
        auto_dispose=auto_dispose,
        shared_board=shared_board,
    )
    show(result, as_json, _print_spinup)


@teams.command()
def teardown(
    name: NameArgument,
    force: Annotated[bool, typer.Option("--force", help="Even with open work, which is archived.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Stop a spawned team and archive its board."""
    show(Client(url, token).call("portfolio_teardown_team", name=name, force=force), as_json, _print_disposed)


@teams.command()
def autodispose(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say which would go.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Dispose of the spawned teams whose boards are drained."""
    show(Client(url, token).call("portfolio_autodispose", dry_run=dry_run), as_json, _print_autodispose)


def _full(path: Path) -> str:
    return str(path if str(path).startswith("~") else path.absolute())


def _print_teams(result: Any) -> None:
    if not result["teams"]:
        say("No team is spun up; `protoagent teams spinup` starts one, and `protoagent boards` lists standing teams.")
        return
    columns = ["team", "repo", "url", "pid", "running", "auto_dispose", "drained"]
    cells = [[it[column] for column in columns] for it in result["teams"]]
    print_table(columns, ([("no", "yes")[it] if isinstance(it, bool) else it for it in row] for row in cells))
    for team in result["teams"]:
        if "error" in team:
            say(f"{team['team']}: {team['error']}")


def _print_spinup(result: Any) -> None:
    say(f"{result['team']} is {'ready' if result['created'] else 'already running'} at {result['url']}.")
    for note in result.get("notes", []):
        say(note)


def _print_disposed(result: Any) -> None:
    say(f"{result['team']} is disposed of, and archived in {result['archive']}.")
    for workspace in result.get("kept_worktrees", []):
        say(f"Kept, as it may hold work that did not merge: {workspace}")


def _print_autodispose(result: Any) -> None:
    for disposed in result.get("archives", []):
        _print_disposed(disposed)
    for name in result["would_dispose"]:
        say(f"{name} would be disposed of.")
    for kept in result["kept"]:
        say(f"{kept['team']} is kept. {kept['reason']}")
    if not any(result.values()):
        say("No team is spun up.")
