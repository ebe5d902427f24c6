from ..github_style.issues import GitHubStyleIssues


class GitHubIssues(GitHubStyleIssues):
    LIST_QUERY = {"sort": "created", "direction": "asc"}

    async def _labels(self, names: list[str]) -> list[str]:
        return names
