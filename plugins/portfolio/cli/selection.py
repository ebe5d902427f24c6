"""Running a tool on several features: those that are named, or all in one state."""

import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from protoagent.sdk import BadInput, Client, ProtoagentError, print_json, printable, say

Targets = Annotated[
    list[str] | None,
    typer.Argument(metavar="BOARD ID...", help="Ids or labels, also as BOARD:ID. With --state, only boards."),
]
StateOption = Annotated[
    str | None, typer.Option(help="All work in this state, such as blocked or held, on the boards named or on all.")
]
STATES = ("held", "backlog", "ready", "in_progress", "in_review", "blocked", "done", "cancelled")


def for_each(
    client: Client, tool: str, words: list[str] | None, state: str | None, as_json: bool, **arguments: Any
) -> None:
    """One that fails does not stop the rest. With one id, `--json` prints the tool's own result."""
    errors: list[str] = []
    targets = list(_in_state(client, words or [], state, errors)) if state else named(words or [])
    if len(targets) == 1 and not state:
        result = client.call(tool, board=targets[0][0], feature_id=targets[0][1], **arguments)
        return print_json(result) if as_json else _print_state(result)
    results = []
    for board, feature_id in targets:
        try:
            results.append(client.call(tool, board=board, feature_id=feature_id, **arguments))
        except ProtoagentError as error:
            errors.append(f"{board}:{feature_id}: {error.detail}")
        else:
            if not as_json:
                _print_state(results[-1])
    if as_json:
        print_json({"results": results, "errors": errors})
    elif not (targets or errors):
        say(f"Nothing is {state}.")
    for problem in errors:
        print(printable(problem), file=sys.stderr)
    if errors:
        raise typer.Exit(1)
    return None


def named(words: list[str]) -> list[tuple[str, str]]:
    """A first word with no colon is the board of the ids after it."""
    if words and all(":" in word for word in words):
        return list(dict.fromkeys(word.partition(":")[::2] for word in words))
    if len(words) < 2:
        raise BadInput("Name a board and one or more ids, as in `api bd-1a2b`, or pass --state.")
    return [(words[0], it) for it in dict.fromkeys(words[1:])]


def _in_state(client: Client, boards: list[str], state: str, errors: list[str]) -> Iterator[tuple[str, str]]:
    state = {"offered": "in_review", "building": "in_progress"}.get(state.lower(), state.lower().replace("-", "_"))
    if state == "held":
        wanted = {name.lower() for name in boards}
        plan = client.call("portfolio_plan")
        held = [(it["board"], it["label"]) for it in plan["held"]]
        held += [(it["board"], it["feature"]) for it in plan["blocked"] if it.get("on_hold")]
        yield from (it for it in held if not wanted or it[0].lower() in wanted)
        return
    if state not in STATES:
        raise BadInput(f"--state should be one of {', '.join(STATES)}.")
    for row in client.call("portfolio_rollup", boards=boards)["boards"]:
        if "error" in row:
            errors.append(row["error"])
        else:
            page = client.call("portfolio_board_read", board=row["board"], state=state, limit=100_000)
            yield from ((row["board"], it["id"]) for it in page["features"])


def _print_state(result: Any) -> None:
    say(f"{result['board']}:{result['feature']['id']} is {result['feature']['state']}.")
