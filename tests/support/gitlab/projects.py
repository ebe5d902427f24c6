"""The project, its group and its people.

It follows api/projects, api/groups, api/project_members, api/users and api/personal_access_tokens.
"""

from tests.support.gitlab.site import PROJECT_ID, refusal, route

REPORTER, DEVELOPER, MAINTAINER, OWNER = 20, 30, 40, 50
USERS = ["ann", "bob", "stranger", "reporter", "coverage_bot"]
ME = "ann"
"""The token's user."""


def user(name):
    return {"id": USERS.index(name) + 1, "username": name, "name": name.title(), "state": "active"}


class Projects:
    def __init__(self):
        self.project = {
            "id": PROJECT_ID,
            "path_with_namespace": self.name,
            "default_branch": "main",
            "archived": False,
            "topics": [],
            "merge_method": "merge",
            "squash_option": "default_off",
            "only_allow_merge_if_pipeline_succeeds": False,
            "only_allow_merge_if_all_discussions_are_resolved": False,
            "allow_merge_on_skipped_pipeline": None,
            "remove_source_branch_after_merge": False,
            "builds_access_level": "enabled",
            "ci_config_path": None,
        }
        """As on the Free tier, which has no keys for merge trains."""
        self.roles = {"ann": OWNER, "bob": DEVELOPER, "reporter": REPORTER, "coverage_bot": DEVELOPER}
        """They come from the group, so the project has no direct members."""
        self.others = []
        """More projects for the lists. One with `shared` is another group's, and is shared with this one."""
        self.old_names = []

    def transfer(self, name="other/app"):
        self.old_names.append(self.project["path_with_namespace"])
        self.project["path_with_namespace"] = name
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / f"{name}.git").symlink_to(self.bare)

    def refuse_pushes(self, words):
        """As a push rule or secret push protection does."""
        hook = self.bare / "hooks/pre-receive"
        hook.write_text(f"#!/bin/sh\ncat <<'END' >&2\n{words}\nEND\nexit 1\n")
        hook.chmod(0o755)

    @route("GET ~")
    def _get_project(self, _):
        return self.project

    @route(r"GET ~/members/all/(\d+)")
    def _get_member(self, _, user_id):
        name = USERS[user_id - 1]
        return user(name) | {"access_level": self.roles[name]} if name in self.roles else refusal(404, "404 Not found")

    @route("GET /user")
    def _get_me(self, _):
        return user(ME)

    @route("GET /personal_access_tokens/self")
    def _get_token(self, _):
        return {"id": 1, "name": "protoagent", "active": True, "scopes": self.scopes, "user_id": user(ME)["id"]}

    @route("GET /users")
    def _find_users(self, query):
        return [user(name) for name in USERS if query.get("username", name).lower() == name]

    @route(r"GET /users/(\d+)")
    def _get_user(self, _, user_id):
        return user(USERS[user_id - 1]) | {"bot": USERS[user_id - 1].endswith("_bot")}

    @route("GET /groups/([^/]+)")
    def _get_group(self, _, group):
        known = group.lower() not in USERS and self._projects_in(group, subgroups=True)
        return {"id": 7, "full_path": group.lower()} if known else refusal(404, "404 Group Not Found")

    @route("GET /groups/([^/]+)/projects")
    def _list_groups_projects(self, query, group):
        shared = [it for it in self.others if it.get("shared") and query.get("with_shared", "true") == "true"]
        return self._projects_in(group, subgroups=query.get("include_subgroups") == "true") + shared

    @route("GET /users/([^/]+)/projects")
    def _list_users_projects(self, _, name):
        return self._projects_in(name, subgroups=False) if name in USERS else refusal(404, "404 User Not Found")

    def _projects_in(self, owner, subgroups):
        def is_inside(project):
            parent = project["path_with_namespace"].rpartition("/")[0]
            return parent == owner.lower() or (subgroups and parent.startswith(f"{owner.lower()}/"))

        return [{"archived": False, "topics": []} | it for it in (self.project, *self.others) if is_inside(it)]
