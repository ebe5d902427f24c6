"""The whole lens, on real repositories."""

import asyncio
import json

import pytest

from protoagent.sdk import BadInput
from protoagent_plugins.review.estate.snapshot import Snapshot
from protoagent_plugins.review.findings import SECURITY
from protoagent_plugins.review.lenses import worker
from protoagent_plugins.review.lenses.flow import worker_environment
from protoagent_plugins.review.lenses.job import LensJob
from protoagent_plugins.review.lenses.security.practices import gaps
from protoagent_plugins.review.lenses.security.sboms import reading
from tests.support.daemons import run_cli
from tests.support.estates import AS_OF, commit_on
from tests.support.osv import CRITICAL, HIGH, component, cyclonedx, osv_api, record, write_records

RECORDS = [
    record("GHSA-1", "left", "1.5", CRITICAL, aliases=["CVE-2026-1"]),
    record("GHSA-2", "left", "1.7", HIGH),
    record("PYSEC-3", "right", None),
]
WAIVER = {"id": "cve-2026-1", "reason": "Never called.", "author": "release team", "date": "2026-06-01"}
TOKEN = "ghp_" + "q7Rk2Vn9" * 4 + "Zt4m"
WORKFLOW = """on: issues
permissions: {}
jobs:
  greet:
    runs-on: ubuntu-latest
    steps:
      - run: echo "${{ github.event.issue.title }}" # zizmor: ignore[template-injection]
"""


@pytest.fixture
def audit(tmp_path):
    """Commits files under app/ (or at the top, with a leading /), and audits that project."""
    database = write_records(tmp_path / "db", *RECORDS)

    def run(files, **knobs):
        files = {"requirements.txt": ""} | files if not (tmp_path / "repo").exists() else files
        placed = {name[1:] if name[0] == "/" else f"app/{name}": text for name, text in files.items()}
        repo = commit_on(tmp_path / "repo", "2026-06-01", placed) if files else tmp_path / "repo"
        pinned = asyncio.run(Snapshot.open(str(repo), tmp_path / "snapshot")).pinned
        payload = {"project_path": "app", "osv": str(database), "as_of": AS_OF} | knobs
        job = LensJob(
            lens=SECURITY, payload=payload, pinned=pinned, snapshot=tmp_path / "snapshot", folder=tmp_path / "out"
        )
        return worker.review(job)

    return run


def titles(result):
    return [it["title"] for it in result["findings"]]


def test_a_clean_project_passes_only_with_a_source_that_answers(audit, tmp_path):
    result = audit({"sbom.json": cyclonedx(component("left", "1.7")), "/other/sbom.json": cyclonedx(component("left"))})
    assert (result["verdict"], result["findings"], result["unchecked"]) == ("pass", [], [])
    for source, said in (("OFF", "no advisory source"), (str(tmp_path / "typo"), "could not be read")):
        result = audit({}, osv=source)
        assert (result["verdict"], result["vuln_scan"]["gate"]["passed"]) == ("pass_with_findings", None)
        assert said in result["unchecked"][0]


def test_advisories_become_one_upgrade_whose_id_survives_a_reordered_sbom(audit):
    text = cyclonedx(component("right"), component("left"))
    first = audit({"sbom.json": text})
    assert (first["verdict"], first["vuln_scan"]["gate"]["unwaived_failures"]) == ("fail", ["CVE-2026-1"])
    line = text.split("\n").index('   "name": "left",') + 1
    assert first["findings"][0]["evidence"] == f"app/sbom.json:{line}"
    assert [(it["severity"], it["title"]) for it in first["findings"]] == [
        ("high", "Upgrade left 1.0 to 1.7 or later: CVE-2026-1 (CVSS 9.8) and 1 more"),
        ("medium", "Assess or replace right 1.0: no fixed version is recorded for PYSEC-3"),
    ]
    moved = audit({"sbom.json": cyclonedx(component("left"), component("right"))}, previous_result=first)
    assert moved["drift"]["persisting"] == [it["id"] for it in first["findings"]]
    blind = audit({}, previous_result=first, osv="off")
    assert (blind["drift"]["resolved"], blind["drift"]["freeze_floor_passed"]) == ([], False)
    mended = audit({"sbom.json": cyclonedx(component("left", "1.7"), component("right"))}, previous_result=first)
    assert (mended["verdict"], len(mended["drift"]["resolved"])) == ("pass_with_findings", 1)


