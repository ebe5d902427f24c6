import json

import pytest

from tests.support.repos import make_repo

MODULE = "module.exports = () => 1;\n"
FUNCTION = "def work(event):\n    return event\n"


def package(*names, **rest):
    return json.dumps({"dependencies": dict.fromkeys(names, "1"), **rest}, indent=1)


def test_a_module_that_nothing_names_is_dead_and_entry_points_are_not(found):
    files = {
        "package.json": package(main="start-here.js", scripts={"go": "node chore.js"}),
        "serverless.yml": "functions:\n  a:\n    handler: todos/create.run\n  b:\n    handler: jobs.nightly.work\n",
        "Dockerfile": 'CMD ["node", "boot.js"]\n',
        "start-here.js": "require('./used');\n",
        **dict.fromkeys(["used.js", "chore.js", "boot.js", "todos/create.js", "orphan.js"], MODULE),
        **dict.fromkeys(["pages/about.js", "vite.config.js", "app/x/page.tsx"], MODULE),
        **dict.fromkeys(
            ["jobs/nightly.py", "shop/admin.py", "shop/migrations/0001_first.py", "forgotten.py"], FUNCTION
        ),
        "by_hand.py": f"{FUNCTION}\nif __name__ == '__main__':\n    work(1)\n",
        "src/main.rs": "mod declared;\nfn main() {}\n",
        **dict.fromkeys(["src/declared.rs", "src/stray.rs"], "pub fn f() {}\n"),
    }
    assert [pointer for _, pointer, _ in found(files, "dead_code")] == [
        "forgotten.py:1",
        "orphan.js:1",
        "src/stray.rs:1",
    ]


@pytest.mark.parametrize(("path", "needs"), [("emails/welcome.js", "x"), ("letters/welcome.js", "react-email")])
def test_a_template_that_a_mail_tool_builds_is_not_dead(found, path, needs):
    files = {"package.json": json.dumps({"devDependencies": {needs: "1"}}), path: MODULE}
    assert found(files, "dead_code") == []


def test_a_file_that_the_repositorys_workflow_names_is_alive(health, tmp_path):
    files = {
        "app/nightly.js": MODULE,
        "app/orphan.js": MODULE,
        ".github/workflows/ci.yml": "run: node app/nightly.js\n",
    }
    findings = health(make_repo(tmp_path / "repo", files))["findings"]
    assert [it["evidence"] for it in findings if it["rule"] == "dead-file"] == ["app/orphan.js:1"]


def test_a_librarys_modules_are_not_dead(found):
    assert found({"setup.py": "from setuptools import setup\nsetup()\n", "pkg/extra.py": FUNCTION}, "dead_code") == []


def test_where_modules_are_loaded_by_pattern_none_is_called_dead_and_that_is_said(health):
    result = health({"index.js": "require(`./kinds/${process.argv[2]}`);\n", "kinds/one.js": MODULE})
    assert [it["rule"] for it in result["findings"]] == ["no-tests"]
    assert result["unchecked"] == ["Dead files cannot be told from live ones, since index.js loads modules by pattern."]


def test_plugins_commands_drivers_peers_and_types_are_not_unused(found):
    kept = ["serverless-offline", "@types/node", "pg", "rimraf", "config", "js-yaml", "peer", "runner", "left"]
    lock = {
        "packages": {"node_modules/a": {"peerDependencies": {"peer": "1"}}, "node_modules/runner": {"bin": {"rn": ""}}}
    }
    files = {
        "package.json": package("lodash", *kept, scripts={"clean": "rimraf out && rn"}),
        "package-lock.json": json.dumps(lock | {"lodash": {}}),
        "README.md": "Uses lodash.\n",
        "index.js": "require('config'); require('left/pad');\n",
    }
    assert found(files, "dead_code") == [("unused-dependency", "package.json:3", "low")]


def test_unused_dependencies_of_python_go_and_rust(found):
    files = {
        "py/requirements.txt": "\ufeffFlask==3\r\n\r\ngunicorn\r\npsycopg2\r\nPyYAML\r\nbeautifulsoup4>=4\r\n",
        "py/main.py": "import flask\n",
        "frozen/requirements.txt": "certifi==1\ntabulate==2\n",
        "frozen/main.py": "import os\n",
        "go/go.mod": "module m\nrequire (\n\tx.org/used v1.0.0\n\tx.org/idle v1.0.0\n\tx.org/b v1.0.0 // indirect\n)\n",
        "go/main.go": 'package main\nimport _ "x.org/used/driver"\n',
        "rs/Cargo.toml": '[dependencies]\nmysql_async_wasi = "1"\nidle = "1"\nrandom = { features = ["js"] }\n',
        "rs/src/main.rs": "use mysql_async::*;\n",
    }
    pointers = [pointer for _, pointer, _ in found(files, "dead_code")]
    assert pointers == ["go/go.mod:4", "py/requirements.txt:6", "rs/Cargo.toml:3"]


