"""Members, neighbours, CI and tests in each kind of workspace."""

import json

import pytest

from protoagent_plugins.review.workspaces import Workspaces, build_files
from protoagent_plugins.review.workspaces.ci import reached_by
from tests.support.estates import commit_on, evidence, review


def pom(name, *modules, needs=()):
    listed = "".join(f"<module>{it}</module>" for it in modules)
    needed = "".join(f"<dependency><artifactId>{it}</artifactId></dependency>" for it in needs)
    own = f"<artifactId>{name}</artifactId>" + "<packaging>pom</packaging>" * bool(modules)
    return f"<project><parent><artifactId>up</artifactId></parent>{own}{listed}{needed}</project>"


def csproj(*needs):
    return "".join(f'<ProjectReference Include="{it}" />' for it in needs)


NODE = {
    "m/a/package.json": '{"name": "@x/a", "dependencies": {"@x/b": "workspace:*"}}',
    **{f"m/{it}/package.json": json.dumps({"name": f"@x/{it}"}) for it in ("b", "c", "left")},
}
# In each, the members are m/a, m/b and m/c; a needs b; and m/left is left out.
ESTATES = {
    "npm": NODE | {"package.json": '{"workspaces": ["m/*", "!m/left"], "scripts": {"check": "turbo run test"}}'},
    "pnpm": NODE | {"package.json": "{}", "pnpm-workspace.yaml": "packages:\r\n  - 'm/**'\r\n  - '!**/left'\r\n"},
    "cargo": {
        "Cargo.toml": '[workspace]\nmembers = ["m/*"]\nexclude = ["m/left"]',
        "m/a/Cargo.toml": '[package]\nname = "a"\n[dependencies]\nb.workspace = true',
        **{f"m/{it}/Cargo.toml": f'[package]\nname = "{it}"' for it in ("b", "c", "left")},
        "Makefile": "ci: unit\n\nunit:\n\tcargo test\n\nother:\n\ttrue\n",
        "scripts/ci.sh": "cargo test \\\n  -p c\n",
    },
    "uv": {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["m/*"]\nexclude = ["m/left"]',
        "m/a/pyproject.toml": '[project]\nname = "a"\ndependencies = ["B>=1"]',
        **{f"m/{it}/pyproject.toml": f'[project]\nname = "{it}"' for it in ("b", "c", "left")},
    },
    "go": {
        "go.work": "go 1.22\nuse ./m/a\nuse (\n\t./m/b\n\t./m/c\n\t// ./m/left\n)\n",
        "m/a/go.mod": "module x.org/a\nrequire x.org/b v0.0.0\n",
        **{f"m/{it}/go.mod": f"module x.org/{it}\n" for it in ("b", "c", "left")},
    },
    "maven": {
        "pom.xml": pom("all", "m/a", "m/b", "m/c") + "<!-- <module>m/left</module> -->",
        "m/a/pom.xml": pom("a", needs=["b", "junit"]),
        **{f"m/{it}/pom.xml": pom(it) for it in ("b", "c", "left")},
    },
    "gradle": {
        "settings.gradle.kts": 'include(":m:a",\n ":m:b")\ninclude("c")\n// include(":m:left")\n'
        'project(":c").projectDir = file("m/c")',
        "m/a/build.gradle": "dependencies { implementation project(':m:b') }",
        **{f"m/{it}/build.gradle": "" for it in ("b", "c", "left")},
    },
    "dotnet": {
        "All.sln": "".join(f'Project("{{1}}") = "{it}", "m\\{it}\\{it}.csproj", "{{2}}"\r\n' for it in "abc"),
        "Some.slnf": r'{"solution": {"projects": ["m\\c\\c.csproj"]}}',
        "m/a/a.csproj": csproj("..\\b\\b.csproj"),
        **{f"m/{it}/{it}.csproj": "" for it in ("b", "c", "left")},
    },
}


def read(files):
    return Workspaces(files, {it: files[it] for it in build_files(files)})


@pytest.mark.parametrize("kind", ESTATES)
def test_members_and_what_they_need(kind):
    found = read(ESTATES[kind])
    assert (found.members, found.needs("m/a"), found.needed_by("m/b")) == ({"m/a", "m/b", "m/c"}, {"m/b"}, {"m/a"})
    assert found.is_virtual("") and not found.is_virtual("m/a")


