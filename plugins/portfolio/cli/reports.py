"""`rollup` and `diff`."""

from typing import Annotated, Any

import typer

from protoagent.sdk import Client, JsonOption, TokenOption, UrlOption, print_table, say

from .shared import BoardsArgument, show, show_warnings

LANES = ("backlog", "ready", "in_progress", "in_review", "blocked", "done", "cancelled")


def rollup(
    names: BoardsArgument = None, url: UrlOption = None, token: TokenOption = None, as_json: JsonOption = False
) -> None:
    show(Client(url, token).call("portfolio_rollup", boards=",".join(names or [])), as_json, print_rollup)


def print_rollup(result: Any) -> None:
    read = [row for row in result["boards"] if "error" not in row]
    counts = [(row["board"], row["counts"]) for row in read] + [("all", result["totals"])] * (len(read) != 1)
    print_table(["board", *LANES], [(name, *(lanes.get(lane, 0) for lane in LANES)) for name, lanes in counts])
    whys: dict[tuple[str, str, str, str], list[str]] = {}
    for kind in ("blocked", "stuck", "critical_path", "offered"):
        for row in read:
            for item in row.get(kind, ()):
                feature = (
                    row["board"],
                    item["id"],
                    item["title"],
                    item.get("reason") or item.get("pr_url") or item["state"],
                )
                whys.setdefault(feature, []).append(kind.replace("_", " "))
    if whys:
        say()
        items = [(*it[:2], ", ".join(why), *it[2:]) for it, why in whys.items()]
        print_table(["board", "id", "why", "title", "note"], items)
    if omitted := sum(row["omitted"] for row in read):
        say(f"{omitted} more are left out; `protoagent board NAME` lists them.")
    for row in result["boards"]:
        show_warnings(row["board"], {"warnings": [row["error"]]} if "error" in row else row)
    show_warnings("PM", result)


def diff(
    names: BoardsArgument = None,
    reader: Annotated[str | None, typer.Option(help="Each reader has its own baseline (default).")] = None,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    show(Client(url, token).call("portfolio_diff", boards=",".join(names or []), reader=reader), as_json, print_diff)


def print_diff(result: Any) -> None:
    rows = [
        (board, kind.replace("_", " "), item["id"], item["title"], item.get("reason") or item.get("pr_url"))
        for board, changes in result["changes"].items()
        for kind, items in changes.items()
        for item in items
    ]
    if rows:
        print_table(["board", "change", "id", "title", "note"], rows)
    if result["baselined"]:
        say(f"Recorded a baseline for {', '.join(result['baselined'])}; the next diff shows what changes.")
    for board, error in result["errors"].items():
        show_warnings(board, {"warnings": [error]})
    if not any(result.values()):
        say("Nothing has changed.")
