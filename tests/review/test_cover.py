"""What people read of a review, with the real lenses: its standing, its referrals and its cover."""

import json

import pytest

from protoagent_plugins.flows.api import Answer
from protoagent_plugins.review.command.summary import FailOn, summarize, why_it_fails
from protoagent_plugins.review.findings import DOCS, HEALTH, SECURITY
from protoagent_plugins.review.lenses import flow
from protoagent_plugins.review.result import Result
from tests.support.daemons import run_cli
from tests.support.estates import commit_on, evidence, review

BODY = "MIIEowIBAAKCAQEAq7Zt" + "Rk3pVw9Lm2Xc" * 4
KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n"
INJECTED = """on: issues
permissions: {}
jobs:
  greet:
    runs-on: ubuntu-latest
    steps:
      - run: echo "${{ github.event.issue.title }}"
"""
HOLDS = {"package.json": '{"scripts": {"test": "x"}}', "README.md": "```sh\nnpm test\n```\n"}


def project(name, files=HOLDS):
    return {f"{name}/{path}": text for path, text in files.items()}


class Read:
    def __init__(self, result, out, printed):
        self.result, self.printed = Result.model_validate(result), printed
        self.report, self.html = (evidence(out, f"portfolio-report.{it}") for it in ("md", "html"))
        self.cover = self.report.partition("\n## Referrals")[0].partition("\n## Follow-ups")[0]
        self.cover = self.cover.partition("\n## Findings")[0].partition("\n## Every project")[0]
        self.pages = [self.report, self.html.partition("<body>")[2].partition("<script>")[0], printed]
        self.pages.append(evidence(out, "projects-register.md"))

    def fails(self, level="fail"):
        return bool(why_it_fails(self.result, FailOn(level)))


@pytest.fixture
def read(tmp_path, capsys, lenses_in_process):
    def run(files, **knobs):
        out = tmp_path / "out"
        result = review(commit_on(tmp_path / "repo", "2026-06-01", files), out, osv="off", **knobs)
        summarize(Result.model_validate(result), out.relative_to(tmp_path))
        return Read(result, out, capsys.readouterr().out)

    return run


async def declined(_):
    return Answer(status="declined")


@pytest.mark.parametrize(
    ("files", "knobs", "why", "fails"),
    [
        (project("a"), {"ask": declined, "auto_select_threshold": 0}, "was declined", True),
        (project("a"), {"lens_options": {DOCS: {"docs_paths": ["gone"]}}}, "No lens run finished", True),
        ({"pyproject.toml": "", "app.py": "print(undefined)\n"}, {"lenses": [HEALTH]}, "--full", True),
        (project("a"), {"lenses": []}, "No lens was chosen", False),
        (project("a"), {"lenses": [SECURITY]}, "needs an SBOM", False),
    ],
)
def test_what_was_not_reviewed_is_never_called_a_pass(read, files, knobs, why, fails):
    seen = read(files, **knobs)
    assert (seen.result.verdict, seen.result.standing.label, seen.fails()) == (
        "pass_with_findings",
        "Not reviewed",
        fails,
    )
    assert all("Not reviewed" in page and why in page for page in seen.pages[:3])
    assert not any("pass" in page.lower() for page in seen.pages)


def test_docs_that_give_no_claim_are_not_called_healthy(read):
    seen = read(project("a", HOLDS | {"README.md": "# A\n\nIt is good.\n"}))
    assert (seen.result.verdict, seen.result.standing.label) == ("pass", "Not reviewed")
    assert not any(word in page.lower() for page in [seen.report, seen.printed] for word in ("pass", "healthy"))
    seen = read(project("b") | {"c/go.mod": ""}, projects="a,b,c")
    assert seen.result.standing.label == "Partly reviewed" and "1 healthy, 2 nothing checked" in seen.cover
    assert "nothing was checked, as the docs make no claim that the code can bear out, in `a`" in seen.cover
    assert "nothing was checked, as there are no docs, in `c`" in seen.cover


def test_a_pass_is_for_what_was_checked_whole(read):
    seen = read(project("a"))
    assert (seen.result.standing.label, seen.fails("findings")) == ("Pass", False)
    seen = read(project("b"), projects="a")
    assert seen.result.standing.label == "Partly reviewed" and "1 healthy, 1 not reviewed" in seen.printed


