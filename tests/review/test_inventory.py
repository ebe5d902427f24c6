"""Discovery and triage, on real repositories."""

import json
import os
from datetime import date

import pytest

from protoagent.basics.errors import BadInput
from protoagent_plugins.review.estate.runtimes import Runtime, read_runtimes
from protoagent_plugins.review.inventory import past_end_of_life
from protoagent_plugins.review.payload import EndOfLife
from tests.support.estates import commit_on, evidence, review
from tests.support.repos import git


@pytest.fixture
def repo(tmp_path):
    return tmp_path / "the estate é"


@pytest.fixture
def inventory(repo, tmp_path):
    def take(source=repo, **knobs):
        review(source, tmp_path / "out", lenses=[], projects=[], **knobs)
        found = evidence(tmp_path / "out", "inventory.json")
        return found | {"by_path": {it["path"]: it for it in found["projects"]}}

    return take


def test_the_walk_follows_its_three_rules_and_says_what_it_left(repo, tmp_path, inventory):
    manifests = [
        *("package.json", "app/package.json", "app/ui-kit/package.json", "app/node_modules/x/package.json"),
        *(
            "vendor/x/go.mod",
            ".hidden/Cargo.toml",
            "a/b/c/x.csproj",
            "a/b/d/e/pom.xml",
            "old/x/setup.py",
            "older/x.gemspec",
        ),
        *(
            "ios/App.xcodeproj/project.xcworkspace/data",
            "Root.xcodeproj/project.xcworkspace/data",
            "lib/code.py",
            "sbt/Build.SBT",
        ),
    ]
    commit_on(repo, "2026-06-01", dict.fromkeys(manifests, ""))
    found = inventory(exclude_paths="./old/, App", include_paths=["lib", "old/x", "gone", "app"])
    assert {path: (it["stacks"], it["source"]) for path, it in found["by_path"].items()} == {
        ".hidden": (["rust"], "detector"),
        "a/b/c": (["dotnet"], "detector"),
        "app": (["node"], "detector"),
        "ios": (["swift"], "detector"),
        "lib": ([], "include_paths"),
        "older": (["ruby"], "detector"),
    }
    assert (found["dirs_truncated_at_cap"], found["depth_cap_hit"]) == (["a/b/d"], True)
    assert (found["excluded_dirs"], found["include_paths_missing"]) == (["old", "vendor"], ["gone"])
    assert (found["by_path"]["app"]["file_count"], found["by_path"]["app"]["nested_projects"]) == (2, 1)
    assert found["exclude_paths_missing"] == ["App"]
    assert "letter case counts" in evidence(tmp_path / "out", "portfolio-report.md")
    assert "set root" in evidence(tmp_path / "out", "portfolio-report.md")
    assert list(inventory(root_path="app")["by_path"]) == ["app/ui-kit"]
    assert list(inventory(root_path="a", max_depth=3)["by_path"]) == ["a/b/c", "a/b/d/e"]
    for bad in ("nowhere", "../up"):
        with pytest.raises(BadInput, match="root_path"):
            inventory(root_path=bad)


def test_the_five_signs_and_where_each_was_found(repo, inventory):
    workflow = "# bare\npaths: ['svc/kept/**', 'other/svc/bare', 'svc/bare-two']\n"
    own = (
        "readme.RST",
        "Docs/Architecture.md",
        "src/deep/__tests__/a.js",
        "sbom/x.CDX.json",
        "target/bom.json",
        "go.mod",
    )
    files = {f"svc/kept/{name}": "" for name in own} | {"svc/bare/go.mod": "", "svc/bare/latest.py": "", "bom.json": ""}
    commit_on(
        repo,
        "2026-06-01",
        files | {"svc/Licence.txt": "", ".github/workflows/ci.yml": workflow, "x/go.mod": "", "x/a_test.go": ""},
    )
    found = inventory()["by_path"]
    assert found["svc/kept"]["found_at"] == {
        "has_readme": "svc/kept/readme.RST",
        "has_architecture_doc": "svc/kept/Docs/Architecture.md",
        "has_ci": ".github/workflows/ci.yml",
        "has_tests_dir": "svc/kept/src/deep/__tests__",
        "has_licence": "svc/Licence.txt",
    }
    assert found["svc/kept"]["triage"] == {"score": 0, "band": "low", "reasons": []}
    assert (found["svc/kept"]["sbom_paths"], found["svc/bare"]["has_sbom"]) == (["svc/kept/sbom/x.CDX.json"], False)
    assert found["svc/bare"]["triage"]["reasons"] == ["no_readme", "no_architecture_doc", "no_ci", "no_tests_dir"]
    assert found["x"]["found_at"] == {"has_tests_dir": "x/a_test.go"}


