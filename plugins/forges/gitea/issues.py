from ..github_style.issues import GitHubStyleIssues
from .labels import label_ids


class GiteaIssues(GitHubStyleIssues):
    LIST_QUERY = {"type": "issues"}

    async def _labels(self, names: list[str]) -> list[int]:
        return await label_ids(self._rest, self._path, names)