@pytest.mark.parametrize(
    ("kind", "command", "reached"),
    [
        ("npm", "npx turbo run test", "abc"),
        ("npm", "npm run check", "abc"),
        ("npm", "npm test --workspaces --if-present", "abc"),
        ("npm", "npm test -w @x/c", "c"),
        ("npm", "yarn workspace @x/a test", "ab"),
        ("npm", "npm ci && npm run spell", ""),
        ("pnpm", "pnpm -r test", "abc"),
        ("pnpm", "pnpm exec turbo test --filter='!@x/c'", "ab"),
        ("pnpm", "pnpm install --frozen-lockfile", ""),
        ("cargo", "cargo test --workspace", "abc"),
        ("cargo", "cargo +nightly nextest run --workspace --exclude c", "ab"),
        ("cargo", "cargo test -p a", "ab"),
        ("cargo", "make ci", "abc"),
        ("cargo", "./scripts/ci.sh", "c"),
        ("cargo", "make other; cargo install x; echo cargo test # cargo test", ""),
        ("uv", "uv run pytest -q", "abc"),
        ("uv", "uv run --package c pytest", "c"),
        ("uv", "pip install pytest", ""),
        ("go", "go test ./...", "abc"),
        ("go", "go test ./m/c/...", "c"),
        ("maven", "./mvnw -B verify", "abc"),
        ("maven", "mvn -pl :c test", "c"),
        ("gradle", "./gradlew build", "abc"),
        ("gradle", "./gradlew :m:a:test", "ab"),
        ("gradle", "chmod +x gradlew", ""),
        ("dotnet", "dotnet test --no-build", "abc"),
        ("dotnet", "dotnet test --solution Some.slnf", "c"),
        ("dotnet", "dotnet build m/a/a.csproj", "ab"),
    ],
)
def test_the_members_that_a_ci_command_reaches(kind, command, reached):
    files = ESTATES[kind]
    found = reached_by(f"steps:\n  - name: cargo test\n    run: {command}\n", "", read(files), files)
    assert found - {""} == {f"m/{it}" for it in reached}


def test_a_workspace_in_a_subfolder_is_reached_only_when_ci_goes_there():
    files = {f"back/{path}": text for path, text in ESTATES["cargo"].items()}
    assert not reached_by("run: cargo test", "", read(files), files)
    assert "back/m/c" in reached_by("working-directory: back\nrun: cargo test", "", read(files), files)


@pytest.mark.parametrize(
    "text", ["", "[]", "{", '{"workspaces": 1}', "workspace = 1", "a: [", "<module>../../..</module>"]
)
def test_a_build_file_of_the_wrong_shape_lists_nothing(text):
    assert not read({path: text for files in ESTATES.values() for path in files}).all


def test_the_inventory_knows_a_workspace_s_ci_and_tests(tmp_path):
    files = ESTATES["cargo"] | {
        ".github/workflows/ci.yml": "run: cargo test --workspace\n",
        "jenkins-ci/Jenkinsfile": "sh 'dotnet test'\n",
        "m/a/src/lib.rs": "mod tests {\n    #[tokio::test]\n    async fn x() {}\n}\n",
        "m/b/src/lib.rs": "// Add a #[test] one day.\n",
        "tests/test_c.py": "",
        "Shop.slnx": '<Project Path="src/Cart/Cart.csproj" /><Project Path="src/Web/Web.csproj" />',
        "src/Cart/Cart.csproj": "",
        "src/Web/Web.csproj": csproj("../Cart/Cart.csproj"),
        "tests/Cart.UnitTests/Cart.UnitTests.csproj": csproj(r"..\..\src\Cart\Cart.csproj"),
    }
    review(commit_on(tmp_path / "repo", "2026-06-01", files), tmp_path / "out", lenses=[], projects=[])
    rows = evidence(tmp_path / "out", "inventory.json")["projects"]
    assert {it["path"]: (it["found_at"].get("has_ci"), it["found_at"].get("has_tests_dir")) for it in rows} == {
        "m/a": (".github/workflows/ci.yml", "m/a/src/lib.rs"),
        "m/b": (".github/workflows/ci.yml", None),
        "m/c": (".github/workflows/ci.yml", "tests/test_c.py"),
        "m/left": (None, None),
        "src/Cart": ("jenkins-ci/Jenkinsfile", "tests/Cart.UnitTests"),
        "src/Web": ("jenkins-ci/Jenkinsfile", None),
        "tests/Cart.UnitTests": (None, "tests/Cart.UnitTests"),
    }