def test_a_malformed_purl_among_1001_components_leaves_the_rest_checked(audit, server):
    osv = server(osv_api({"pkg:pypi/right@1.0": ["PYSEC-3"]}, RECORDS))
    many = [component(f"p{n}") for n in range(1000)]
    result = audit({"sbom.json": cyclonedx(component("bad", purl="pypi/bad"), *many, component("right"))}, osv=osv.url)
    assert [it["id"] for it in result["vuln_scan"]["findings"]] == ["PYSEC-3"]
    assert result["vuln_scan"]["inventory"]["checked"] == 1001
    assert titles(result)[1] == "Correct the malformed purl of bad 1.0 in app/sbom.json"


def test_an_invalid_sbom_fails_and_a_missing_supplier_does_not(audit):
    result = audit({"sbom.json": cyclonedx(component("a", supplier=None))})
    assert result["verdict"] == "pass_with_findings"
    assert result["sbom_audit"]["minimum_elements"] == {"passed": False, "missing": ["supplier"]}
    for broken in ('{"bomFormat": ', cyclonedx({"type": "library"}), "{}"):
        result = audit({"sbom.json": broken})
        assert (result["verdict"], result["sbom_audit"]["valid"]) == ("fail", False)


def test_copies_of_one_sbom_give_each_finding_once(audit):
    text = cyclonedx(component("right", supplier=None))
    result = audit({"sbom.json": text, "public/sbom.json": text, "tests/sbom.json": "broken on purpose"})
    assert [it["evidence"].partition(":")[0] for it in result["findings"]] == ["app/sbom.json"] * 2


def test_an_sbom_over_the_limit_is_not_checked(audit, monkeypatch):
    monkeypatch.setattr(reading, "MAX_SBOM_BYTES", 100)
    result = audit({"sbom.json": cyclonedx(component("left"))})
    assert (result["verdict"], result["sbom_audit"]["valid"]) == ("pass_with_findings", None)
    assert "limit of 100 MB" in result["unchecked"][0]


def test_another_projects_sbom_cannot_be_named(audit):
    with pytest.raises(BadInput, match="inside app"):
        audit({"/other/sbom.json": cyclonedx()}, sbom_paths=["other/sbom.json"])


def openvex(*statements):
    about = {"vulnerability": {"name": "CVE-2026-1"}, "products": [{"@id": "pkg:pypi/left@1.0"}]}
    return {"app.openvex.json": json.dumps({"statements": [about | it for it in statements]})}


CLEARED = {
    "status": "not_affected",
    "justification": "vulnerable_code_not_present",
    "timestamp": "2026-01-01T00:00:00Z",
}
EMBEDDED = {"id": "GHSA-1", "analysis": {"state": "not_affected", "justification": "code_not_reachable"}}


def embedded(**affects):
    return {"sbom.json": cyclonedx(component("left"), vulnerabilities=[EMBEDDED | {"affects": [affects]}])}


@pytest.mark.parametrize(
    ("files", "cleared"),
    [
        (openvex(CLEARED), True),
        (openvex({"status": "not_affected"}), False),
        (openvex(CLEARED | {"products": [{"@id": "pkg:pypi/left@0.9"}]}), False),
        (openvex({"status": "affected", "timestamp": "2026-02-01T00:00:00Z"}, CLEARED), False),
        (embedded(ref="left"), True),
        (embedded(ref="urn:cdx:1/1#left", versions=[{"range": "vers:pypi/<1.2"}]), True),
        (embedded(ref="left", versions=[{"version": "0.9"}]), False),
        (embedded(ref="right"), False),
    ],
)
def test_only_the_latest_justified_vex_statement_on_the_component_clears_it(audit, files, cleared):
    result = audit({"sbom.json": cyclonedx(component("left"))} | files)
    assert result["vuln_scan"]["gate"]["vex_suppressed"] == ["CVE-2026-1"] * cleared
    assert result["verdict"] == ("pass_with_findings" if cleared else "fail")


def test_a_waiver_must_be_complete_and_current_and_never_gives_a_pass(audit):
    unfit = [WAIVER | {"author": " "}, WAIVER | {"expires": "2026-06-29"}, WAIVER | {"package": "right"}]
    result = audit({"sbom.json": cyclonedx(component("left"))}, waivers=unfit)
    gate = result["vuln_scan"]["gate"]
    assert (result["verdict"], len(gate["waivers_invalid"]), gate["waivers_unmatched"]) == ("fail", 2, ["cve-2026-1"])
    result = audit({"security-waivers.yaml": json.dumps([WAIVER, WAIVER | {"id": "GHSA-2"}])})
    gate = result["vuln_scan"]["gate"]
    assert (result["verdict"], result["findings"]) == ("pass_with_findings", [])
    assert (gate["passed"], gate["passed_before_waivers"]) == (True, False)