def test_secrets_and_workflows_anywhere_lead_the_cover(read, tmp_path):
    places = ["web/deploy.pem", "ops/id_rsa", "build/sign.key", ".vscode/k.json", "web/src/key.ts"]
    files = project("web") | dict.fromkeys([*places, "web/tests/k.pem", "web/node_modules/x/k.pem", "skip/k"], KEY)
    seen = read(files | {".github/workflows/greet.yml": INJECTED}, lenses=[DOCS, SECURITY], exclude_paths="skip")
    referrals = seen.result.referrals
    assert {it.evidence: (it.project, it.severity) for it in referrals.findings} == {
        **{f"{it}:1": ("web" if it.startswith("web/") else None, "high") for it in places},
        ".github/workflows/greet.yml:7": (None, "high"),
        "web/tests/k.pem:1": ("web", "low"),
    }
    assert (seen.result.verdict, seen.result.standing.label, seen.fails()) == (
        "pass_with_findings",
        "Action needed",
        True,
    )
    lead = seen.cover.partition("## What we checked")[0]
    assert all(f"`{it}:1`" in lead and seen.cover.count(it) == 1 and it in seen.printed for it in places[:2])
    assert seen.html.index("ops/id_rsa") < seen.html.index("What we checked") and "web/node" in seen.cover
    assert seen.result.rollup.children_started == 1
    assert len(evidence(tmp_path / "out", "findings.json")["findings"]) == 7
    assert not any(BODY[:30] in it.read_text() for it in (tmp_path / "out").rglob("*") if it.is_file())


def test_a_waiver_covers_only_its_own_folder(read):
    waivers = [
        {"id": f"security:secret:{it}/k.pem:private-key", "reason": "revoked", "author": "A", "date": "2026-01-01"}
        for it in "ab"
    ]
    files = project("a") | {"a/k.pem": KEY, "b/k.pem": KEY, "a/waivers.json": json.dumps(waivers)}
    seen = read(files, lenses=[SECURITY])
    assert [it.evidence for it in seen.result.referrals.findings] == ["b/k.pem:1"] and "Waived: 1 finding" in seen.cover
    assert not read({"waivers.json": json.dumps(waivers)}, lenses=[SECURITY]).fails()


def test_a_secret_that_a_project_s_own_lens_reports_is_said_once(read, tmp_path):
    sbom = json.dumps({"bomFormat": "CycloneDX", "specVersion": "1.5", "components": []})
    seen = read(project("a") | {"a/bom.json": sbom, "a/k.pem": KEY}, lenses=[SECURITY])
    found = [it for it in evidence(tmp_path / "out", "findings.json")["findings"] if "secret" in it["id"]]
    assert (seen.cover.count("a/k.pem"), len(found), seen.fails()) == (1, 1, True)


def test_a_check_of_the_repository_that_breaks_is_no_pass(read, monkeypatch):
    async def broken(job):
        raise flow.ProtoagentError("it was killed", code="lens_failed")

    monkeypatch.setattr(flow, "_in_worker", broken)
    seen = read(project("a"), lenses=[SECURITY])
    assert seen.fails() and "their check broke: `it was killed`" in seen.cover and "NOT CHECKED" in seen.printed


def test_the_cover_names_what_lies_outside_and_says_each_thing_once(read):
    files = {"README.md": "`./gone.sh`", "svc/worker/Dockerfile": "", "svc/worker/w.py": "", "deploy/a/b.yaml": ""}
    for name in ("alpha", "beta", "gamma"):
        files |= project(f"svc/{name}", HOLDS | {"README.md": "```sh\nnpm run gone\n```\n"})
    seen = read(files | project("svc/omega"), lenses=[DOCS, SECURITY], projects="svc/alpha,svc/beta,svc/gamma")
    unchecked, _, advice = seen.cover.partition("did not check")[2].partition("next week")
    assert "(--full) reads: `svc/worker/`." in unchecked and "(--full) reads: `README.md`." in unchecked
    assert "Other files outside every project: `deploy/`." in unchecked
    assert (unchecked + advice).count("`svc/omega`") == (unchecked + advice).count("`svc/beta`") == 1
    assert advice.count("npm run gone") == 1 and "`svc/gamma/README.md:2`" in advice


def test_the_command_exits_with_1_for_a_key_and_for_a_root_that_it_did_not_review(tmp_path):
    repo = commit_on(tmp_path / "repo", "2026-06-01", {"pyproject.toml": "", "app.py": "print(undefined)\n"})
    flags = ("review", repo, "--out", tmp_path / "out", "--lenses", "security", "--osv", "off", "--fail-on", "fail")
    done = run_cli(*flags)
    assert done.returncode == 1 and "--full" in done.stdout and "no project was reviewed" in done.stdout
    commit_on(repo, "2026-06-02", project("web") | {"web/deploy.pem": KEY})
    done = run_cli(*flags)
    assert done.returncode == 1 and "web/deploy.pem:1" in done.stdout and "urgent security finding" in done.stdout
