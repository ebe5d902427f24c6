import json

import pytest

from protoagent.sdk import BadInput
from protoagent_plugins.flows.api import run_once
from protoagent_plugins.review.findings import DISCLAIMER, DOCS, LensReport
from protoagent_plugins.review.lenses.flow import LENS_FLOWS, check
from tests.support.repos import commit, git, make_repo

FILES = {
    "package.json": '{"scripts": {"build": "x"}}',
    "README.md": "`npm run build`, `npm run serve`\n\n[a](gone.md)\n",
}


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "my répo", FILES)


async def review(repo, folder="out", config=None, **payload):
    where = {} if config else {"target_repo_path": str(repo)}
    flows = [(*it, check) for it in LENS_FLOWS]
    return await run_once(flows, DOCS, where | payload, folder=repo.parent / folder, config=config)


def files_in(folder):
    return {str(it.relative_to(folder)): it.read_text() for it in folder.rglob("*") if it.is_file()}


async def test_a_run_gives_the_envelope_and_its_evidence_and_the_same_again(repo):
    result = await review(repo, as_of="2030-01-02")
    report = LensReport.model_validate(result)
    assert (report.schema_id, report.verdict) == ("preloop.review.docscurrency/v1", "fail")
    assert [(it.severity, it.evidence) for it in report.findings] == [
        ("high", "README.md:1"),
        ("medium", "README.md:3"),
    ]
    assert report.findings[0].title == 'README.md says "npm run serve", but package.json has no script serve'
    assert (result["counts"]["holds"], result["counts"]["drifted"], result["drift"]) == (1, 2, None)
    assert (result["run_at"], result["git"]["commit"]) == ("2030-01-02T00:00:00Z", git(repo, "rev-parse", "HEAD"))
    evidence = files_in(repo.parent / "out")
    assert set(evidence) == set(result["artifacts"].values())
    assert evidence["evidence/claims-register.md"].endswith(f"{DISCLAIMER}\n")
    assert json.loads(evidence["evidence/findings.json"])["findings"] == result["findings"]
    assert await review(repo, "again", as_of="2030-01-02") == result
    assert files_in(repo.parent / "again") == evidence


async def test_drift_survives_moved_lines_and_reports_a_fix(repo):
    before = await review(repo)
    commit(repo, {"README.md": "# Moved\n\n[a](gone.md)\n\n[b](#nope)\n"})
    after = await review(repo, previous_result=before)
    serve, gone = (it["id"] for it in before["findings"])
    assert [it["id"] for it in after["drift"]["resolved"]] == [serve]
    assert (after["drift"]["persisting"], after["drift"]["new"]) == ([gone], [after["findings"][1]["id"]])
    assert after["verdict"] == "pass_with_findings"
    assert "1 new, 1 persisting, 1 resolved" in (repo.parent / "out" / after["artifacts"]["drift"]).read_text()


@pytest.mark.parametrize("narrower", [{"max_files_opened": 0}, {"exclude_paths": ["README.md"]}])
async def test_a_finding_that_was_not_checked_again_breaks_the_freeze_floor(repo, narrower):
    before = await review(repo)
    least = {key: before[key] for key in ("schema", "run_at", "git", "findings")}
    after = await review(repo, previous_result=least, **narrower)
    assert (after["verdict"], after["drift"]["freeze_floor_passed"], after["drift"]["resolved"]) == ("fail", False, [])


async def test_another_lenses_result_is_not_compared(repo):
    after = await review(repo, previous_result={"schema": "preloop.review.codehealth/v1", "findings": []})
    assert (after["drift"]["baseline_mismatch"], after["drift"]["new"]) == (True, [])


async def test_the_configured_repository_is_cloned_at_the_pinned_commit(repo):
    clean = commit(repo, {"README.md": "`npm run build`\n"})
    commit(repo, FILES)
    config = {"git_clone_config": {"repositories": [{"url": repo.as_uri()}]}}
    assert (await review(repo, config=config, commit=clean))["verdict"] == "pass"


async def test_an_unread_document_is_never_a_pass(repo):
    result = await review(repo, max_files_opened=0)
    assert (result["verdict"], result["unchecked"]) == ("pass_with_findings", ["Docs over the file budget: README.md."])


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ({"project_path": "../x"}, "must stay inside the repository"),
        ({"project_path": "nope"}, "project_path nope is not a folder"),
        ({"docs_path": "x"}, "did you mean docs_paths"),
        ({"docs_paths": "manual"}, "docs_paths names manual"),
        ({"target_repo_path": ""}, "Say which repository"),
    ],
)
async def test_a_bad_payload_is_refused_with_its_cause(repo, payload, cause):
    with pytest.raises(BadInput, match=cause):
        await review(repo, **payload)
    assert not (repo.parent / "out" / "snapshot").exists()
