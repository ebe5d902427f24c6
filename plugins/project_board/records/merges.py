"""What each merged feature put on the base, so that its leaving can be noticed."""

from protoagent.sdk import Database, Model

from ...forges.api import USUAL_PREFIX


class MergedWork(Model):
    feature_id: str
    commits: list[str]
    """Its merge commit first, then every other commit that stands for its work on the base."""
    head: str = ""
    branch_prefix: str = USUAL_PREFIX
    fork: str = ""
    """The commit of the base that `head` was built on; empty if that is not known."""
    before: dict[str, str] = {}
    """What each of its files held before it, as a blob's id; empty for a file that it made."""
    reverted_by: str | None = None
    """Empty if the base was reset, and so no commit did it."""


class Merges:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> dict[str, MergedWork]:
        rows = await self._database.execute("SELECT feature_id, work FROM merges")
        return {feature_id: MergedWork.model_validate_json(work) for feature_id, work in rows}

    async def of(self, feature_id: str) -> MergedWork | None:
        if not self._database.path.exists():
            return None
        rows = await self._database.execute("SELECT work FROM merges WHERE feature_id = ?", feature_id)
        return MergedWork.model_validate_json(rows[0][0]) if rows else None

    async def save(self, work: MergedWork) -> None:
        await self._database.execute("REPLACE INTO merges VALUES (?, ?)", work.feature_id, work.model_dump_json())

    async def last_base(self) -> str:
        """The commit up to which the base has been searched for reverts."""
        return next((commit for (commit,) in await self._database.execute("SELECT base FROM searched")), "")

    async def set_last_base(self, commit: str) -> None:
        await self._database.execute("REPLACE INTO searched VALUES (1, ?)", commit)
