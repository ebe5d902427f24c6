"""When each project last changed, from one pass over the history."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from .snapshot import Snapshot, readable

LAST_DAY = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class Activity:
    """None is what a shallow or absent history cannot say."""

    last_commit_date: date | None
    commits_12m: int | None


async def read_log(snapshot: Snapshot) -> str:
    """A merge lists only the files that differ from every parent, which is how a subtree's import shows."""
    options = ("--format=%x00%x00%H %ct", "--name-only", "-z", "--no-renames", "--diff-merges=combined")
    return readable(await snapshot.git.run("log", *options, snapshot.pinned.commit, "--"))


def activity_of(log: str, projects: Collection[str], cut: Collection[str], as_of: date) -> dict[str, Activity]:
    """`projects` are folders, and `cut` the commits at which a shallow history ends."""
    year_ago = datetime.combine(max(as_of, date(2, 1, 1)) - timedelta(days=365), time(), UTC).timestamp()
    latest: dict[str, int] = {}
    recent = dict.fromkeys(projects, 0)
    owners: dict[str, list[str]] = {}
    year_is_whole, moment, skip, touched = True, 0, False, set[str]()
    after_gap = 0
    for word in log.split("\0"):
        if not word:  # No path is empty, so two gaps in a row can only come before a commit's header.
            after_gap += 1
            continue
        if after_gap >= 2:
            commit, _, seconds = word.partition(" ")
            moment, skip, touched = int(seconds) if seconds.isdigit() else 0, commit in cut, set()
            year_is_whole = year_is_whole and not (skip and moment >= year_ago)
        elif not skip:
            folder = word.removeprefix("\n").rpartition("/")[0]
            if folder not in owners:
                owners[folder] = _owners(folder, projects)
            for project in owners[folder]:
                if project not in touched:
                    touched.add(project)
                    latest[project] = max(moment, latest.get(project, 0))
                    recent[project] += moment >= year_ago
        after_gap = 0
    return {
        project: Activity(
            datetime.fromtimestamp(min(latest[project], LAST_DAY), UTC).date() if project in latest else None,
            recent[project] if year_is_whole and (project in latest or not cut) else None,
        )
        for project in projects
    }


def _owners(folder: str, projects: Collection[str]) -> list[str]:
    parts = folder.split("/") if folder else []
    return [path for depth in range(len(parts) + 1) if (path := "/".join(parts[:depth])) in projects]
