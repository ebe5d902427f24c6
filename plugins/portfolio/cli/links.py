"""`link`, `plan` and `autodispatch`."""

from typing import Annotated, Any

import typer

from protoagent.sdk import BadInput, Client, JsonOption, PeerError, TokenOption, UrlOption, print_table, say

from .mermaid import mermaid_lines
from .shared import CriteriaOption, FilesOption, PriorityOption, show, show_warnings

ENDS = ("from_board", "from_feature", "to_board", "to_feature")


def link(
    ends: Annotated[
        list[str] | None,
        typer.Argument(metavar="BOARD:WAITER BOARD:BLOCKER", help="What waits, then what it waits for."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="With --spec: hold this work until its blockers merge.")] = None,
    spec: Annotated[str | None, typer.Option(help="What to build then.")] = None,
    criteria: CriteriaOption = None,
    files: FilesOption = None,
    priority: PriorityOption = None,
    note: Annotated[str | None, typer.Option(help="Why it waits.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="LINK", help="Remove this link instead.")] = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """For held work, WAITER is a label of your choice, which later links can name as their blocker."""
    words = [word for end in ends for word in end.split(":", 1)] if ends and len(ends) == 2 else ends or []
    if len(words) != (0 if remove else 4):
        raise BadInput("Name both ends, as in `protoagent link web:render api:bd-1a2b`, or pass only --remove LINK.")
    result = Client(url, token).call(
        "portfolio_link",
        **dict(zip(ENDS, words, strict=False)),
        title=title,
        spec=spec,
        acceptance_criteria=criteria,
        files_to_modify=files,
        priority=priority,
        note=note,
        remove=remove,
    )
    show(result, as_json, print_link)
    for warning in () if as_json else result.get("warnings", ()):
        say(warning)


def print_link(result: Any) -> None:
    if "removed" in result:
        say(f"Removed {result['removed']}.")
        return
    it = result["link"]
    verb = "was already sent, ahead of" if it["dispatched"] else "is held until" if it["planned"] else "waits for"
    merges = " merges" if verb == "is held until" else ""
    say(f"{it['id']}: {it['from_board']}:{it['from_feature']} {verb} {it['to_board']}:{it['to_feature']}{merges}.")


def plan(
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print the graph as a Mermaid flowchart.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    if mermaid:
        show(Client(url, token).request("GET", "/api/plugins/portfolio/diagram"), as_json, _print_mermaid)
    else:
        show(Client(url, token).call("portfolio_plan"), as_json, print_plan)


def _print_mermaid(diagram: Any) -> None:
    for line in mermaid_lines(diagram):
        say(line)


def print_plan(result: Any) -> None:
    if not result["links"]:
        say("There are no links yet; `protoagent link` adds one.")
        return
    rows = [
        (
            it["id"],
            f"{it['from_board']}:{it['from_feature']}",
            f"{it['to_board']}:{it['to_feature']}",
            it["status"] + (f" ({it['to_state']})" if it["to_state"] else ""),
            f"sent as {it['dispatched_feature'] or '?'}" if it["dispatched"] else "held" if it["planned"] else "",
        )
        for it in result["links"]
    ]
    print_table(["link", "waiter", "blocker", "status", "work"], rows)
    if ready := [f"{it['board']}:{it['feature']}" for it in result["ready_to_dispatch"]]:
        say(f"Ready to dispatch: {', '.join(ready)}")
    for reason in dict.fromkeys(it["reason"] for it in result["links"] if "reason" in it):
        say(reason)
    for it in result.get("at_risk", ()):
        say(f"{it['board']}:{it['feature']} went out before {it['blocker']} was reverted; check that it still works.")
    for board, error in result.get("errors", {}).items():
        show_warnings(board, {"warnings": [error]})


def autodispatch(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be sent.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    result = Client(url, token).call("portfolio_autodispatch", dry_run=dry_run)
    show(result, as_json, _print_autodispatch)
    if errors := dict.fromkeys(it["error"] for it in result["errors"]):
        raise PeerError(f"Some work is still held, and is safe to send again: {' '.join(errors)}")


def _print_autodispatch(result: Any) -> None:
    sent = result["dispatched"] + result["would_dispatch"]
    if sent:
        rows = [(it["link"], it["board"], it.get("feature", "(dry run)"), it["title"]) for it in sent]
        print_table(["link", "board", "feature", "title"], rows)
    elif not result["errors"]:
        say("No held work is due.")
