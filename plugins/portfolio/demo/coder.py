"""The demo's coder: a script that knows two features by their titles. It stands where a coding agent would."""

import os
import sys
import time
from pathlib import Path

API_TITLE = "Add /v2/users"
WEB_TITLE = "Render users from /v2"

API_CODE = """

@route("/v2/users")
def users_v2():
    return {"users": [{"name": name} for name in USERS]}
"""
API_TEST = """
    def test_v2_wraps_each_user(self):
        self.assertEqual(api.ROUTES["/v2/users"]()["users"][0], {"name": "admin"})
"""
WEB_CODE = """

def users_page_v2(reply):
    return users_page(user["name"] for user in reply["users"])
"""
WEB_TEST = """
    def test_v2_reply_is_rendered(self):
        self.assertEqual(web.users_page_v2({"users": [{"name": "admin"}]}), "<ul><li>admin</li></ul>")
"""


def main() -> None:
    brief, title = sys.stdin.read(), os.environ["PROTOAGENT_FEATURE_TITLE"]
    known = {
        API_TITLE: {"api.py": API_CODE, "test_api.py": API_TEST},
        WEB_TITLE: {"web.py": WEB_CODE, "test_web.py": WEB_TEST},
    }
    time.sleep(1)  # Long enough to see the web feature held.
    for name, text in known.get(title, {"NOTES.md": brief}).items():
        with Path(name).open("a", encoding="utf-8") as file:
            file.write(text)
        print(f"Added to {name}")


if __name__ == "__main__":
    main()