def test_drift_tells_a_waived_or_cleared_finding_from_a_mended_one(audit):
    before = audit({"sbom.json": cyclonedx(component("left"))})
    [finding] = before["findings"]

    def reasons(files, **knobs):
        return [it["reason"] for it in audit(files, previous_result=before, **knobs)["drift"]["resolved"]]

    assert reasons({}, waivers=[WAIVER | {"id": finding["id"]}]) == ["waived, not mended"]
    assert reasons({"sbom.json": cyclonedx(component("other"))}) == ["checked again and no longer found"]


POM = "<project><dependencies>\n{}</dependencies></project>"
JAR = "<dependency><groupId>g</groupId><artifactId>{}</artifactId><version>2.0</version>{}</dependency>\n"


@pytest.mark.parametrize(
    ("name", "text", "purl", "line"),
    [
        ("requirements.txt", "A==2.0 # b\nwin; os_name == 'nt'\nb\n", "pypi/a@1.0", 3),
        ("pyproject.toml", '[project]\ndependencies = ["a>=2",\n"b"]', "pypi/a@1.0", 3),
        ("package.json", '{"devDependencies": {"c": "1"},\n"dependencies": {"a": "^2", "b": "1"}}', "npm/a@1.0.0", 2),
        (
            "go.mod",
            "require (\n x/a v1.1.0\n x/b v1.0.0\n x/c v1.0.0 // indirect\n x/t v1.0.0\n)",
            "golang/x/a@v1.0.0",
            3,
        ),
        (
            "pom.xml",
            POM.format(JAR.format("a", "") + JAR.format("b", "") + JAR.format("c", "<scope>test</scope>")),
            "maven/g/a@1",
            3,
        ),
    ],
)
def test_an_sbom_that_lags_its_manifest_is_a_finding(audit, name, text, purl, line):
    go = {"main.go": 'import "x/b/part"', "main_test.go": 'import "x/t"'}
    (found,) = audit(go | {name: text, "sbom.json": cyclonedx(component("a", purl=f"pkg:{purl}"))})["findings"]
    assert found["title"].endswith("it lacks 1 dependency and has 1 dependency at another version")
    assert found["evidence"] == f"app/{name}:{line}"


def test_licences_that_bind_or_are_denied_or_missing_are_findings(audit):
    licences = {"a": "AGPL-3.0-only", "b": "MIT OR GPL-2.0", "c": "LGPL-2.1", "d": "EPL-2.0"}
    components = [component(name, licenses=[{"expression": it}]) for name, it in licences.items()]
    result = audit({"sbom.json": cyclonedx(*components, component("e", licenses=[]))}, denied_licenses="epl")
    assert [(it["id"].rpartition(":")[2], it["detail"]) for it in result["findings"]] == [
        ("denied", "d 1.0 (EPL-2.0)."),
        ("restricted", "a 1.0 (AGPL-3.0-only)."),
        ("missing", "e 1.0."),
    ]


def test_a_secret_is_pointed_at_and_never_shown(audit, tmp_path):
    harmless = (
        "postgres://app:password@db.acme.io AKIAIOSFODNN7EXAMPLE '-----BEGIN PRIVATE KEY-----' x://a:k7Qz@localhost"
    )
    files = {"sbom.json": cyclonedx(component("a")), "notes.md": harmless, "/other/a.py": TOKEN, "vendor/a.py": TOKEN}
    result = audit(
        files | {"a.py": f"\nkey = '{TOKEN}'  # pragma: allowlist secret\n", ".env": "API_KEY=k7Qz81mmPw0e4\n"}
    )
    assert [(it["severity"], it["evidence"]) for it in result["findings"]] == [
        ("high", "app/a.py:2"),
        ("medium", "app/.env:1"),
        ("low", "app/vendor/a.py:1"),
    ]
    written = json.dumps(result) + "".join(it.read_text() for it in (tmp_path / "out" / "evidence").iterdir())
    assert TOKEN[4:12] not in written and "k7Qz" not in written


