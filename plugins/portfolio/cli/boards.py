"""The commands that list, read and pause boards, and send them work."""

from functools import partial
from typing import Annotated, Any

import typer

from protoagent.sdk import BadInput, Client, JsonOption, PeerError, TokenOption, UrlOption, print_table, say, shorten

from .shared import (
    BoardArgument,
    BoardsArgument,
    CriteriaOption,
    FilesOption,
    PriorityOption,
    SpecFileOption,
    read_spec,
    show,
    show_warnings,
)

TITLE_WIDTH = 60


def boards(url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False) -> None:
    show(Client(url, token).call("portfolio_boards"), as_json, print_boards)


def print_boards(result: Any) -> None:
    if not result["boards"]:
        say("There are no boards yet. Run `protoagent up REPO`, or `protoagent fleet add NAME URL`.")
        return
    rows = [(it["board"], it["url"], it.get("error", "reachable")) for it in result["boards"]]
    print_table(["board", "url", "status"], rows)


def dispatch(
    board: BoardArgument,
    words: Annotated[list[str] | None, typer.Argument(metavar="TITLE [SPEC]", help="The title, then the spec.")] = None,
    title: Annotated[str | None, typer.Option(help="The title, as an option.")] = None,
    spec: Annotated[str | None, typer.Option(help="What to build.")] = None,
    spec_file: SpecFileOption = None,
    issue: Annotated[str | None, typer.Option(metavar="URL", help="Build this issue of the board's repo.")] = None,
    criteria: CriteriaOption = None,
    files: FilesOption = None,
    priority: PriorityOption = None,
    foundation: Annotated[bool, typer.Option("--foundation", help="Other work builds on it.")] = False,
    key: Annotated[str | None, typer.Option(help="The same key gives the same feature, for ever.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Create it even if one with this title is open.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    rest = iter(words or [])
    title = title or next(rest, None)
    spec = spec or (read_spec(spec_file) if spec_file else next(rest, None))
    if next(rest, None) is not None:
        raise BadInput("There are too many arguments; put quotes around the title and the spec.")
    result = Client(url, token).call(
        "portfolio_dispatch",
        board=board,
        title=title,
        spec=spec,
        issue=issue,
        acceptance_criteria=criteria,
        files_to_modify=files,
        priority=priority,
        foundation=foundation,
        key=key,
        force=force,
    )
    show(result, as_json, partial(print_dispatched, of_issue=bool(issue)))


def print_dispatched(result: Any, *, of_issue: bool = False) -> None:
    made, verb = result["feature"], "now has" if result["created"] else "already has"
    say(f"{result['board']} {verb} {made['id']} ({made['state']}): {made['title']}")
    if of_issue and not result["created"]:
        say("An issue becomes one feature only. To have more built, dispatch a title and a spec.")
    elif not result["created"]:
        say("It was left as it is. --force makes another, and `protoagent edit` changes this one.")


def board(
    board: BoardArgument,
    state: Annotated[str | None, typer.Option(help="Only this lane.")] = None,
    limit: Annotated[int | None, typer.Option(help="Features on a page (100).")] = None,
    cursor: Annotated[str | None, typer.Option(help="Where the page before ended.")] = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    result = Client(url, token).call("portfolio_board_read", board=board, state=state, limit=limit, cursor=cursor)
    show(result, as_json, _print_board)


def _print_board(result: Any) -> None:
    rows = [
        (it["id"], it["state"], f"P{it['priority']}", shorten(it["title"], TITLE_WIDTH), it["reason"] or it["pr_url"])
        for it in result["features"]
    ]
    if rows:
        print_table(["id", "state", "pri", "title", "note"], rows)
    else:
        say(f"{result['board']} has no such features.")
    if result["next_cursor"]:
        say(f"{len(rows)} of {result['total']}. For the next page, add --cursor {result['next_cursor']}")
    show_warnings(result["board"], result)


def pause(
    names: BoardsArgument = None, url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False
) -> None:
    """Coders that are running finish. No other starts, and nothing auto-merges, until `resume`."""
    _switch(Client(url, token).call("portfolio_pause", boards=",".join(names or [])), as_json)


def resume(
    names: BoardsArgument = None, url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False
) -> None:
    _switch(Client(url, token).call("portfolio_resume", boards=",".join(names or [])), as_json)


def _switch(result: Any, as_json: bool) -> None:
    lines = [f"{state.capitalize()}: {', '.join(result[state])}" for state in ("paused", "resumed") if result[state]]
    show(result, as_json, lambda _: say("".join(lines) or "No team changed."))
    if result["errors"]:
        raise PeerError(" ".join(result["errors"].values()))