def test_a_manifest_that_does_not_parse_or_is_not_understood_is_said(health):
    unchecked = health({"package.json": "{", "pom.xml": "<project/>", "index.js": "go();\n"})["unchecked"]
    assert sorted(unchecked) == [
        "Unused dependencies are not looked for in pom.xml.",
        "package.json does not parse, so its dependencies were not checked.",
    ]


def test_without_a_lock_file_a_possible_peer_is_not_called_unused(health):
    result = health(
        {"package.json": package("aws-cdk-lib", "constructs", "uuid"), "index.js": "require('aws-cdk-lib');"}
    )
    unused = [it["title"] for it in result["findings"] if it["category"] == "dead_code"]
    assert unused == ["Remove the unused dependency uuid from app/package.json"]
    assert "Nothing names constructs" in result["unchecked"][0]


@pytest.mark.parametrize(
    ("name", "lock"),
    [
        (
            "yarn.lock",
            (
                '__metadata:\n  version: 8\n\n"a@npm:1":\n  peerDependencies:\n    "@x/peer": 1\n\n'
                '"runner@npm:1":\n  bin:\n    rn: cli.js\n'
            ),
        ),
        (
            "pnpm-lock.yaml",
            (
                "lockfileVersion: '9.0'\n\npackages:\n\n  a@1.0.0:\n    peerDependencies:\n      '@x/peer': 1\n\n"
                "  runner@1.0.0:\n    hasBin: true\n"
            ),
        ),
    ],
)
def test_the_lock_file_at_a_workspaces_root_tells_peers_from_unused_packages(health, tmp_path, name, lock):
    files = {name: lock, "app/package.json": package("idle", "@x/peer", "runner", scripts={"go": "rn"})}
    findings = health(make_repo(tmp_path / "repo", files | {"app/index.js": "go();\n"}))["findings"]
    unused = [it["title"] for it in findings if it["category"] == "dead_code"]
    assert unused == ["Remove the unused dependency idle from app/package.json"]


def test_what_another_member_of_the_workspace_imports_is_alive(health, tmp_path):
    manifest = {"name": "@shop/core", "dependencies": {"axios": "1", "lodash": "1", "@shop/http": "workspace:*"}}
    files = {
        "app/package.json": json.dumps(manifest, indent=1),
        "app/index.js": "require('@shop/http');\n",
        **dict.fromkeys(["app/mailer.js", "app/src/prices.js", "app/orphan.js"], MODULE),
        "web/index.js": "require('@shop/core/mailer'); require('../app/src/prices'); require('./orphan');\n",
        "http/index.js": "require('axios');\n",
    }
    findings = health(make_repo(tmp_path / "repo", files))["findings"]
    dead = sorted(it["evidence"] for it in findings if it["category"] == "dead_code")
    assert dead == ["app/orphan.js:1", "app/package.json:5"]


def test_a_python_package_that_may_be_needed_unnamed_is_named_as_unchecked(health):
    result = health({"requirements.txt": "pandas\nsome-charts\nused_one\n", "main.py": "import used_one\n"})
    assert [it for it in result["findings"] if it["category"] == "dead_code"] == []
    assert sorted(result["unchecked"]) == [
        "Nothing names pandas, but another package may need it.",
        "Nothing names some-charts, but a package may be imported under another name, or run as a command.",
    ]


def test_code_after_a_return_and_a_private_function_that_nothing_calls_are_dead(found):
    files = {
        "main.py": "import os\n\ndef _idle():\n    return 1\n    print(2)\n\n"
        "def _used(a):\n    if a:\n        return 1\n    return 2\n\n@route\ndef _served(): _used(1)\n",
        "index.js": "export function go() {\n  return help();\n  function help() {}\n}\nfunction idle() {}\n",
        "public/page.js": "function onSomething() {}\n",
    }
    assert [it[:2] for it in found(files, "dead_code")] == [
        ("dead-function", "index.js:5"),
        ("dead-function", "main.py:3"),
        ("unreachable", "main.py:4"),
    ]