@pytest.mark.skipif(not gaps.find_zizmor(), reason="needs the security extra")
def test_workflows_are_audited_in_scope_whatever_the_projects_config_says(audit):
    config = "rules:\n  template-injection:\n    disable: true\n"
    files = {"/.github/workflows/a.yml": WORKFLOW, "/.github/workflows/b.yml": "a: [", "/.github/zizmor.yml": config}
    result = audit(files | {"sbom.json": cyclonedx(component("a"))})
    assert (result["findings"], result["verdict"]) == ([], "pass_with_findings")
    assert "outside this project" in result["unchecked"][0]
    for knobs in ({"root_workflows": True}, {"project_path": "."}):
        result = audit({}, **knobs)
        assert (result["findings"][0]["severity"], result["findings"][0]["evidence"]) == (
            "high",
            ".github/workflows/a.yml:7",
        )
        assert result["unchecked"] == ["zizmor could not read .github/workflows/b.yml as a workflow."]


def test_without_the_extra_its_rows_are_not_checkable(audit, monkeypatch):
    monkeypatch.setattr(gaps, "find_zizmor", lambda: None)
    result = audit({"sbom.json": cyclonedx(component("a")), "/.github/workflows/a.yml": WORKFLOW}, project_path=".")
    rows = {it["id"]: it["reason"] for it in result["gap_register"]["not_checkable"]}
    assert rows["workflow_hardening"] == gaps.NEEDS_EXTRA and "secrets_hygiene" not in rows
    assert (result["verdict"], result["gap_register"]["secrets_findings_count"]) == ("pass_with_findings", 0)


def test_the_command_passes_its_source_to_the_lens(tmp_path, monkeypatch, server):
    files = {"app/requirements.txt": "left\n", "app/sbom.json": cyclonedx(component("left"))}
    commit_on(tmp_path / "repo", "2026-06-01", files)
    write_records(tmp_path / "db", RECORDS[0])
    monkeypatch.setenv("PROTOAGENT_OSV", server(osv_api({"pkg:pypi/left@1.0": ["GHSA-2"]}, RECORDS)).url)
    assert worker_environment()["PROTOAGENT_OSV"].startswith("http://127.0.0.1:")  # Or the default would be used.
    for flags, verdict, worst in ((["--osv", "db"], "fail", "CVE-2026-1"), ([], "pass_with_findings", "GHSA-2")):
        done = run_cli("review", "repo", "--out", "out", "--lenses", "security", *flags, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        result = json.loads((tmp_path / "out" / "result.json").read_text())
        assert result["verdict"] == verdict and worst in result["follow_ups"][0]["title"]


def test_the_samples_of_a_secret_detector_are_not_called_leaks(audit):
    (found,) = audit({"sbom.json": cyclonedx(component("a")), "scan.rs": f'("ghp_[a-zA-Z0-9]{{36}}", "{TOKEN}")'})[
        "findings"
    ]
    assert (found["severity"], found["title"]) == (
        "low",
        "Check that the GitHub token in app/scan.rs is only for tests",
    )


@pytest.mark.skipif(not gaps.find_zizmor(), reason="needs the security extra")
@pytest.mark.parametrize(
    ("ref", "severity"), [("${{ github.event.pull_request.head.sha }}", "high"), ("main", "medium")]
)
def test_a_privileged_trigger_is_urgent_when_it_checks_out_the_fork(audit, ref, severity):
    steps = f"      - uses: actions/checkout@v4\n        with:\n          ref: {ref}\n"
    workflow = WORKFLOW.replace("issues", "pull_request_target").partition("      - run")[0] + steps
    findings = audit({"/.github/workflows/a.yml": workflow}, project_path=".")["findings"]
    assert [it["severity"] for it in findings if it["id"].endswith("dangerous-triggers")] == [severity]


@pytest.mark.parametrize(
    ("path", "text", "is_absent"),
    [
        ("/.gitlab-ci.yml", "bom:\n  script: mvn makeAggregateBom\n", False),
        ("/.goreleaser.yaml", "sboms:\n  - artifacts: archive\n", False),
        ("/.github/actions/ship/action.yml", "run: trivy fs --format spdx-json .\n", False),
        ("/.gitlab-ci.yml", "# SPDX-License-Identifier: MIT\n", True),
    ],
)
def test_an_sbom_job_is_seen_in_any_ci_file(audit, path, text, is_absent):
    (practices,) = titles(audit({path: text, "/README.md": "Shop\n"}, project_path="."))[-1:]
    assert ("an SBOM job in CI" in practices) == is_absent
