"""What `up` says of the teams, from the result of `portfolio_status`."""

import os
import sys
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from protoagent.sdk import OPEN_MODE_ALLOWS, listed, print_table, say

from ....delegates.api import installed_presets
from .detach import PM_LOG

K = TypeVar("K", bound=Hashable)

MOST_ROWS = 40


def introduce(status: Any, root: Path, link: str) -> None:
    url = status["pm"]["url"]
    say(f"The PM is at {url}. Each team's config and log are in {root / 'members' / 'NAME'}.")
    say()
    print_teams(status)
    say(f"Coders found on PATH, for --coder NAME: {', '.join(installed_presets()) or 'none'}.")
    if is_open(link):
        say(f"The console is at {link}")
        warn_of_open_mode()
    elif _prints_to_a_log(root):
        say(f"The console is at {url}/, and `protoagent console` prints a link that signs in.")
    else:
        say(f"The console is at {link}")
        say("That link signs in once, within ten minutes; `protoagent console` prints another.")
    for team in status["teams"][:1]:
        say(f'To give it work, try: protoagent dispatch {team["team"]} "A title" "What to build"')


def is_open(link: str) -> bool:
    """Only a daemon that has a token puts a code in the link to its console."""
    return "#" not in link


def warn_of_open_mode() -> None:
    say(f"Warning: the PM has no token, so {OPEN_MODE_ALLOWS}. The next start by `up` without --open has a token.")


def _prints_to_a_log(root: Path) -> bool:
    """Others may read systemd's journal or be sent the PM's log, and the first to use a link is signed in."""
    output = os.fstat(sys.stdout.fileno())
    if (log_file := root / PM_LOG).exists() and os.path.samestat(output, log_file.stat()):
        return True
    return os.environ.get("JOURNAL_STREAM") == f"{output.st_dev}:{output.st_ino}"


def print_teams(status: Any) -> None:
    teams = [it for it in status["teams"] if it["kind"] != "remote"]
    if len(teams) > MOST_ROWS:
        alike = _grouped((_settings(it), it["team"]) for it in teams)
        rows = [(listed(names, 3), *settings) for settings, names in alike.items()]
        print_table(["teams", "forge", "base", "gate", "merges"], rows)
        say(f"There are {len(teams):,} teams; `protoagent status --all` lists each with its repo.")
    elif teams:
        rows = [(it["team"], it["repo"], *_settings(it)) for it in teams]
        print_table(["team", "repo", "forge", "base", "gate", "merges"], rows)
    say()
    if status["coders"]:
        say(f"Coders at once, in all teams together: {status['coders']['max']}.")
    for kind, detail in (sandboxes := status.get("sandboxes", {})).items():
        names = listed([it["team"] for it in teams if it.get("sandbox") == kind], 5)
        say(f"The sandbox{f' of {names}' if len(sandboxes) > 1 else ''} is {detail}")
    if idle := [it["team"] for it in teams if it["state"] != "down" and not it["has_coder"]]:
        say(f"With no --coder, {listed(idle)} will build nothing, and only watch for merges of feat/ID branches.")
    print_troubles(status)


def print_troubles(status: Any) -> None:
    """Teams that have the same trouble share a line."""
    teams = status["teams"]
    for warning in status.get("warnings", []):
        say(f"Warning: {warning}")
    missing = _grouped((pair, it["team"]) for it in teams for pair in it.get("missing", {}).items())
    for (what, why), names in missing.items():
        say(f"Warning: the {what} of {listed(names, 5)} will not start: {why}")
    warned = _grouped((text, it["team"]) for it in teams for text in it.get("warnings", []))
    lines = [f"Warning: {listed(names, 5)}: {text}" for text, names in warned.items()]
    failed = _grouped((it["error"], it["team"]) for it in teams if "error" in it)
    errors = [f"{listed(names, 5)}: {text}" for text, names in failed.items()]
    for kind in (lines, errors):
        for line in kind[:MOST_ROWS]:
            say(line)
        if len(kind) > MOST_ROWS:
            say(f"{len(kind) - MOST_ROWS:,} more like these are in `protoagent status --json`.")


def _settings(team: Any) -> tuple[str, ...]:
    merges = "automatically" if team["auto_merge"] else "by hand"
    return team["forge"] or "unknown", team["base"] or "unknown", team["gate"] or "none", merges


def _grouped(pairs: Iterable[tuple[K, str]]) -> dict[K, list[str]]:
    groups: dict[K, list[str]] = {}
    for key, name in pairs:
        groups.setdefault(key, []).append(name)
    return groups
