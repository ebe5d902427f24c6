"""Comments, threads, reviews and approvals.

It follows api/discussions, api/merge_requests (reviewers), user/discussions, user/project/merge_requests/reviews and
user/project/quick_actions. The words of the system notes are those that GitLab's pages show; its API docs have none.
"""

import re

from tests.support.gitlab.projects import DEVELOPER, user
from tests.support.gitlab.site import route

_QUICK_ACTION = re.compile(r"^/(approve|assign|close|label|merge|ready|target_branch)( .*)?\s*$", re.I | re.MULTILINE)


class Discussions:
    def __init__(self):
        self.discussions, self.review_states = {}, {}
        self.quick_actions = []
        """Those that the token's texts have run."""

    def obey_quick_actions(self, text):
        text = (text or "").replace("\r", "")
        self.quick_actions += [it[0].strip() for it in _QUICK_ACTION.finditer(text)]
        return _QUICK_ACTION.sub("", text).rstrip() or None

    def note(self, name, body, **fields):
        usual = {"id": next(self.ids), "type": None, "system": False, "resolvable": False, "created_at": self.now()}
        return usual | {"author": user(name), "body": body} | fields

    def comment(self, number, name, body, **fields):
        """A lone comment, which cannot be resolved until someone replies to it."""
        discussion = {
            "id": f"{next(self.ids):040x}",
            "individual_note": True,
            "notes": [self.note(name, body, **fields)],
        }
        self.discussions.setdefault(number, []).append(discussion)
        return discussion

    def thread(self, number, name, body, path=None, line=None):
        position = (
            {"position": {"old_path": path, "new_path": path, "old_line": None, "new_line": line}} if path else {}
        )
        return self._as_thread(self.comment(number, name, body, **position))

    def reply(self, discussion, name, body):
        first = discussion["notes"][0]
        discussion["notes"].append(self.note(name, body, **{key: first[key] for key in first.keys() & {"position"}}))
        self._as_thread(discussion)

    def resolve_threads(self, number):
        for note in (it for discussion in self.discussions[number] for it in discussion["notes"] if it["resolvable"]):
            note["resolved"] = True

    def review(self, number, name, verdict, body, comments=()):
        """Anyone can write one, but only that of someone who can be a reviewer has a state."""
        made = [self.thread(number, name, text, path, line) for path, line, text in comments]
        made += [self.comment(number, name, body)] if body else []
        if verdict != "comment" and self.roles.get(name, 0) >= DEVELOPER:
            event = "approved this merge request" if verdict == "approve" else "requested changes"
            self.comment(number, name, event, system=True)
            self.review_states[number, name] = "approved" if verdict == "approve" else "requested_changes"
            if user(name) not in (reviewers := self.merge_request(number)["reviewers"]):
                reviewers.append(user(name))
        return {"by": name, "discussions": made}

    def dismiss(self, number, review):
        """GitLab has no such button: the reviewer is removed, and deletes what they wrote."""
        self.merge_request(number)["reviewers"].remove(user(review["by"]))
        for discussion in review["discussions"]:
            self.discussions[number].remove(discussion)

    def approvers(self, number):
        return [name for (iid, name), state in self.review_states.items() if (iid, state) == (number, "approved")]

    def unresolved(self, number):
        return any(it.get("resolved") is False for found in self.discussions.get(number, []) for it in found["notes"])

    def _as_thread(self, discussion):
        discussion["individual_note"] = False
        for note in discussion["notes"]:
            kind = "DiffNote" if "position" in note else "DiscussionNote"
            note |= {"type": kind, "resolvable": True, "resolved": note.get("resolved", False)}
        return discussion

    @route(r"GET ~/merge_requests/(\d+)/discussions")
    def _list_discussions(self, _, number):
        return self.discussions.get(number, [])

    @route(r"GET ~/merge_requests/(\d+)/reviewers")
    def _list_reviewers(self, _, number):
        return [
            {"user": it, "state": self.review_states.get((number, it["username"]), "unreviewed")}
            for it in self.merge_requests[number - 1]["reviewers"]
        ]
