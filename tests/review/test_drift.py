"""A review that is given an earlier one, with the real docs lens."""

import json
import shutil

import pytest

from protoagent.basics.errors import BadInput
from protoagent_plugins.review.reports.fitting import MAX_RESULT_BYTES, encoded, fit
from tests.support.daemons import run_cli
from tests.support.estates import commit_on, evidence, review
from tests.support.repos import git


def readme(*scripts):
    return "# App\n\n```sh\n" + "".join(f"npm run {it}\n" for it in scripts) + "```\n"


def changes(result):
    drift = result["drift"]
    assert drift["counts"] == {state: len(drift[state]) for state in drift["counts"]}
    return {state: [it["evidence"] for it in drift[state]] for state in drift["counts"] if drift[state]}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """An estate, and a review of a and b from before a's README changed and b's was mended."""
    folder = tmp_path_factory.mktemp("drift")
    files = {f"{name}/package.json": '{"scripts": {"test": "x"}}' for name in "abc"}
    files |= {"a/README.md": readme("old", "kept"), "b/README.md": readme("gone"), "c/README.md": readme("unseen")}
    repo = commit_on(folder / "repo", "2026-06-01", files)
    git(repo, "remote", "add", "origin", "https://git.example/ann/estate.git")
    assert review(repo, folder / "out", projects="a,b")["drift"] is None
    commit_on(repo, "2026-06-02", {"a/README.md": readme("test", "test", "kept", "fresh"), "b/README.md": readme()})
    return repo, folder / "out"


def test_findings_are_new_persisting_or_resolved_and_what_did_not_run_resolves_nothing(earlier, tmp_path):
    repo, before = earlier
    result = review(repo, tmp_path, projects="a,c", previous_result=str(before / "result.json"))
    assert changes(result) == {
        "new": ["a/README.md:7"],
        "persisting": ["a/README.md:6"],
        "resolved": ["a/README.md:4"],
        "not_rechecked": ["b/README.md:4"],
        "first_checked": ["c/README.md:4"],
    }
    assert len(evidence(tmp_path, "projects/a/docs-currency-review/result.json")["drift"]["resolved"]) == 1
    line = "1 new, 1 persisting, 1 resolved, 1 not checked again, 1 found on a first check."
    report, html = evidence(tmp_path, "portfolio-report.md"), evidence(tmp_path, "portfolio-report.html")
    assert line in report and line in html and "so not resolved: 1 earlier finding in `b`" in report
    assert "npm run old" in report.partition("### Resolved")[2].partition("###")[0] and "npm run old" in html
    assert not any(value in report for value in result["drift"]["baseline"].values())

    result["drift"]["persisting"] *= 2000
    fitted = fit(result)
    assert len(encoded(fitted)) <= MAX_RESULT_BYTES and list(fitted["omitted"]) == ["drift.persisting"]


def test_a_lens_that_did_not_look_resolves_nothing(earlier, tmp_path):
    repo, before = earlier
    options = {"docs-currency-review": {"exclude_paths": ["b/README.md"]}}
    for knobs in ({"lenses": []}, {"lens_options": options}):
        assert list(changes(review(repo, tmp_path, projects="b", previous_result=str(before), **knobs))) == [
            "not_rechecked"
        ]


def test_the_command_can_write_over_the_review_that_it_compares_with(earlier, tmp_path):
    repo, before = earlier
    shutil.copytree(before, tmp_path / "out")
    flags = ("--out", "out", "--previous", "out", "--projects", "b")
    done = run_cli("review", repo, *flags, cwd=tmp_path)
    assert "0 new, 0 persisting, 1 resolved, 2 not checked again." in done.stdout, done.stderr


def test_a_review_of_another_repository_is_not_compared(earlier, tmp_path):
    repo, before = earlier
    path = shutil.copytree(before, tmp_path / "before") / "result.json"
    path.write_bytes(path.read_text().replace("ann/estate", "ann/other").encode("utf-8-sig"))
    result = review(repo, tmp_path / "out", projects="b", previous_result=str(path))
    assert (result["drift"]["baseline_mismatch"], changes(result)) == (True, {})


def test_a_previous_result_that_cannot_be_used_is_refused_with_the_cause(earlier, tmp_path):
    repo, before = earlier
    shutil.copy(before / "result.json", tmp_path / "alone.json")
    (tmp_path / "other.json").write_text(json.dumps({"findings": []}))
    for name, cause in (
        ("none", "folder of an earlier"),
        ("alone.json", "evidence folder"),
        ("other.json", "not a rev"),
    ):
        with pytest.raises(BadInput, match=cause):
            review(repo, tmp_path / "out", previous_result=str(tmp_path / name))
