"""How much each project matters: its size, its activity, whether it ships, and what depends on it. Pure."""

import math
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from protoagent.sdk import Model, counted

from ..workspaces import Workspaces
from .layout import is_dockerfile, is_under

SAMPLE_WEIGHT = 0.2
LARGE_FILES = 500
BUSY_COMMITS = 100
MANY_DEPENDENTS = 8

_SAMPLE = re.compile(
    r"(^|/)((old[-_]?)?docs?|examples?|samples?|demos?|playground|sandbox|tutorials?|templates?|bench(es|marks?)?"
    r"|tests?|e2e|archived?|deprecated|\.devcontainer)(/|$)",
    re.IGNORECASE,
)
_DEPLOYS = re.compile(r"Procfile|serverless\.ya?ml|Chart\.yaml|(fly|netlify|wrangler)\.toml|vercel\.json|app\.yaml")
_PROGRAM = re.compile(r"Program\.[cf]s|main\.(go|rs|dart)|(__main__|manage)\.py|\w*Application\.(java|kt)|config\.ru")


class Stakes(Model):
    weight: float
    """From 1 to 4, or 0.2 for a test, a sample or documentation."""
    ships: bool
    dependents: int
    why: str


@dataclass(frozen=True)
class Facts:
    files: Sequence[str]
    commits_12m: int | None


def is_sample(path: str) -> bool:
    """A Java package such as com/example is not one."""
    return _SAMPLE.search(re.split(r"(?:^|/)src/", path)[0]) is not None


def stakes_of(projects: Mapping[str, Facts], workspaces: Workspaces) -> dict[str, Stakes]:
    """By folder. What a shipped project needs ships with it."""
    samples = {it for it in projects if is_sample(it) or workspaces.is_test_project(it)}
    real = [it for it in projects if it not in samples]
    shipped = workspaces.with_needs(it for it in real if any(map(_ships, projects[it].files)))
    dependents = dict.fromkeys(projects, 0)
    for folder in real:
        for needed in workspaces.with_needs([folder]).intersection(projects) - {folder}:
            dependents[needed] += 1
    stakes = {
        folder: Stakes(weight=SAMPLE_WEIGHT, ships=False, dependents=0, why="a test, a sample or documentation")
        if folder in samples
        else _weigh(facts, folder in shipped, dependents[folder])
        for folder, facts in projects.items()
    }
    # A folder around others holds what they share, such as the lock file, CI and the README.
    for folder in real:
        inside = [stakes[it] for it in real if it != folder and is_under(it, folder)]
        if inside:
            own = stakes[folder]
            own.weight, own.ships = max(it.weight for it in (own, *inside)), any(it.ships for it in (own, *inside))
            own.why = f"holds what {len(inside)} {'project shares' if len(inside) == 1 else 'projects share'}"
    return stakes


def _ships(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(is_dockerfile(name) or _DEPLOYS.fullmatch(name) or _PROGRAM.fullmatch(name)) and not is_sample(path)


def _weigh(facts: Facts, ships: bool, dependents: int) -> Stakes:
    def share(number: int, whole: int) -> float:
        return min(math.log1p(number) / math.log1p(whole), 1)

    files, commits = len(facts.files), facts.commits_12m or 0
    weight = 1 + ships + share(dependents, MANY_DEPENDENTS)
    weight += (share(files, LARGE_FILES) + share(commits, BUSY_COMMITS)) / 2
    reasons = ["ships"] * ships + [f"needed by {dependents}"] * bool(dependents)
    reasons += [counted(files, "file")]
    reasons += [f"{counted(commits, 'commit')} in a year"] * (facts.commits_12m is not None)
    return Stakes(weight=round(weight, 2), ships=ships, dependents=dependents, why=", ".join(reasons))
