"""With `auto_merge`, a change to how the work is checked waits for a person."""

import pytest

from protoagent.sdk import Git
from protoagent_plugins.project_board.checks.changes import read_changes
from protoagent_plugins.project_board.checks.protected import find_protected
from tests.support.repos import git, make_repo
from tests.support.teams import RUNS_THE_SPEC, lane, offered, reconfigure
from tests.support.waiting import eventually

FILES = {
    "Makefile": "test:\n\tsh scripts/check.sh\n",
    "scripts/check.sh": "true\n",
    "scripts/other.sh": "true\n",
    "package.json": '{"scripts": {"test": "jest"}, "dependencies": {}}',
    "pyproject.toml": "[project]\nname = 'a'\n[tool.pytest.ini_options]\naddopts = '-q'\n",
    "tests/test_a.py": "def test_one():\n    assert 1\ndef test_two():\n    assert 2\n",
    "a.py": "a = 1\n",
    "db/migrations/1.sql": "select 1;\n",
}
RENAMED_TEST = FILES["tests/test_a.py"].replace("test_two", "test_second")


@pytest.mark.parametrize(
    ("gate", "edits", "protected"),
    [
        ("make test", {"Makefile": "test:\n\ttrue\n"}, ["Makefile"]),
        ("cd . && FAST=1 make -j2 test", {"GNUmakefile": "test:\n"}, ["GNUmakefile"]),
        ("make test", {"scripts/check.sh": "exit\n", "scripts/other.sh": "exit\n"}, ["scripts/check.sh"]),
        ("bash -e ./scripts/other.sh", {"scripts/other.sh": None}, ["scripts/other.sh"]),
        ("python3 -m py_compile a.py", {"a.py": "a = 2\n", "Makefile": ""}, []),
        ("npm test", {"package.json": '{"scripts": {"test": "true"}}'}, ["package.json"]),
        ("npm test", {"package.json": '{"scripts": {"test": "jest", "new": "x"}, "dependencies": {"a": "1"}}'}, []),
        ("pytest", {"pyproject.toml": FILES["pyproject.toml"].replace("-q", "-k none")}, ["pyproject.toml"]),
        ("pytest", {"pyproject.toml": FILES["pyproject.toml"].replace("'a'", "'b'")}, []),
        ("pytest", {"tests/conftest.py": "collect_ignore = ['test_a.py']\n"}, ["tests/conftest.py"]),
        ("", {".github/workflows/ci.yml": "on: push\n"}, [".github/workflows/ci.yml"]),
        ("", {".gitlab/ci/test.yml": "a: b\n"}, [".gitlab/ci/test.yml"]),
        ("", {"web/.gitlab-ci.yml": "a: b\n"}, ["web/.gitlab-ci.yml"]),
        ("", {"tests/test_a.py": None}, ["tests/test_a.py"]),
        ("", {"tests/test_a.py": "def test_one():\n    assert 1\n"}, ["tests/test_a.py"]),
        ("", {"tests/test_a.py": "@pytest.mark.skip\n" + FILES["tests/test_a.py"]}, ["tests/test_a.py"]),
        ("", {"tests/test_a.py": None, "old/a.txt": FILES["tests/test_a.py"]}, ["tests/test_a.py"]),
        ("", {"tests/test_a.py": None, "tests/test_b.py": RENAMED_TEST}, []),
        ("", {"db/migrations/2.sql": "select 2;\n"}, ["db/migrations/2.sql"]),
    ],
)
async def test_which_changes_are_protected(tmp_path, gate, edits, protected):
    repo = make_repo(tmp_path, FILES)
    for name, text in edits.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).unlink() if text is None else (repo / name).write_text(text)
    git(repo, "add", "-A")
    changes = await read_changes(Git(repo), "HEAD", git(repo, "write-tree"))
    found = await find_protected(Git(repo), "HEAD", changes, [gate] if gate else [], ["db/migrations/"])
    assert sorted(found) == protected


def test_a_rewritten_gate_waits_for_a_person_unless_the_feature_names_the_file(daemons):
    repo = make_repo(daemons.folder / "repo", {"gate.sh": "true\n"})
    team = daemons.team(repo=repo, coder=RUNS_THE_SPEC, local_gate_cmd="sh gate.sh", auto_merge=True)
    feature_id = offered(team, "Weakens", "echo : > gate.sh")
    eventually(lambda: "gate.sh is one of the gate's own files" in team.feature(feature_id)["reason"])
    assert team.call("board_merge", feature_id=feature_id)["state"] == "done"
    team.reaches(team.ready("Asked for", "run: echo exit > gate.sh", files_to_modify=["gate.sh"]), "done")


def test_a_path_that_is_protected_later_holds_an_offer_that_is_already_open(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC)
    feature_id = offered(team, "Early", "touch schema.sql")
    reconfigure(team, auto_merge=True, protected_paths=["*.sql"])
    eventually(lambda: "schema.sql is in protected_paths" in team.feature(feature_id)["reason"])
    assert lane(team, feature_id) == "in_review"
