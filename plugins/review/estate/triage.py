"""How neglected a project looks. It is worked out from discovery's facts, and says nothing of the code."""

from collections.abc import Collection
from datetime import date
from typing import Literal

from protoagent.sdk import Model

from .history import Activity

POINTS = {
    "stale_365": 3,
    "stale_180": 2,
    "stale_90": 1,
    "no_commits_12m": 1,
    "no_readme": 2,
    "no_architecture_doc": 1,
    "no_ci": 1,
    "no_tests_dir": 1,
    "no_licence": 1,
    "eol_runtime": 3,
}
SIGNS = ("has_readme", "has_architecture_doc", "has_ci", "has_tests_dir", "has_licence")


class Triage(Model):
    score: int
    band: Literal["high", "medium", "low"]
    reasons: list[str]


def triage(activity: Activity, signs: Collection[str], end_of_life: bool, as_of: date) -> Triage:
    idle_days = (as_of - activity.last_commit_date).days if activity.last_commit_date else 0
    reasons = [f"stale_{days}" for days in (365, 180, 90) if idle_days >= days][:1]
    reasons += ["no_commits_12m"] * (activity.commits_12m == 0)
    reasons += [sign.replace("has_", "no_") for sign in SIGNS if sign not in signs]
    reasons += ["eol_runtime"] * end_of_life
    score = sum(POINTS[reason] for reason in reasons)
    return Triage(score=score, band="high" if score >= 6 else "medium" if score >= 3 else "low", reasons=reasons)
