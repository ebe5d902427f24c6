"""Each format's versions, with their lines and whether they ship."""

import json

import pytest

from protoagent_plugins.review.full.checks.lock_files import LOCK_FILES
from protoagent_plugins.review.full.checks.manifests import is_manifest, read_manifest

CRATES = 'source = "registry+https://github.com/rust-lang/crates.io-index"'
UV = """[[package]]
name = "app"
version = "0.1"
source = { editable = "." }
dependencies = [{ name = "flask" }]
[package.dev-dependencies]
dev = [{ name = "pytest" }]

[[package]]
name = "flask"
version = "1.0"
source = { registry = "https://index.test/simple" }

[[package]]
name = "pytest"
version = "7.0"
source = { registry = "https://index.test/simple" }
"""
PNPM_9 = """lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      a: {specifier: ^1, version: 1.0.0(b@2.0.0)}
    devDependencies:
      d: {specifier: ^4, version: 4.0.0}
packages:
  '@s/c@3.0.0': {resolution: {}}
  a@1.0.0: {resolution: {}}
  d@4.0.0: {resolution: {}}
snapshots:
  '@s/c@3.0.0': {}
  a@1.0.0(b@2.0.0):
    dependencies: {'@s/c': 3.0.0}
  d@4.0.0: {}
"""
NPM_3 = {
    "": {"version": "9.0.0"},
    "node_modules/a": {"version": "1.0.0", "dev": True},
    "node_modules/a/node_modules/alias": {"name": "@s/b", "version": "2.0.0"},
    "node_modules/member": {"link": True},
}
NPM_1 = {"a": {"version": "1.0.0", "dependencies": {"b": {"version": "2.0.0"}}}, "c": {"version": "github:x/c"}}


def pretty(value):
    return json.dumps(value, indent=1)


def shown(pins):
    return [f"{it.name} {it.version}:{it.line}" + " dev" * (not it.shipped) for it in pins if it.is_exact]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("package-lock.json", pretty({"packages": NPM_3}), ["a 1.0.0:6 dev", "@s/b 2.0.0:10"]),
        ("package-lock.json", pretty({"dependencies": NPM_1}), ["a 1.0.0:3", "b 2.0.0:6"]),
        (
            "yarn.lock",
            '# v1\n\n"@s/a@^1", "@s/a@^1.1":\n  version "1.2.0"\n\nx@npm:b@2:\n  version "2.0.0"\n',
            ["@s/a 1.2.0:3", "b 2.0.0:6"],
        ),
        (
            "yarn.lock",
            '__metadata:\n  version: 8\n\n"a@npm:^1":\n  version: 1.2.0\n\n"app@workspace:.":\n  version: 0.0.0\n',
            ["a 1.2.0:4"],
        ),
        ("pnpm-lock.yaml", PNPM_9, ["@s/c 3.0.0:9", "a 1.0.0:10", "d 4.0.0:11 dev"]),
        (
            "pnpm-lock.yaml",
            "lockfileVersion: 5.4\npackages:\n  /@s/a/1.0.0_b@2:\n    dev: true\n  /b@2.0.0(c@1):\n    dev: false\n",
            ["@s/a 1.0.0:3 dev", "b 2.0.0:5"],
        ),
        ("bun.lock", '{"packages": {\n"a": ["@s/a@1.0.0", "", {}],\n"w": ["w@workspace:w"],\n}}', ["@s/a 1.0.0:2"]),
        (
            "Cargo.lock",
            f'[[package]]\nname = "own"\nversion = "1.0.0"\n[[package]]\nname = "a"\nversion = "0.1.0"\n{CRATES}',
            ["a 0.1.0:5"],
        ),
        ("uv.lock", UV, ["flask 1.0:10", "pytest 7.0:15 dev"]),
        ("poetry.lock", '[[package]]\nname = "a"\nversion = "1.0"\ngroups = ["dev"]\n', ["a 1.0:2 dev"]),
        ("pylock.toml", '[[packages]]\nname = "a"\nversion = "1.0"\n', ["a 1.0:2"]),
        ("Pipfile.lock", pretty({"_meta": {"x": 1}, "develop": {"a": {"version": "==1.0"}}}), ["a 1.0:6 dev"]),
        ("composer.lock", pretty({"packages": [{"name": "v/a", "version": "v1.0.0"}]}), ["v/a 1.0.0:4"]),
        (
            "Gemfile.lock",
            "PATH\n  specs:\n    own (1.0)\nGEM\n  specs:\n    a (1.2-x86_64-linux)\n      b (~> 2)\n",
            ["a 1.2:6"],
        ),
        ("packages.lock.json", pretty({"dependencies": {"net8.0": {"A": {"resolved": "1.0.0"}}}}), ["A 1.0.0:4"]),
        ("gradle.lockfile", "g:a:1.0=runtimeClasspath\ng:b:2=testRuntime\nempty=\n", ["g:a 1.0:1", "g:b 2:2 dev"]),
        ("pubspec.lock", 'packages:\n  a:\n    source: hosted\n    version: "1.0.0"\n', ["a 1.0.0:2"]),
        ("mix.lock", '%{\n  "a": {:hex, :a, "1.0.0", "x"},\n}', ["a 1.0.0:2"]),
    ],
)
def test_a_lock_file(name, text, expected):
    assert shown(LOCK_FILES[name][1](text)) == expected


