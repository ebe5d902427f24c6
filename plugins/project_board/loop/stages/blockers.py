"""Showing a feature's jobs what its blockers shipped, and its recipe's files."""

from ...board.lanes import blockers_of, ending_of
from ...board.pm_holds import shipped_for
from ...board.wire import Shipped
from ...clones.blockers import Provided
from ..build import Build


async def shipped_blockers(build: Build) -> list[Shipped]:
    """Those that a PM has named, and then those on its own board."""
    if build.blockers is not None:
        return build.blockers
    rows = (await build.team.board.read()).rows
    if (row := rows.get(build.id)) is None:
        return []
    named = shipped_for(row)
    done = [rows[it] for it in blockers_of(row) if it in rows and ending_of(rows[it]) in ("merged", "closed")]
    return named + [
        Shipped(
            board=build.team.name,
            feature=it.id,
            title=it.title,
            repo=build.repository.base_location,
            merge_commit=it.merge_commit,
            pr_url=it.pr_url,
        )
        for it in done
        if not any((other.feature, other.merge_commit) == (it.id, it.merge_commit) for other in named)
    ]


async def provide(build: Build) -> Provided:
    provided = await build.repository.blockers.provide(build.id, await shipped_blockers(build))
    for problem in provided.problems:
        await build.note("no_checkout", problem)
    if build.recipe:
        files = build.team.recipes.files_of(build.recipe)
        provided.read.append(files)
        provided.env["PROTOAGENT_FILES"] = str(files)
    return provided
