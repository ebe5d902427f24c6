"""`protoagent review`, with the real lenses."""

import json
import os
import pty
import subprocess

import pytest

from protoagent_plugins.review.command.picker import parse_choice, pick
from tests.support.daemons import PROTOAGENT, run_cli
from tests.support.estates import commit_on
from tests.support.waiting import eventually

PACKAGE = '{"scripts": {"test": "x"}}'
DRIFTED = "# App\n\n```sh\nnpm run deploy\n```\n"


@pytest.fixture
def repo(tmp_path):
    files = {f"{name}/package.json": PACKAGE for name in "abc"} | {"b/README.md": DRIFTED}
    return commit_on(tmp_path / "repo", "2026-06-01", files)


def result_in(out):
    return json.loads((out / "result.json").read_text())


def test_without_a_terminal_the_questions_are_unroutable(repo, tmp_path):
    out = tmp_path / "out"
    done = run_cli("review", repo, "--out", out)
    assert done.returncode == 0 and "--projects" in done.stdout
    assert "NOT RUN: standards" in run_cli("review", repo, "--out", out, "--lenses", "standards").stdout
    assert result_in(out)["questions"][0]["status"] == "unroutable"

    (tmp_path / "knobs.json").write_bytes('\r\n{"depth": "Quick"}\r\n'.encode("utf-8-sig"))
    flags = ("--projects", "b/", "--lenses", "Docs", "--approve", "all", "--payload", tmp_path / "knobs.json")
    done = run_cli("review", "repo", "--out", out, *flags, "--fail-on", "fail", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert "Verdict: Fail. 1 of 3 projects reviewed; 1 of 1 follow-up approved." in done.stdout
    assert [(it["evidence"], it["status"]) for it in result_in(out)["follow_ups"]] == [("b/README.md:4", "approved")]


def test_a_terminal_is_asked_with_a_picker(repo, tmp_path):
    ours, theirs = pty.openpty()
    argv = [*PROTOAGENT, "review", repo, "--out", tmp_path / "out"]
    with subprocess.Popen(argv, stdin=theirs, stdout=subprocess.PIPE, text=True) as process:
        os.write(ours, b"9\n2-3\nall\ny\nBefore the release\n")
        shown = process.communicate(timeout=120)[0]
    os.close(ours)
    os.close(theirs)
    assert "9 is not within 1-3." in shown and "{" not in shown
    result = result_in(tmp_path / "out")
    assert (result["selection"]["selected"], result["follow_ups"][0]["note"]) == (["c", "b"], "Before the release")


@pytest.mark.parametrize(
    ("typed", "chosen"),
    [("", []), ("None", []), ("1 - 2, 1", ["a b", "c"]), ("a b, d/", ["a b", "d"]), ("HIGH 3", ["a b", "d"])],
)
def test_a_choice_is_understood_however_it_is_typed(typed, chosen):
    rows = [{"id": "a b", "severity": "high"}, {"id": "c", "severity": "low"}]
    assert parse_choice(typed, rows, ["a b", "c", "d"]) == chosen


def test_ending_the_input_at_the_notes_keeps_the_choice():
    def read(prompt):
        if "notes" in prompt:
            raise EOFError
        return "1"

    rows = [{"id": "a", "severity": "high", "title": "A", "description": ""}]
    fields = {"approved": {"type": "array", "description": "", "items": {"enum": ["a"]}}, "notes": {"type": "object"}}
    assert pick("Which?", rows, {"properties": fields}, read) == {"approved": ["a"]}


def test_a_mistake_is_one_sentence_and_writes_nothing(repo, tmp_path):
    for args, cause in (
        ((tmp_path / "missing",), "is not a folder"),
        ((repo, "--projects", "bb"), "did you mean b?"),
        ((repo, "--lenses", "docs,helth"), "did you mean health?"),
        ((repo, "--osv", tmp_path / "no-records"), "no-records, which cannot be read"),
        ((repo, "--payload", "{nope"), "not valid JSON"),
        ((repo, "--payload", '{"as_of": "01/02/2026"}'), "as_of should be a day, written as YYYY-MM-DD"),
    ):
        done = run_cli("review", *args, "--out", tmp_path / "out")
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1) and cause in done.stderr
    assert not list((tmp_path / "out").glob("*"))


@pytest.mark.processes
@pytest.mark.parametrize("name", ["result.json", "evidence/findings.json"])
def test_a_file_that_no_review_wrote_is_not_replaced(repo, tmp_path, name):
    (mine := tmp_path / "out" / name).parent.mkdir(parents=True)
    mine.write_text('{"mine": 1}')
    flags = ("review", repo, "--out", tmp_path / "out", "--lenses", "none")
    assert f"{name} is not from a review" in run_cli(*flags).stderr
    assert mine.read_text() == '{"mine": 1}'
    mine.unlink()
    assert [run_cli(*flags).returncode for _ in range(2)] == [0, 0]


def test_a_review_in_a_daemon_waits_out_a_sigkill_for_its_answers(daemons, repo):
    daemon = daemons.start("pm", {"plugins": {"enabled": ["review"]}}, token="a-long-token")
    body = {"payload": {"target_repo_path": str(repo)}}
    path = f"/api/v1/executions/{daemon.ok('POST', '/api/v1/flows/portfolio-review/trigger', body)['execution_id']}"

    def answer_after_a_kill(answer):
        [asked] = eventually(lambda: daemon.ok("GET", "/api/approvals")["approvals"], 90, explain=lambda: daemon.log)
        daemon.kill()
        assert daemon.start().ok("GET", "/api/approvals")["approvals"] == [asked]
        daemon.ok("POST", f"/api/approvals/{asked['id']}", {"answer": answer(asked)})

    answer_after_a_kill(lambda _: {"selected": ["a", "b"]})
    answer_after_a_kill(lambda asked: {"approved": [asked["items"][0]["id"]]})
    eventually(lambda: daemon.ok("GET", path)["state"] == "SUCCEEDED", 90, explain=lambda: daemon.log)
    done = daemon.ok("GET", path)
    assert (len(done["children"]), done["result"]["verdict"]) == (2, "fail")
    assert done["result"]["follow_ups"][0]["approved_by"] == "token"
