"""The campaigns in examples/, and the one in the README."""

import shutil
from pathlib import Path

import pytest

from tests.support.campaigns import CampaignAt, subjects
from tests.support.repos import git, make_repo
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[3]
MENDS = "sed -i -e 's/datetime.utcnow/lambda: datetime.now(UTC)/' -e 's/import datetime/import UTC, datetime/' app.py"


@pytest.fixture(scope="module")
def pm(shared_daemons):
    claude = {"name": "claude", "type": "command", "command": "sh", "args": ["-c", MENDS]}
    return shared_daemons.pm(process=True, config={"delegates": [claude]})


def a_test(imports, assertion):
    return f"import unittest\n{imports}\nclass Test(unittest.TestCase):\n def test(self):\n  assert {assertion}\n"


def start(pm, example, folder, repos):
    shutil.copytree(ROOT / "examples/campaigns" / example, folder, dirs_exist_ok=True)
    made = [make_repo(folder / "repos" / name, files) for name, files in repos.items()]
    campaign = CampaignAt(pm, folder)
    campaign.name = campaign.apply()["name"]
    return campaign, made


def test_a_version_bump(pm, tmp_path):
    pins = {"billing": "Requests==2.28.0\nsix==1.16.0\n", "search": "requests==2.31.0\n", "website": "flask==3.0.0\n"}
    repos = {name: {"requirements.txt": text, "Makefile": "test:\n\ttrue\n"} for name, text in pins.items()}
    campaign, made = start(pm, "version-bump", tmp_path, repos)
    assert campaign.rests("done")["counts"] == {"merged": 2, "unchanged": 1}
    assert (made[0] / "requirements.txt").read_text() == "requests==2.32.4\nsix==1.16.0\n"
    assert subjects(made[1]) == ["chore: require requests 2.32.4"]


def test_a_library_and_its_consumers(pm, tmp_path):
    uses = {"test_it.py": a_test("from users import get_user", "get_user(1) == 'user 1'")}
    repos = {
        "users": uses | {"users.py": "def get_user(n):\n    return f'user {n}'\n"},
        "billing": uses,
        "search": uses,
    }
    campaign, made = start(pm, "library", tmp_path, repos)
    assert campaign.rests("waiting")["counts"] == {"merged": 3, "waiting": 1}
    pm.call("answer_approval", id=pm.call("list_approvals")["approvals"][0]["id"], answer={})
    eventually(lambda: campaign.do("status")["state"] == "done", 60)
    assert [git(it, "grep", "-c", "-e", "get_user", "-e", "unittest$") for it in made] == ["test_it.py:1"] * 3


def test_an_agent_mends_what_a_codemod_leaves(pm, tmp_path):
    bodies = {"billing": "def now():\n    return datetime.utcnow()\n", "search": "now = datetime.utcnow\n"}
    repos = {
        name: {"app.py": f"from datetime import datetime\n{body}", "test_it.py": a_test("import app", "app.now()")}
        for name, body in (bodies | {"website": "now = datetime.now\n"}).items()
    }
    campaign, made = start(pm, "migration", tmp_path, repos)
    assert campaign.rests("waiting")["counts"] == {"offered": 2, "unchanged": 1}
    campaign.do("merge")
    assert campaign.rests("done")["spend"]["runs"] == 1
    assert ["now(UTC)" in (it / "app.py").read_text() for it in made] == [True, True, False]
