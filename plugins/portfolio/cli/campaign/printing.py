"""A campaign's preview and status for people. Each stays a screen or so at a thousand repos."""

from itertools import groupby
from typing import Any

from protoagent.sdk import counted, listed, one_line, print_table, say, shorten

from ...reports.causes import advice_in
from ..morning import cost_of

STATES = ("waiting", "building", "offered", "merged", "unchanged", "failed", "skipped", "cancelled", "reverted")
NAMED = 10
DIFF_LINES = 60
DIFFS = 10
_OUTCOMES = {
    "changed": "would change",
    "unchanged": "nothing to do in",
    "failed": "would fail in",
    "needs_coder": "a coder would work in",
    "later": "waits for unmerged work, so not tried in",
}


def print_effect(effect: Any, *, would: bool) -> None:
    verbs = (
        {"add": "add", "redo": "redo", "drop": "drop"}
        if would
        else {"add": "Added", "redo": "Redoing", "drop": "Dropped"}
    )
    for key, verb in verbs.items():
        if effect[key]:
            items = f"{counted(len(effect[key]), 'item')}: {listed(effect[key], NAMED)}"
            say(f"{'Applying it would ' * would}{verb} {items}")
    if effect["stay_merged"]:
        say(f"These have merged, and stay as they are: {listed(effect['stay_merged'], NAMED)}")
    if not any(effect[key] for key in verbs):
        say(f"{effect['name']} already has these items; none is added, redone or dropped.")
    if effect["paused"]:
        say(f"It stays paused until `protoagent campaign resume {effect['name']}`. {effect['paused']}")


def print_preview(preview: Any, *, whole: bool) -> None:
    say(f"{preview['name']}: {counted(len(preview['steps']), 'step')} in {counted(len(preview['repos']), 'repo')}")
    most = 10**6 if whole else NAMED
    for where, repos in preview["destinations"].items():
        say(f"  merges into {where}: {listed(repos, most)}")
    for step in preview["steps"]:
        say()
        say(f"{step['id']}: {step['title']}" + (f"  (after {'; '.join(step['needs'])})" if step["needs"] else ""))
        for number, repos in enumerate(step["waves"], 1):
            say(f"  {f'wave {number}: ' * (len(step['waves']) > 1)}{listed(repos, most)}")
        for repo, others in list(step["after"].items())[:most]:
            say(f"  {repo} goes after {listed(others, most)}")
        outcomes = sorted(
            (it for it in preview["outcomes"] if it["step"] == step["id"]), key=lambda it: -len(it["repos"])
        )
        for number, it in enumerate(outcomes):
            if number >= DIFFS and it["outcome"] == "changed" and not whole:
                continue
            say()
            say(f"  {_OUTCOMES[it['outcome']]} {counted(len(it['repos']), 'repo')}: {listed(it['repos'], most)}")
            lines = it["text"].splitlines()
            for line in lines if whole else lines[:DIFF_LINES]:
                say(f"    {line.expandtabs()}")
            if it["truncated"] or (lines[DIFF_LINES:] and not whole):
                say("    ... and more" + "; --all shows it" * (not whole))
        if not whole and (hidden := sum(it["outcome"] == "changed" for it in outcomes[DIFFS:])):
            say(f"  {hidden} other diffs are left out; --all shows them.")
    say()
    print_effect(preview, would=True)


def headline(status: Any) -> str:
    counts = ", ".join(f"{status['counts'][it]} {it}" for it in STATES if it in status["counts"])
    state = {"waiting": "waiting for you", "running": "being reverted" if status.get("reverting") else "running"}
    of_revert = status.get("reverting") and status["state"] in ("waiting", "paused")
    subject = f"The revert of {status['name']}" if of_revert else status["name"]
    return f"{subject} is {state.get(status['state'], status['state'])}: {counts}."


def print_status(status: Any) -> None:
    say(f"{headline(status)} {cost_of(status['spend'])}")
    for reason in status["reasons"]:
        say(reason)
    if forecast := status["forecast"]:
        cost = "" if forecast["cost_usd"] is None else f" and ${forecast['cost_usd']:.2f}"
        say(f"At this pace, the rest takes about {max(round(forecast['seconds'] / 60), 1)} min{cost}.")
    say()
    columns = [it for it in STATES if it in status["counts"]]
    print_table(
        ["step", "wave", *columns],
        [(it["step"], it["wave"], *(it["counts"].get(state, 0) for state in columns)) for it in status["waves"]],
    )
    for failure in status["failures"][:NAMED]:
        say()
        say(f"{len(failure['items'])} failed: {failure['cause']}")
        say(f"  {listed(failure['items'], NAMED)}")
        if not status.get("reverting") and (rest := advice_in(failure["example"])):
            say(f"  {'The first: ' * (len(failure['items']) > 1)}{shorten(one_line(rest), 300)}")
    if status["failures"][NAMED:]:
        say(f"There are {len(status['failures']) - NAMED} more causes; --json has them.")
    for state, rows in groupby(sorted(status["items"], key=lambda it: it["state"]), key=lambda it: it["state"]):
        told = [
            it
            for it in rows
            if state == "offered" or (state in ("cancelled", "reverted") and "refs/kept" in it["reason"])
        ]
        if told:
            say()
        for it in told[:NAMED]:
            where = f"({it['board']}:{it['feature']})"
            say(" ".join(filter(None, (f"{state}:", it["step"], it["name"], where, it["pr_url"], it["reason"]))))
        if told[NAMED:]:
            say(f"and {len(told) - NAMED} more; --json lists them.")
    _print_next(status)


def _print_next(status: Any) -> None:
    name, counts, hints = status["name"], status["counts"], []
    if status["resting"] and counts.get("offered") and status["state"] != "paused":
        offers = "the offers, which undo the change" if status.get("reverting") else "the offers"
        hints.append(f"`protoagent campaign merge {name}` merges {offers}.")
    if status["resting"] and counts.get("failed") and status.get("reverting"):
        hints.append(f"Undo those by hand and use `protoagent campaign retry {name}`; `skip {name} REPO` keeps one.")
    elif status["resting"] and counts.get("failed"):
        hints.append(
            f"Mend the file and apply it again, or use `protoagent campaign retry {name}` or `skip {name} REPO`."
        )
    if status["state"] == "paused":
        hints.append(f"`protoagent campaign resume {name}` goes on.")
    if status["others"]:
        hints.append(f"Other campaigns: {listed(status['others'], NAMED)}.")
    for line in ["", *hints] if hints else ():
        say(line)
