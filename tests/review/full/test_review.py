"""Whole full reviews, with their real workers."""

import json
import os
import random
import string
import subprocess

import pytest

from protoagent.sdk import BadInput
from protoagent_plugins.review.findings import DOCS, HEALTH, SECURITY
from protoagent_plugins.review.full.payload import read_table
from protoagent_plugins.review.reports import fitting
from tests.support.daemons import run_cli
from tests.support.estates import commit_on, evidence, full_review
from tests.support.flows import question, reaches
from tests.support.gateway import USAGE, Says, calls
from tests.support.osv import CRITICAL, record, write_records
from tests.support.repos import git

KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEA7" * 4 + "\n"
TANGLED = "def f(x):\n" + "".join(f"    if x == {n}:\n        return {n}\n" for n in range(40))


def estate(tmp_path, files):
    return commit_on(tmp_path / "repo", "2026-06-01", files)


def found_in(out):
    return {(it["project"], it["id"]): it for it in evidence(out, "findings.json")["findings"]}


def test_the_root_members_and_services_are_projects_and_there_is_no_cap(tmp_path):
    files = {f"packages/p{n}/package.json": json.dumps({"name": f"p{n}"}) for n in range(26)} | {
        "package.json": '{"workspaces": ["packages/*", "tools/build"], "scripts": {"test": "x"}}',
        "README.md": "```sh\nnpm run gone\n```\n",
        "tools/build/package.json": "{}",
        "a/b/c/d/e/go.mod": "module e\n",
        "proxy/Dockerfile": "FROM nginx\n",
        "packages/p0/docker/Dockerfile": "FROM nginx\n",
        "packages/p0/test/fixtures/app/package.json": "{}",
        "packages/p0/native/Cargo.toml": "",
        "packages/p1/a.py": "print(nowhere)\n",
    }
    result = full_review(estate(tmp_path, files), tmp_path / "out")
    sources = {it["path"]: it["source"] for it in result["discovery"]["projects"]}
    assert {path: it for path, it in sources.items() if path.count("/") != 1 or path.startswith("tools")} == {
        ".": "root",
        "tools/build": "workspace",
        "a/b/c/d/e": "detector",
        "proxy": "dockerfile",
        "packages/p0/native": "detector",
    }
    assert result["coverage"]["lens_runs_completed"] == 3 * len(sources) == 93
    assert (result["flow"], result["questions"][0]["status"], result["verdict"]) == ("full-review", "not_asked", "fail")
    severe = sorted(
        (project, it["evidence"]) for (project, _), it in found_in(tmp_path / "out").items() if it["severity"] == "high"
    )
    assert severe == [(".", "README.md:2"), ("packages/p1", "packages/p1/a.py:1")]


def test_vulnerable_versions_are_labelled_by_where_they_were_read(tmp_path):
    osv = write_records(tmp_path / "osv", *(record(f"CVE-2026-{n}", it, vector=CRITICAL) for n, it in enumerate("ab")))
    files = {
        "api/pyproject.toml": "",
        "api/poetry.lock": '\ufeff[[package]]\r\nname = "a"\r\nversion = "1.0"\r\n',
        "cron/requirements.txt": "loose>=1\na==2.0\n",
        "cron/requirements-dev.txt": "b==1.0\n",
        "web/package.json": "{}",
        "web/package-lock.json": "[1]",
    }
    result = full_review(estate(tmp_path, files), tmp_path / "out", osv=str(osv), lenses=[SECURITY])
    assert [(it["severity"], it["evidence"], it["title"].partition("9.8), ")[2]) for it in result["follow_ups"]] == [
        ("high", "api/poetry.lock:2", "from a lock file"),
        ("medium", "cron/requirements-dev.txt:1", "from a pinned manifest, for development only"),
    ]
    statuses = {it["path"]: it["status"] for it in result["projects"]}
    assert (statuses["api"], statuses["cron"], statuses["web"]) == ("failing", "findings", "findings")
    report = evidence(tmp_path / "out", "portfolio-report.md")
    assert "1 dependency went unchecked" in report and "Malformed" in report and "SBOM" not in report


