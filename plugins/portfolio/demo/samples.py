"""The two repositories that the demo works in."""

from pathlib import Path

from protoagent.sdk import Git

SAMPLES = {
    "api": {
        "api.py": """\
USERS = ["admin", "guest"]
ROUTES = {}


def route(path):
    return lambda handler: ROUTES.setdefault(path, handler)


@route("/v1/users")
def users_v1():
    return USERS
""",
        "test_api.py": """\
import unittest

import api


class ApiTest(unittest.TestCase):
    def test_v1_lists_names(self):
        self.assertEqual(api.ROUTES["/v1/users"](), ["admin", "guest"])
""",
    },
    "web": {
        "web.py": """\
import html


def users_page(names):
    return "<ul>" + "".join(f"<li>{html.escape(name)}</li>" for name in names) + "</ul>"
""",
        "test_web.py": """\
import unittest

import web


class WebTest(unittest.TestCase):
    def test_names_are_escaped(self):
        self.assertEqual(web.users_page(["<b>"]), "<ul><li>&lt;b&gt;</li></ul>")
""",
    },
}

CAMPAIGN = """\
name: editorconfig
steps:
  - id: add
    repos: [api, web]
    title: Add an .editorconfig
    run: printf '[*]\\nindent_size = 4\\n' > .editorconfig
    waves: [1]
    merge: auto
"""


async def make_samples(folder: Path) -> list[Path]:
    for name, files in SAMPLES.items():
        (folder / name).mkdir()
        for file, text in {**files, ".gitignore": "__pycache__/\n"}.items():
            (folder / name / file).write_text(text)
        await Git(folder / name).run("init", "--quiet", "--initial-branch=main")
        git = await Git(folder / name).with_identity()
        await git.run("config", "commit.gpgSign", "false")
        await git.run("add", "--all")
        await git.run("commit", "--quiet", "--message", f"Start the {name} sample")
    return [folder / name for name in SAMPLES]
