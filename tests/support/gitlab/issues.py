"""Issues, which are numbered apart from merge requests.

It follows api/issues, api/labels, api/notes, api/resource_label_events, api/resource_state_events and
user/project/issues/managing_issues (closing by a commit). From GitLab's code: the words of the notes of an edit, and
that an edit which ticks a box gets only the note of the tick.
"""

import re

from tests.support.gitlab.projects import ME, user
from tests.support.gitlab.site import refusal, route
from tests.support.servers import Answer

_CLOSES = re.compile(r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement\w*):? +#(\d+)", re.I)


class Issues:
    keeps_old_text = False

    def __init__(self):
        self.issues, self._history, self._labels = [], {}, set()

    # What people do.

    def open_issue(self, title, body=""):
        """An outsider opens it, so its quick actions can do nothing."""
        with self.lock:
            issue = self._create_issue({"title": title})
            issue |= {"description": body or None, "author": user("stranger")}
            return issue["iid"]

    def issue_url(self, number):
        return f"{self.site_url}/{self.name}/-/issues/{number}"

    def close(self, number):
        self._set_state(number, "closed")

    def reopen(self, number):
        self._set_state(number, "opened")

    def label(self, number, name, user="bob"):
        with self.lock:
            self._labels.add(name)
            self._add_event(number, "resource_label_events", user, action="add", label={"name": name})
            self.issues[number - 1]["labels"].append(name)

    def label_without_access(self, number, name):
        self.label(number, name, "reporter")

    def unlabel(self, number, name):
        with self.lock:
            self._add_event(number, "resource_label_events", "bob", action="remove", label={"name": name})
            self.issues[number - 1]["labels"].remove(name)

    def edit_issue(self, number, title=None, body=None):
        with self.lock:
            issue = self.issues[number - 1]
            if title:
                self.say(number, "stranger", f"<p>changed title from {issue['title']} to {title}</p>", system=True)
            if body:
                ticks = "[x]" in body and "[ ]" in (issue["description"] or "")
                noted = "marked the checklist item **one** as completed" if ticks else "changed the description"
                self.say(number, "stranger", noted, system=True)
            issue |= {"title": title or issue["title"], "description": body or issue["description"]}

    def say(self, number, name, body, **fields):
        with self.lock:
            self._of(number, "notes").append(note := self.note(name, body, **fields))
            self.issues[number - 1]["updated_at"] = note["created_at"]
            return note

    def said(self, number):
        return [it["body"] for it in self._of(number, "notes") if not it["system"]]

    def times_closed(self, number):
        return sum(it["state"] == "closed" for it in self._of(number, "resource_state_events"))

    def tick(self):
        """Its clock always rises."""

    def close_issues_named_in(self, text):
        for number in {int(it) for it in _CLOSES.findall(text)} & {it["iid"] for it in self.issues}:
            self.close(number)

    def _of(self, number, kind):
        return self._history.setdefault((number, kind), [])

    def _add_event(self, number, kind, name, **fields):
        self.issues[number - 1]["updated_at"] = now = self.now()
        self._of(number, kind).append({"id": next(self.ids), "user": user(name), "created_at": now, **fields})

    def _set_state(self, number, state):
        with self.lock:
            if self.issues[number - 1]["state"] != state:
                self.issues[number - 1]["state"] = state
                self._add_event(number, "resource_state_events", ME, state="reopened" if state == "opened" else state)

    # The API.

    @route("GET ~/labels")
    def _list_labels(self, query):
        return [{"name": it} for it in sorted(self._labels) if query.get("search", "").lower() in it.lower()]

    @route("GET ~/issues")
    def _list_issues(self, query):
        labels = set(filter(None, query.get("labels", "").split(",")))
        found = [it for it in self.issues if query.get("state", "all") in ("all", it["state"])]
        found = [it for it in found if labels <= set(it["labels"])]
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
            "labels": [],
            "web_url": self.issue_url(number),
            "moved_to_id": None,
            **dict.fromkeys(("created_at", "updated_at"), self.now()),
        }
        self.issues.append(issue)
        for name in sorted(filter(None, fields.get("labels", "").split(","))):
            self.label(number, name, ME)
        return issue

    @route(r"GET ~/issues/(\d+)")
    def _get_issue(self, _, number):
        return self.issues[number - 1] if number <= len(self.issues) else refusal(404, "404 Not found")

    @route(r"PUT ~/issues/(\d+)")
    def _edit_issue(self, fields, number):
        self._set_state(number, {"close": "closed", "reopen": "opened"}[fields["state_event"]])
        return self.issues[number - 1]

    @route(r"GET ~/issues/(\d+)/(notes|resource_label_events|resource_state_events)")
    def _list_history(self, query, number, kind):
        newest_first = kind == "notes" and query.get("sort") != "asc"
        return self._of(number, kind)[:: -1 if newest_first else 1]

    @route(r"POST ~/issues/(\d+)/notes")
    def _add_note(self, fields, number):
        return self.say(number, ME, self.obey_quick_actions(fields["body"]))

    @route(r"(PUT|DELETE) ~/issues/(\d+)/notes/(\d+)")
    def _change_note(self, fields, method, number, note_id):
        [note] = [it for it in self._of(number, "notes") if it["id"] == note_id]
        if method == "DELETE":
            self._of(number, "notes").remove(note)
            return Answer(status=204)
        note["body"] = self.obey_quick_actions(fields["body"])
        return note