def test_no_lens_repeats_any_part_of_a_secret(tmp_path):
    values = ["".join(random.Random(n).choices(string.ascii_letters + string.digits, k=36)) for n in range(9)]
    beside, key, link, anchor, cut, command, needed, clashing, purl = (f"ghp_{it}" for it in values)
    component = {"type": "library", "name": "x", "version": "1", "purl": f"no purl {purl}"}
    files = {
        "main.py": f"print(nowhere)\nGITHUB = '{beside}'\npassword = 'hunter2hunter'\nd = {{'{key}': 1, '{key}': 2}}\n",
        "long.py": f"print(nowhere, '{' ' * 120}{cut}')\n",
        "README.md": f"[a](gone.md?token={link}) [b](main.py#{anchor})\n```sh\nnpm run {command}\n```\n",
        "package.json": json.dumps({"scripts": {}, "dependencies": {"x": f"git+https://{needed}@git.acme.io/x"}}),
        "app.yml": f"<<<<<<< ours\nlogin: {clashing}\n=======\n>>>>>>> theirs\n",
        "sbom.cdx.json": json.dumps({"bomFormat": "CycloneDX", "specVersion": "1.5", "components": [component]}),
    }
    full_review(estate(tmp_path, files), tmp_path / "out")
    places = {it["evidence"] for it in found_in(tmp_path / "out").values() if ":secret:" not in it["id"]}
    assert places >= {"main.py:1", "main.py:4", "long.py:1", "README.md:1", "README.md:3", "app.yml:1"}
    written = [it for name in ("out", "home") for it in (tmp_path / name).rglob("*") if it.is_file()]
    parts = ["hunter2", *(it[:8].lower() for it in values)]
    assert [(path, it) for path in written for it in parts if it in path.read_text().lower()] == []


def test_a_member_passes_only_if_its_workspaces_lock_file_is_clean(tmp_path):
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["apps/*"]\n',
        "uv.lock": '[[package]]\nname = "a"\nversion = "1.0"\nsource = { registry = "https://index.test" }\n',
        "apps/api/pyproject.toml": '[project]\nname = "api"\ndependencies = ["a>=1"]\n',
        "apart/pyproject.toml": '[project]\nname = "apart"\ndependencies = ["b>=1"]\n',
    }
    repo = estate(tmp_path, files)
    clean = write_records(tmp_path / "clean", record("CVE-2026-1", "other"))
    critical = write_records(tmp_path / "critical", record("CVE-2026-2", "a", vector=CRITICAL))

    def verdicts(osv, **knobs):
        result = full_review(repo, tmp_path / "out", osv=str(osv), lenses=[SECURITY], **knobs)
        return {it["path"]: it["lenses"][0]["verdict"] for it in result["projects"]}

    assert verdicts(clean).items() >= {"apps/api": "pass", "apart": "pass_with_findings"}.items()
    assert verdicts("off")["apps/api"] == "pass_with_findings"
    assert verdicts(critical).items() >= {".": "fail", "apps/api": "pass_with_findings"}.items()
    assert "uv.lock, which include known-vulnerable" in evidence(tmp_path / "out", "portfolio-report.md")
    assert [project for project, name in found_in(tmp_path / "out") if ":advisory:" in name] == ["."]
    assert verdicts(critical, root_path="apps/api") == {"apps/api": "fail"}
    assert verdicts(critical, root_path="apps") == {"apps": "fail", "apps/api": "pass_with_findings"}


def test_a_copied_library_is_said_to_be_unchecked(tmp_path):
    repo = estate(tmp_path, {"web/package.json": "{}", "web/views/angular.min.js": ""})
    result = full_review(repo, tmp_path / "out", lenses=[SECURITY])
    assert {it["path"]: it["lenses"][0]["unchecked"] for it in result["projects"]}["web"] == 1
    assert "angular.min.js" in evidence(tmp_path / "out", "portfolio-report.md")


def test_a_folder_of_clones_is_refused_and_not_called_reviewed(tmp_path):
    for name in ("api", "web"):
        commit_on(tmp_path / "inherited" / name, "2026-06-01", {"main.py": ""})
    done = run_cli("review", tmp_path / "inherited", "--full", "--osv", "off", "--out", tmp_path / "out")
    assert done.returncode and "only git repositories: api" in done.stderr
    assert not (tmp_path / "out/result.json").exists()


def test_follow_ups_are_ranked_by_stakes_and_the_same_advice_is_one_row(tmp_path):
    files = {
        "core/pyproject.toml": "",
        "core/Dockerfile": "FROM python:3.13\n",
        "core/tangle.py": TANGLED,
        "core/broken.py": "print(in_core)\n",
        "idle/pyproject.toml": "",
        "idle/broken.py": "print(in_idle)\n",
        "examples/a/package.json": '{"scripts": {"start": "x"}}',
        "examples/a/README.md": "```sh\nnpm run setup\n```\n",
        "examples/a/deploy.pem": KEY,
    } | {f"{name}/Dockerfile": "FROM node:14\n" for name in "xyz"}
    result = full_review(repo := estate(tmp_path, files), tmp_path / "out")
    order = [it["evidence"].rpartition(":")[0] for it in result["follow_ups"]]
    wanted = ["examples/a/deploy.pem", "core/broken.py", "idle/broken.py", "examples/a/README.md", "core/tangle.py"]
    assert [it for it in order if it in wanted][:5] == wanted and order[0] == wanted[0]
    assert {it["path"]: it["status"] for it in result["projects"]}["examples/a"] == "failing"
    [node] = [it for it in result["follow_ups"] if "Node.js 14" in it["title"]]
    assert (node["project"], node["also_in"], node["also_at"]) == (
        "x",
        ["y", "z"],
        ["y/Dockerfile:1", "z/Dockerfile:1"],
    )
    cover = evidence(tmp_path / "out", "portfolio-report.md").partition("## Referrals")[0]
    assert (
        cover.index("deploy.pem") < cover.index("broken.py") and cover.count("deploy.pem") == 1 and "MIIE" not in cover
    )

    commit_on(repo, "2026-06-02", {"x/Dockerfile": "FROM node:24\n", "examples/a/deploy.pem": ""})
    later = full_review(repo, tmp_path / "later", previous_result=str(tmp_path / "out"))
    assert [it["project"] for it in later["follow_ups"] if it["id"] == node["id"]] == ["y"]
    assert sorted(it["evidence"] for it in later["drift"]["resolved"]) == ["examples/a/deploy.pem:1", "x/Dockerfile:1"]


