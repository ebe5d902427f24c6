"""`feature`: one feature or held item whole, or its diff."""

import sys
from typing import Annotated, Any

import typer

from protoagent.sdk import Client, JsonOption, TokenOption, UrlOption, print_json, printable, say

from .selection import named
from .shared import BoardArgument, show


def feature(
    board: BoardArgument,
    feature_id: Annotated[
        str, typer.Argument(metavar="FEATURE", help="The feature's id, or the label of held work.")
    ] = "",
    diff: Annotated[bool, typer.Option("--diff", help="Print all that it changes.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    client, [(board, feature_id)] = Client(url, token), named([board, *filter(None, [feature_id])])
    if not diff:
        return show(client.call("portfolio_feature", board=board, feature_id=feature_id), as_json, _print_story)
    whole = page = client.call("portfolio_feature_diff", board=board, feature_id=feature_id)
    while offset := page.pop("next_offset", None):
        page = client.call("portfolio_feature_diff", board=board, feature_id=feature_id, offset=offset)
        if page["commit"] == whole["commit"]:
            whole |= {"text": whole["text"] + page["text"], "truncated": page["truncated"]}
        else:  # It has moved, so it is read again.
            whole = page = client.call("portfolio_feature_diff", board=board, feature_id=feature_id)
    return print_json(whole) if as_json else _print_diff(feature_id, whole)


def _print_diff(feature_id: str, diff: Any) -> None:
    """Into a pipe or a file it goes as it is, so that `git apply` takes it."""
    if not diff["text"]:
        return say(f"{feature_id} has changed nothing so far.")
    text = f"commit {diff['commit']}\n\n{diff['text']}\n"
    if sys.stdout.isatty():
        text = "\n".join(printable(line.rstrip("\r").expandtabs()) for line in text.split("\n"))
    sys.stdout.write(text)
    return None


def _print_story(result: Any) -> None:
    it, spend = result["feature"], result["spend"]
    say(f"{it['id']} ({it['state']}): {it['title']}")
    if it["state"] != "held":
        cost = "cost unknown" if spend.get("cost_usd") is None else f"${spend['cost_usd']:.2f}"
        offered = f" at {it['commit'][:10]}" if it.get("commit") else ""
        say(f"{it.get('pr_url') or result['branch']}{offered}; coder runs: {spend.get('runs', 0)}; {cost}")
    timeline = "\n".join(f"{event['at'][:19].replace('T', ' ')}  {event['text']}" for event in result["timeline"])
    parts = {
        "Why": it.get("reason"),
        "Waits for": "\n".join(map(_blocker_line, it.get("blockers", ()))),
        "Spec": it.get("spec"),
        "Acceptance criteria": it.get("acceptance_criteria"),
        "Timeline (UTC)": timeline,
        "Log": result["log"],
    }
    for heading, text in parts.items():
        if text:
            say()
            say(heading)
            for line in text.rstrip().splitlines():
                say(f"  {line.expandtabs()}")


def _blocker_line(it: Any) -> str:
    named = f"{it['board']}:{it['feature']} " if it["board"] else ""
    return f"{it['link']}: {named}({it['status']}) {it.get('reason', '')}".rstrip()
