"""`report`: the fleet's last hours on one screen."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import groupby
from typing import Annotated, Any

import typer

from protoagent.sdk import Client, JsonOption, TokenOption, UrlOption, counted, listed, one_line, say, shorten

from ..reports.causes import advice_in
from .shared import show

SHOWN = 5


def report(
    since: Annotated[str, typer.Option(help="How far back: 12h, 2d, or an ISO time.")] = "12h",
    everything: Annotated[bool, typer.Option("--all", help=f"List every line, and not {SHOWN} of a kind.")] = False,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    result = Client(url, token).call("portfolio_report", since=since)
    show(result, as_json, lambda it: _print(it, 10**9 if everything else SHOWN))


def _print(report: Any, most: int) -> None:
    def section(heading: str, rows: Sequence[Any], line: Callable[[Any], str], count: int = 0) -> None:
        if rows:
            say()
            say(f"{heading} ({count or len(rows)})")
            for text in (text for row in rows[:most] for text in line(row).split("\n")):
                say(f"  {text}")
            if rows[most:]:
                say(f"  and {len(rows) - most} more; --all lists them")

    since = datetime.fromisoformat(report["since"]).astimezone()
    counts = ", ".join(f"{len(report[it])} {it}" for it in ("merged", "released", "blocked", "offered"))
    say(f"Since {since:%Y-%m-%d %H:%M}: {counts}. {cost_of(report['spend'])}")
    section(
        "Merged", report["merged"][::-1], lambda it: _named(it, it.get("pr_url") or it.get("merge_commit", "")[:10])
    )
    section("Merged without files that git ignores", [it for it in report["merged"] if "reason" in it], _with_reason)
    section("Reverted", report["reverted"], lambda it: _named(it, None))
    causes = [list(group) for _, group in groupby(report["blocked"], key=lambda it: it["cause"])]
    section("Blocked", causes, lambda group: _cause(group, most), len(report["blocked"]))
    section(
        "Offered, and not merged yet", report["offered"], lambda it: _named(it, it.get("reason") or it.get("pr_url"))
    )
    section("Held until you act", report["stranded"], _with_reason)
    section(
        "Questions, for `protoagent approvals`", report["questions"], lambda it: f"{it['id']}  {_short(it['title'])}"
    )
    section("Warnings", sorted(report["warnings"].items()), lambda it: f"{listed(it[1], most)}: {_short(it[0], 300)}")
    section("Missing from this report", list(report["errors"].values()), one_line)


def _named(it: Any, note: str | None) -> str:
    return f"{it['board']}:{it['id']}  {_short(it['title'], 60)}" + (f"  ({_short(note)})" if note else "")


def _with_reason(it: Any) -> str:
    return f"{_named(it, None)}\n    {_short(it['reason'], 300)}"


def _cause(group: list[Any], most: int) -> str:
    rest = advice_in(group[0].get("reason", ""))
    lines = [
        f"{len(group)} x {group[0]['cause']}",
        "    " + listed((f"{it['board']}:{it['id']}" for it in group), most),
    ]
    return "\n".join(lines + [f"    {'The first: ' * (len(group) > 1)}{_short(rest, 300)}"] * bool(rest))


def cost_of(spend: Any) -> str:
    runs = counted(spend["runs"], "coder run")
    tokens = f", {spend['tokens']:,} tokens" if spend["tokens"] else ""
    if spend["cost_usd"] is None:
        return f"{runs}{tokens}{', cost unknown' * bool(spend['runs'])}."
    unpriced = f" and {spend['runs_without_cost']} of unknown cost" if spend["runs_without_cost"] else ""
    return f"{runs}{tokens}, ${spend['cost_usd']:.2f}{unpriced}."


def _short(text: str, most: int = 110) -> str:
    return shorten(one_line(text), most)