def test_staleness_runs_from_the_committer_date_to_as_of(repo, inventory):
    days = {"y": "2025-06-29", "z": "2025-06-30", "half": "2026-01-01", "quarter": "2026-04-01", "fresh": "2026-04-02"}
    for name, day in days.items():
        commit_on(repo, day, {f"{name}/go.mod": "", f"{name}/we\nird é": ""})
    git(repo, "commit", "-q", "--allow-empty", "-m", "nothing")
    found = inventory()["projects"]
    assert [(it["path"], it["last_commit_date"], it["commits_12m"], it["triage"]["score"]) for it in found] == [
        ("y", "2025-06-29", 0, 10),
        ("z", "2025-06-30", 1, 9),
        ("half", "2026-01-01", 1, 8),
        ("quarter", "2026-04-01", 1, 7),
        ("fresh", "2026-04-02", 1, 6),
    ]
    assert [it["rank"] for it in found] == [1, 2, 3, 4, 5]


def test_merging_other_work_does_not_freshen_a_project(repo, inventory):
    commit_on(repo, "2024-01-01", {"a/go.mod": "", "b/go.mod": ""})
    git(repo, "checkout", "-q", "-b", "side")
    commit_on(repo, "2024-02-01", {"a/x": "", "a/y": ""})
    git(repo, "checkout", "-q", "main")
    commit_on(repo, "2024-03-01", {"b/x": ""})
    git(repo, "merge", "-q", "--no-commit", "side")
    commit_on(repo, "2026-06-01", {"imported/go.mod": ""})
    dates = {path: it["last_commit_date"] for path, it in inventory()["by_path"].items()}
    assert dates == {"a": "2024-02-01", "b": "2024-03-01", "imported": "2026-06-01"}


def test_what_history_cannot_give_is_null_and_scores_nothing(repo, tmp_path, inventory):
    commit_on(repo, "2020-01-01", {"old/go.mod": ""})
    commit_on(repo, "2026-01-01", {"other": ""})
    commit_on(repo, "2026-06-01", {"new/go.mod": ""})
    git(tmp_path, "clone", "-q", "--depth=2", repo.as_uri(), "shallow")
    found = inventory(tmp_path / "shallow")["by_path"]
    assert [(it["last_commit_date"], it["commits_12m"], it["triage"]["score"]) for it in found.values()] == [
        ("2026-06-01", None, 6),
        (None, None, 6),
    ]
    assert "The clone is shallow" in evidence(tmp_path / "out", "portfolio-report.md")

    (repo / ".git").rename(tmp_path / "moved")
    assert [it["last_commit_date"] for it in inventory()["projects"]] == [None, None]
    assert sorted(path.name for path in repo.iterdir()) == ["new", "old", "other"]


def test_a_url_is_cloned_and_a_folder_inside_a_repository_is_explained(repo, tmp_path, inventory):
    commit_on(repo, "2026-06-01", {"a/b/go.mod": ""})
    assert list(inventory("", repository_url=repo.as_uri())["by_path"]) == ["a/b"]
    with pytest.raises(BadInput, match=r"start at its folder a \(root_path\)"):
        inventory(repo / "a")
    with pytest.raises(BadInput, match="must not hold a token"):
        inventory("", repository_url="http://x:secret@127.0.0.1:1/a.git")


