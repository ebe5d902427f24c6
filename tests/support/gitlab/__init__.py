"""A fake of GitLab's REST API and git endpoint: one project in a subgroup, on a site under a path prefix.

git's side is real. GitLab publishes no description of its API as a package, so each module names the pages of
docs.gitlab.com that it follows. Where it follows GitLab's own code instead, it says so.
"""

from tests.support.gitlab.discussions import Discussions
from tests.support.gitlab.issues import Issues
from tests.support.gitlab.merge_requests import MergeRequests
from tests.support.gitlab.pipelines import Pipelines
from tests.support.gitlab.projects import Projects
from tests.support.gitlab.site import PREFIX, TOKEN, Site
from tests.support.hosted import HostedRepo
from tests.support.repos import git, make_repo


class GitLabRepo(Site, Projects, MergeRequests, Discussions, Pipelines, Issues, HostedRepo):
    kind = "gitlab"
    variable = "GITLAB_TOKEN"
    name = "acme/platform/app"

    def __init__(self, server, folder):
        self.root = folder / "site"
        self.bare = self.root / f"{self.name}.git"
        git(make_repo(folder / "seed"), "clone", "-q", "--bare", ".", str(self.bare))
        for part in (Site, Projects, MergeRequests, Discussions, Pipelines, Issues):
            part.__init__(self)
        self.server = server(self.answer)
        HostedRepo.__init__(self, self.server.url + PREFIX, TOKEN, TOKEN, folder)
