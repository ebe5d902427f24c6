"""Which standing team a repo belongs to, and which of `up`'s options are that team's."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import count

from protoagent.sdk import BadInput, listed

from ...forges.api import Source


def name_teams(
    repos: Iterable[Source], standing: Mapping[str, Source], is_free: Callable[[str, Source], bool]
) -> dict[str, Source]:
    """A repo keeps the team that it has. A new team is named after its repo, with a number if that name is taken."""
    names = {repo.identity: name for name, repo in standing.items()}
    chosen: set[str] = set()
    teams = {}
    for repo in repos:
        if repo.identity not in names:
            name = next(it for it in names_for(repo.name) if it.lower() not in chosen and is_free(it, repo))
            names[repo.identity] = name
            chosen.add(name.lower())
        teams[names[repo.identity]] = repo
    return teams


def name_team(
    name: str, repos: Sequence[Source], standing: Mapping[str, Source], is_free: Callable[[str, Source], bool]
) -> dict[str, Source]:
    """The team of one repo, under the name that a person chose."""
    if len(repos) != 1:
        raise BadInput("A name is for the team of one repo; give exactly one.")
    present = next((team for team, repo in standing.items() if repo.identity == repos[0].identity), None)
    if present and present.lower() != name.lower():
        raise BadInput(f"{repos[0].location} already has the team {present}; to name it anew, remove that one first.")
    if not (present or is_free(name, repos[0])):
        raise BadInput(f"{name} is the name of another team, or of a removed one; choose another.", code="name_taken")
    return {present or name: repos[0]}


def per_team(given: Sequence[str], teams: Collection[str]) -> dict[str, str]:
    """Each team's value of one option. `TEAM=VALUE` is for that team, and wins over a plain `VALUE`."""
    spelled = {team.lower(): team for team in teams}
    general: dict[str, str] = {}
    own = {}
    for value in given:
        name, equals, rest = value.partition("=")
        # Variables are written in capitals. A misspelt team would otherwise make a gate that cannot fail.
        names_a_team = equals and (name in teams or re.fullmatch(r"[\w-]*[a-z][\w-]*", name))
        if not names_a_team:
            general = dict.fromkeys(teams, value)
        elif name.lower() in spelled:
            own[spelled[name.lower()]] = rest
        else:
            raise BadInput(
                f"{name} is not one of these teams ({listed(teams)}); to set a variable, write `env {name}=...`."
            )
    return general | own


def names_for(repo_name: str) -> Iterable[str]:
    plain = unicodedata.normalize("NFKD", repo_name).encode("ascii", "ignore").decode()
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", plain).strip("-")[:56] or "team"
    return (name if number == 1 else f"{name}-{number}" for number in count(1))