def test_the_checkout_is_untouched_and_none_of_its_programs_run(repo, tmp_path):
    trap = tmp_path / "trap.sh"
    trap.write_text(f"#!/bin/sh\ntouch '{tmp_path}/sprung'\ncat\n")
    trap.chmod(0o755)
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "package.json").write_text("{}")
    commit_on(
        repo, "2026-06-01", {"a/package.json": "{}", "a/README.md": "Hi.\n", ".gitattributes": "* filter=x diff=x\n"}
    )
    (repo / "loop").symlink_to(".")
    (repo / "away").symlink_to(tmp_path / "outside")
    commit_on(repo, "2026-06-02", {})
    (repo / "a" / "README.md").write_text("Ho.\n")
    for key in (
        "core.fsmonitor",
        "core.pager",
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "diff.external",
        "gpg.program",
    ):
        git(repo, "config", key, str(trap))
    git(repo, "config", "log.showSignature", "true")
    git(repo, "config", "remote.origin.url", "https://user:hunter22@forge.example/a/b.git")
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        (repo / ".git" / "hooks").mkdir(exist_ok=True)
        (repo / ".git" / "hooks" / hook).symlink_to(trap)

    def state():
        return {
            (top, name): os.lstat(f"{top}/{name}").st_mtime_ns
            for top, dirs, files in os.walk(repo)
            for name in dirs + files
        }

    before, result = state(), review(repo, tmp_path / "out")
    assert [(it["path"], it["lenses"][0]["lens_status"]) for it in result["projects"]] == [("a", "ran")]
    assert (result["git"]["dirty"], result["git"]["remote"]) == (True, "https://forge.example/a/b.git")
    assert state() == before and not (tmp_path / "sprung").exists()


def test_a_manifest_that_is_oddly_saved_or_broken_is_still_a_project(repo, inventory):
    engines = json.dumps({"engines": {"node": ">=14.17.0"}}, indent=1).replace("\n", "\r\n")
    commit_on(repo, "2026-06-01", {"bom/package.json": engines.encode("utf-8-sig"), "broken/package.json": b"{\xff"})
    table = [{"runtime": "Node", "version": 14, "end_of_life": "2023-04-30"}]
    found = inventory(eol_runtimes=table)["by_path"]
    assert found["bom"]["runtimes"] == [{"name": "node", "version": ">=14.17.0", "source": "bom/package.json"}]
    assert found["broken"]["runtimes"] == [{"name": "node", "version": None, "source": "broken/package.json"}]
    assert ["eol_runtime" in it["triage"]["reasons"] for it in found.values()] == [True, False]
    assert "eol_runtime" not in inventory()["by_path"]["bom"]["triage"]["reasons"]


@pytest.mark.parametrize(
    ("name", "text", "declared"),
    [
        ("pyproject.toml", "[project]\r\nrequires-python = '>=3.8'", ("python", ">=3.8")),
        ("pyproject.toml", "[tool.poetry.dependencies]\npython = '^3.9'", ("python", "^3.9")),
        ("go.mod", "module x\r\n\r\ngo 1.21\r\n", ("go", "1.21")),
        ("Cargo.toml", "[package]\nrust-version = '1.70'", ("rust", "1.70")),
        ("pom.xml", "\n<p xmlns='u'><maven.compiler.source>${v}</maven.compiler.source><v>11</v></p>", ("java", "11")),
        ("build.gradle", "// sourceCompatibility = 7\nsourceCompatibility = '1.8'", ("java", "1.8")),
        ("build.gradle.kts", "kotlin { jvmToolchain(17) }", ("java", "17")),
        ("composer.json", '{"require": {"php": "^8.1"}}', ("php", "^8.1")),
        ("Gemfile", "source 'x'\nruby '3.1.2'", ("ruby", "3.1.2")),
        ("a.csproj", "<Project><TargetFramework>net6.0</TargetFramework></Project>", ("dotnet", "net6.0")),
        (".nvmrc", "\nv18\n", ("node", "v18")),
        (".tool-versions", "terraform 1.2\nnodejs 20.1.0", ("node", "20.1.0")),
    ],
)
def test_runtimes_are_read_as_written(name, text, declared):
    assert [(it.name, it.version) for it in read_runtimes(f"p/{name}", text)] == [declared]


@pytest.mark.parametrize(
    ("name", "declared", "row", "ends", "scores"),
    [
        ("python", "<4,>=3.8", "3.8", "2026-06-30", True),
        ("python", ">=3.8", "3.8", "2026-07-01", False),
        ("python", ">=3.7", "3.8", "2024-01-01", False),
        ("python", ">=3.10", "3.1", "2024-01-01", False),
        ("node", "^16 || ^14", "14", "2024-01-01", True),
        ("java", "1.8", "8", "2024-01-01", True),
        ("dotnet", "net6.0", "6", "2024-01-01", True),
    ],
)
def test_end_of_life_matches_the_declared_minimum(name, declared, row, ends, scores):
    table = [EndOfLife(runtime=name, version=row, end_of_life=ends)]
    assert past_end_of_life([Runtime(name=name, version=declared, source="x")], table, date(2026, 6, 30)) is scores