def dependency(name, more=""):
    return f"<dependency><groupId>g</groupId><artifactId>{name}</artifactId>{more}</dependency>"


AROUND = {
    "pom.xml": "<project><artifactId>top</artifactId><properties><a.v>1.2</a.v></properties></project>",
    "Directory.Build.props": "<Project><PropertyGroup><V>3.1.0</V></PropertyGroup></Project>",
}
POM = "\n".join(
    [
        "<project><parent><groupId>own</groupId><artifactId>top</artifactId><version>1</version></parent>",
        "<dependencies>" + dependency("a", "<version>${a.v}</version>"),
        dependency("b", "<version>2</version><scope>test</scope>"),
        dependency("c") + dependency("d", "<version>[1,2)</version>") + "</dependencies></project>",
    ]
)
GO = "module m\nrequire (\n\ta.io/a v1.0.0\n\tb.io/b v2.0.0 // indirect\n\tc.io/c v1.0.0\n)\n"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("requirements.txt", "-r b.txt\nA[x]==1.0 \\\n --hash=x\nb>=2\nc==3.*\nd == 4 # e\n", ["A 1.0:2", "d 4:6"]),
        ("requirements/dev.txt", "a==1.0\n", ["a 1.0:1 dev"]),
        ("pyproject.toml", '[project]\ndependencies = [\n"a==1.0",\n"b~=2.0"]\n', ["a 1.0:3"]),
        ("setup.py", "setup(\ninstall_requires=['a==1.0', 'b>=2'])", ["a 1.0:2"]),
        ("setup.cfg", "[options]\ninstall_requires =\n  a==1.0\n", ["a 1.0:3"]),
        ("package.json", pretty({"dependencies": {"a": "1.0.0", "b": "^2.0.0", "c": "3.1"}}), ["a 1.0.0:3"]),
        ("Gemfile", "gem 'a', '1.0'\ngem 'b', '~> 2'\n", ["a 1.0:1"]),
        ("Cargo.toml", '[dependencies]\na = "=1.0.0"\nb = "2.0.0"\n', ["a 1.0.0:2"]),
        (
            "go.mod",
            GO + "replace a.io/a => ../a\nreplace c.io/c => d.io/d v3.0.0",
            ["b.io/b v2.0.0:4", "d.io/d v3.0.0:8"],
        ),
        ("app/pom.xml", POM, ["g:a 1.2:2", "g:b 2:3 dev"]),
        (
            "build.gradle",
            "v = '2.0'\nimplementation \"g:a:$v\"\ntestApi('g:b:1')\napi 'g:c:1.+'",
            ["g:a 2.0:2", "g:b 1:3 dev"],
        ),
        (
            "gradle/libs.versions.toml",
            '[versions]\nv = "1.0"\n[libraries]\na = { module = "g:a", version.ref = "v" }\nb = "g:b:2"\n',
            ["g:a 1.0:4", "g:b 2:5"],
        ),
        (
            "a/A.csproj",
            '<Project><ItemGroup>\n<PackageReference Include="A" Version="$(V)"/></ItemGroup></Project>',
            ["A 3.1.0:2"],
        ),
        ("packages.config", '<packages>\n<package id="A" version="1.0"/></packages>', ["A 1.0:2"]),
    ],
)
def test_a_manifest_gives_only_what_it_pins(path, text, expected):
    assert is_manifest(path) and shown(read_manifest(path, text, AROUND.get)) == expected
