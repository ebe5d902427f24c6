"""Issues, which are numbered apart from merge requests. It follows api/issues."""

from tests.support.gitlab.projects import ME, user
from tests.support.gitlab.site import refusal, route


class Issues:
    def __init__(self):
        self.issues = []

    def open_issue(self, title, body=""):
        return self._create_issue({"title": title, "description": body})["iid"]

    def close(self, number):
        self.issues[number - 1]["state"] = "closed"

    @route("GET ~/issues")
    def _list_issues(self, query):
        found = [it for it in self.issues if query.get("state", "all") in ("all", it["state"])]
        return found if query.get("sort") == "asc" else found[::-1]

    @route("POST ~/issues")
    def _create_issue(self, fields):
        if len(fields["title"]) > 255:
            return refusal(400, {"title": ["is too long (maximum is 255 characters)"]})
        number = len(self.issues) + 1
        issue = {
            "id": next(self.ids),
            "iid": number,
            "title": fields["title"],
            "description": self.obey_quick_actions(fields.get("description")),
            "state": "opened",
            "author": user(ME),
            "labels": sorted(filter(None, fields.get("labels", "").split(","))),
            "web_url": f"{self.site_url}/{self.name}/-/issues/{number}",
        }
        self.issues.append(issue)
        return issue