def test_a_result_is_reused_only_while_all_that_it_depends_on_is_the_same(tmp_path, monkeypatch):
    repo = estate(tmp_path, {"requirements.txt": "a==1.0\n", ".nvmrc": "22\n"})
    osv = write_records(tmp_path / "osv", record("CVE-2026-1", "other"))

    def run(**knobs):
        told = []
        knobs = {"osv": str(osv), "lenses": [SECURITY]} | knobs
        result = full_review(repo, tmp_path / "out", progress=told.append, **knobs)
        return any("Reused" in it for it in told), [it["title"].split(":")[0] for it in result["follow_ups"]]

    assert (run(), run(), run(use_cache=False)) == ((False, []), (True, []), (False, []))
    write_records(osv, record("CVE-2026-1", "a"))
    assert run() == (False, ["Upgrade a 1.0 to 2.0 or later"])
    assert run(osv="off") == (False, [])
    commit_on(repo, "2026-06-02", {"requirements.txt": "a==2.0\n"})
    assert run() == (False, [])
    assert run(as_of="2027-04-30") == (False, ["Move off Node.js 22"])
    assert run(eol_runtimes=[{"runtime": "Node", "version": "22", "end_of_life": "2026-01-01"}])[1] == [
        "Move off Node.js 22"
    ]
    for entry in (tmp_path / "home/cache/review").iterdir():
        entry.write_text("{")
    assert (run(), run()) == ((False, []), (True, []))
    (tmp_path / "site/lizard-99.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert run() == (False, [])


def test_a_clone_that_was_deepened_is_reviewed_again(tmp_path):
    origin = commit_on(estate(tmp_path, {"a.py": "a = 1\n"}), "2026-06-02", {"a.py": "a = 2\n"})
    subprocess.run(["git", "clone", "-q", "--depth=1", origin.as_uri(), tmp_path / "clone"], check=True)
    before = full_review(tmp_path / "clone", tmp_path / "out", lenses=[])
    git(tmp_path / "clone", "fetch", "-q", "--unshallow")
    after = full_review(tmp_path / "clone", tmp_path / "out", lenses=[])
    assert [it["discovery"]["projects"][0]["commits_12m"] for it in (before, after)] == [None, 2]


def test_a_lens_that_hangs_or_refuses_costs_only_its_own_result(tmp_path):
    repo = estate(tmp_path, {"a/requirements.txt": "a==1.0\n", "b/go.mod": "module b\n"})
    os.mkfifo(never_written := write_records(tmp_path / "osv") / "CVE-2026-1.json")
    knobs = {"osv": str(never_written.parent), "lens_options": {DOCS: {"docs_paths": ["b/go.mod"]}}}
    result = full_review(repo, tmp_path / "out", lenses=[SECURITY, DOCS], child_timeout_seconds=6, **knobs)
    ended = {it["path"]: [row["lens_status"] for row in it["lenses"]] for it in result["projects"]}
    assert (ended["a"], ended["b"]) == (["expired", "failed"], ["ran", "ran"])
    assert not result["coverage"]["plan_completed"]


def test_a_result_too_large_to_fit_is_cut_and_still_serves_as_a_baseline(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "MAX_RESULT_BYTES", 12_000)
    repo = estate(tmp_path, {f"s{n}/Dockerfile": "FROM node:14\n" for n in range(20)})
    result = full_review(repo, tmp_path / "out", lenses=[SECURITY])
    assert result["omitted"]["projects"] and (tmp_path / "out/result.json").stat().st_size <= 12_000
    later = full_review(repo, tmp_path / "later", lenses=[SECURITY], previous_result=str(tmp_path / "out"))
    assert later["drift"]["counts"]["persisting"] == 20


@pytest.mark.parametrize(
    ("knobs", "said"),
    [({"projects": ["a"]}, "root_path"), ({"lenses": ["style"]}, "style"), ({"lens_options": {DOCS: {"x": 1}}}, "x")],
)
def test_knobs_that_cannot_apply_are_refused(tmp_path, knobs, said):
    with pytest.raises(BadInput, match=said):
        full_review(tmp_path, tmp_path / "out", **knobs)


def test_the_command_takes_a_table_in_place_of_its_own(tmp_path):
    repo = estate(tmp_path, {"Dockerfile": "FROM node:14\n", ".python-version": "3.13\n", "a.py": "print(nowhere)\n"})
    (table := tmp_path / "table.yaml").write_text('dated: 2026-02-03\nruntimes: {Python: {"3.13": 2026-01-01}}\n')
    flags = ("review", repo, "--out", tmp_path / "out", "--eol-table", table)
    assert "needs --full" in run_cli(*flags).stderr
    done = run_cli(*flags, "--full", "--fail-on", "fail", env={"PROTOAGENT_HOME": str(tmp_path / "home")})
    report = evidence(tmp_path / "out", "portfolio-report.md")
    assert done.returncode == 1 and "Python 3.13" in report and "Node.js" not in report and "2026-02-03" in report
    table.write_text("dated: 2026-02-03\nruntimes: {python: {3.10: 2026-01-01}}\n")  # Plain YAML reads that as 3.1.
    commit_on(repo, "2026-06-02", {".python-version": "3.10\n"})
    run_cli(*flags, "--full")
    assert "Python 3.10" in evidence(tmp_path / "out", "portfolio-report.md")


def test_a_model_reads_until_the_ceiling_is_spent(tmp_path, gateway):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/config.yaml").write_text(json.dumps({"model": gateway.config["model"]}))
    repo = estate(tmp_path, {"main.py": "share = 1 / 0\n", "docs/requirements.txt": "", "docs/conf.py": "x = 1\n"})
    report = calls("report_finding", path="main.py", line=1, quote="share = 1 / 0", title="Do not divide by zero")
    read = calls("read_file", path="main.py")
    gateway.script(read, report, Says(calls=read.calls, usage=USAGE | {"cost": 0.4}))
    result = full_review(repo, tmp_path / "out", lenses=[HEALTH], use_model=True, max_cost_usd=0.3)
    assert "Do not divide by zero (from a model)" in [it["title"] for it in result["follow_ups"]]
    assert result["budget"]["ceiling_hit"] and len(gateway.requests) == 3


def test_a_daemon_parks_at_the_follow_ups_and_files_a_merged_row_once(daemons, tmp_path):
    repo = estate(tmp_path, {f"{name}/Dockerfile": "FROM node:14\n" for name in "ab"})
    team = daemons.team("web", db_path=str(tmp_path / "board"))
    pm = daemons.pm(team, config={"plugins": {"enabled": ["portfolio", "review"]}})
    clone = {"repositories": [{"url": str(repo)}], "follow_up_filing": {"enabled": True, "tracker": "board:web"}}
    pm.ok("POST", "/api/v1/flows/presets/full-review/clone", {"slug": "all", "git_clone_config": clone})
    outcomes = []
    for _ in range(2):
        run = pm.ok("POST", "/api/v1/flows/all/trigger", {"payload": {"osv": "off"}})["execution_id"]
        asked = question(pm, run)
        pm.ok("POST", f"/api/approvals/{asked['id']}", {"answer": {"approved": [asked["items"][0]["id"]]}})
        outcomes += [it["outcome"] for it in reaches(pm, run)["result"]["follow_up_filing"]["rows"]]
    [feature] = team.features()
    assert outcomes == ["filed", "already_filed"]
    assert "a/Dockerfile:1" in json.dumps(feature) and "b/Dockerfile:1" in json.dumps(feature)


def test_a_version_with_no_quotes_is_read_as_it_was_typed(tmp_path):
    (table := tmp_path / "table.yaml").write_text(
        "dated: 2026-02-03\nruntimes: {go: {1.9: 2018-08-24, 1.10: 2019-02-25, 2: 2030-01-01}}"
    )
    assert list(read_table(table).runtimes["go"]) == ["1.9", "1.10", "2"]


@pytest.mark.parametrize("day", ["2026/02/03", "3 February 2026", "Feb 3, 2026", "2026-02-03 10:00"])
def test_a_day_may_have_any_spelling_that_means_one_day(tmp_path, day):
    (table := tmp_path / "table.yaml").write_text(f"dated: {day}\nruntimes: {{}}")
    assert str(read_table(table).dated) == "2026-02-03"
    table.write_text("dated: 03/02/2026\nruntimes: {}")
    with pytest.raises(BadInput, match="should be a day"):
        read_table(table)
