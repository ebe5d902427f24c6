import asyncio
import json

import pytest

from protoagent.sdk import utc_now
from protoagent_plugins.review.estate.snapshot import Snapshot
from protoagent_plugins.review.lenses.docs.analyser import analyse
from protoagent_plugins.review.lenses.docs.options import DocsOptions
from protoagent_plugins.review.lenses.project import Project
from tests.support.repos import commit, git, make_repo

CODE = {
    "Makefile": "include rules.mk\nrelease: ; true\nimage-%: ; true\n.PHONY: gone\n",
    "rules.mk": "lint: ; true\n",
    ".gitignore": "local/\n*.secret.js\n",
    "tools/setup.sh": "true\n",
    "web/package.json": '{"scripts": {"storybook": "x"}}',
    "app/package.json": json.dumps(
        {"scripts": {"build": "x"}, "engines": {"node": ">=18.2"}, "dependencies": {"@sentry/node": "^1", "koa": "^2"}}
    ),
    "app/index.js": "process.env.DB_HOST; process.env[`SHOP_${key}`]; config.maxItems; config.cache.ttl\n",
    "app/main.ts": "",
    "app/compose.yaml": "services:\n  api: {ports: !reset []}\n",
    "app/serverless.yml": "functions:\n  hello: {role: !Ref Role}\n",
    "app/deno.json": '{"tasks": {"dev": "x"}}',
    "app/composer.json": '{"scripts": {"check": "x"}}',
    "app/justfile": "fmt:\n  true\n",
    "app/my notes.md": "# Set-up & use\n## Again\n## Again\n## 🚀 `Ship` it\n<a name='Old'></a>\n",
}


def run(repo, **given):
    options = DocsOptions(**{"project_path": "app", **given})
    snapshot = asyncio.run(Snapshot.open(str(repo), repo.parent / "snapshot"))
    return analyse(Project(snapshot, options, utc_now()), options)


def review(tmp_path, readme, more=None):
    return run(make_repo(tmp_path / "repo", CODE | {"app/README.md": readme} | (more or {})))


def judged(analysis):
    return [(it.type, it.severity or it.status, int(it.doc.rpartition(":")[2])) for it in analysis.keys["claims"]]


def shell(*lines):
    return "\n".join(["```sh", *lines, "```", ""])


@pytest.mark.parametrize(
    ("readme", "kind", "severity", "line"),
    [
        (shell("npm ci", "npm run biuld"), "command", "high", 3),
        (shell("$ CI=1 npm test -- --watch # all"), "command", "high", 2),
        (shell("git clone https://example.org/shop.git", "cd shop/app && yarn dev"), "command", "high", 3),
        ("Intro `a\nb`\nand `make gone`.", "command", "high", 3),
        ("| a |\n|-|\n| x |\n| `deno task nope` |", "command", "high", 4),
        ("1. Do:\n\n       just nope", "command", "high", 3),
        ("`composer run nope`", "command", "high", 1),
        (shell("node \\", "  server.js"), "entry_point", "high", 2),
        (shell("pip install -r requirements-dev.txt"), "entry_point", "high", 2),
        (shell("./gradlew build"), "entry_point", "high", 2),
        (shell("docker compose -f compose.prod.yaml up"), "entry_point", "high", 2),
        (shell("docker-compose logs -f mysql"), "service", "medium", 2),
        (shell("sls invoke local -f goodbye"), "service", "medium", 2),
        ("Requires [Node.js](https://nodejs.org) 14 or later.", "dependency", "medium", 1),
        (shell("export LEGACY_TOKEN=abc"), "env_var", "medium", 2),
        ("Set the `LEGACY_TOKEN` environment variable.", "env_var", "medium", 1),
        ("One\n[two](docs/gone.md)", "link", "medium", 2),
        ('<p>\n<img src="logo.png">\n</p>', "link", "medium", 2),
        ("[a][ref]\n\n[ref]: gone.md", "link", "medium", 1),
        ("[a](INDEX.js)", "link", "low", 1),
        ("[a](Readme.md)", "link", "low", 1),
        ("[a](gone/README.md)", "link", "medium", 1),
        ("[a](my%20notes.md#again-2)", "link", "low", 1),
        ("# Title\n[a](#titel)", "link", "low", 2),
    ],
)
def test_drift_is_found_at_its_line(tmp_path, readme, kind, severity, line):
    analysis = review(tmp_path, readme)
    assert judged(analysis) == [(kind, severity, line)]
    assert [it.evidence for it in analysis.findings] == [f"app/README.md:{line}"]
    assert analysis.fails == (severity == "high")


@pytest.mark.parametrize(
    "readme",
    [
        shell("make release", "make -j 4 lint image-api V=1"),
        shell("npm run build", "deno task dev", "composer run check", "just fmt"),
        shell("node index.js", "./tools/setup.sh", "node app/index.js"),
        shell("cd ../web", "npm run storybook"),
        shell("docker compose exec -u root api sh", "serverless invoke -f hello"),
        shell("export DB_HOST=x", "export SHOP_MAX_ITEMS=1", "export CACHE_TTL=1"),
        "Needs Node 18 or later. It uses `koa`.",
        "[a](my%20notes.md#set-up--use) [b](<my notes.md#again-1>) [c](my%20notes.md#-ship-it) [d](my%20notes.md#old)",
        "[a](/tools/setup.sh#L1) [b](../web/) [c](index.js?raw=true) [d](#) [e](..)",
    ],
)
def test_what_the_code_bears_out_holds(tmp_path, readme):
    assert {status for _, status, _ in judged(review(tmp_path, readme))} == {"holds"}


@pytest.mark.parametrize(
    "readme",
    [
        shell("node dist/index.js", "node main.js", "bash local/run.sh", "node keys.secret.js"),
        "Create `demo.py`, then:\n" + shell("python demo.py"),
        shell("npm run <script>", "python path/to/x.py", "node your-app.js", "make TARGET", "node $FILE.js"),
        shell("$ npm ci", "npm run nope", "> node gone.js"),
        shell("cat <<EOF > x", "node gone.js", "EOF"),
        shell("yarn install", "yarn jest", "pnpm add x", "npm run nope --workspace x", "make -C other nope"),
        shell("npx create-next-app demo", "npm run dev"),
        shell("cd ~/elsewhere", "make nope"),
        shell("make sure that it works"),
        "In the web folder, `npm run storybook`.",
        'Add `"nope": "x"` to the scripts and `npm run nope`.',
        "Do not use `npm run old`.",
        shell(f"curl https://example.org/{'x' * 300} >> more.txt", "pip install -r more.txt"),
        "# Environment variables\nThe platform sets these:\n\n- `JOB_ID`: a\n- `JOB_DIR`: b",
        shell("export KO_DOCKER_REPO=x", "ko build"),
        shell("export A_ONE=1", "export A_TWO=2", "export A_SPARE=3", "gcloud x $A_ONE ${A_TWO}"),
        "`TO_GENERATE` is set `True`.",
        "```python\nmake nope\n```",
        shell("export AWS_PROFILE=x OTEL_SERVICE_NAME=y", "export SENTRY_DSN=x", "export ZONE_ID=1", "echo $ZONE_ID"),
        "[a](https://example.org/x) [b](mailto:a@example.org) [c](../../../issues) [d]({{site}}/x) [e](dist/app.js)",
        "<!-- <img src='gone.png'> -->\n\n`[a](gone.md)`\n\n[route](/login)",
    ],
)
def test_the_usual_false_alarms_are_not_claims(tmp_path, readme):
    assert judged(review(tmp_path, readme)) == []


def test_changelogs_vendored_docs_and_tutorials_raise_nothing(tmp_path):
    wrong = shell("npm run nope", "node gone.js")
    more = dict.fromkeys(["app/docs/changelog.md", "app/node_modules/x/README.md", "app/docs/tutorial.md"], wrong)
    more["app/{{cookiecutter.name}}/README.md"] = wrong
    analysis = review(tmp_path, "", more)
    assert [it["path"] for it in analysis.keys["project"]["documents"]] == ["app/README.md", "app/docs/tutorial.md"]
    assert analysis.findings == []


def test_history_shows_what_was_removed_or_moved(tmp_path):
    docs = {"app/docs/run.md": shell("npm run build", "node index.js") + "It uses `koa`, and is deployed using `ship`."}
    repo = make_repo(tmp_path / "repo", CODE | docs | {"app/src/keep": ""})
    git(repo, "mv", "app/index.js", "app/src/index.js")
    removal = commit(repo, {"app/package.json": "{}"})
    analysis = run(repo)
    assert judged(analysis) == [("command", "high", 2), ("entry_point", "low", 3), ("dependency", "medium", 5)]
    assert {it.detail for it in analysis.findings} == {f"It was removed in commit {removal[:8]}."}


def test_a_program_that_shares_a_removed_packages_name_is_no_dependency(tmp_path):
    repo = make_repo(tmp_path / "repo", CODE | {"app/README.md": "It requires `koa`:\n" + shell("koa deploy")})
    commit(repo, {"app/package.json": "{}"})
    assert judged(run(repo)) == []


def test_what_cannot_be_known_is_said(tmp_path):
    more = {"app/package.json": "{broken", "app/Makefile": "include $(SDK)/x.mk\n", "app/compose.yaml": "include: [x]"}
    analysis = review(tmp_path, shell("npm run build", "make nope", "docker compose up db"), more)
    assert [status for _, status, _ in judged(analysis)] == ["not_checkable"] * 3
    assert len(analysis.unchecked) == 3


def test_a_link_behind_a_symbolic_link_is_not_followed(tmp_path):
    repo = make_repo(tmp_path / "repo", {"app/README.md": "[a](out/x.md)"})
    (repo / "app/out").symlink_to(tmp_path)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "link")
    assert judged(run(repo)) == [("link", "not_checkable", 1)]


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    readme = "# Title\n[a](#title)\n" + shell("npm run build", "npm run nope")
    saved = {"app/package.json": "\ufeff" + CODE["app/package.json"]}
    analysis = review(tmp_path, "\ufeff" + readme.replace("\n", "\r\n"), saved)
    assert judged(analysis) == [("link", "holds", 2), ("command", "holds", 4), ("command", "high", 5)]


@pytest.mark.parametrize(
    ("name", "text"),
    [("README.rst", "Run\n::\n\n  npm run nope\n"), ("readme.adoc", "Run\n[source,sh]\n----\nnpm run nope\n----\n")],
)
def test_other_markup_is_read_for_its_commands(tmp_path, name, text):
    assert judged(run(make_repo(tmp_path / "repo", CODE | {f"app/{name}": text}))) == [("command", "high", 4)]


def test_a_generated_sites_routes_are_left_alone(tmp_path):
    more = {"app/mkdocs.yml": "", "app/docs/a.md": "[a](../b/) [b](/img/x.png) [c](#made.by.plugin)\n[d](gone.md)"}
    assert [it.evidence for it in review(tmp_path, "", more).findings] == ["app/docs/a.md:2"]


def test_a_renamed_file_is_given_its_new_name_and_not_a_namesakes(tmp_path):
    files = {"app/README.md": "[a](guide/setup.md)\n" + shell("sh bin/start.sh"), "app/other/setup.md": "Another.\n"}
    files |= {"app/guide/setup.md": "Set it up.\n", "app/bin/start.sh": "exec node .\n", "app/old/start.sh": "true\n"}
    repo = make_repo(tmp_path / "repo", CODE | files)
    for old, new in [("guide/setup.md", "guide/a.md"), ("guide/a.md", "INSTALL.md"), ("bin/start.sh", "bin/run.sh")]:
        git(repo, "mv", f"app/{old}", f"app/{new}")
        git(repo, "commit", "-qm", "rename")
    shown = sorted(it.code_shows for it in run(repo).keys["claims"])
    assert shown == ["it is now bin/run.sh", "nothing is there; it is now app/INSTALL.md"]


def test_what_a_build_makes_is_not_missing(tmp_path):
    more = {
        "app/mkdocs.yml": "",
        "app/make_pages.py": "write('cli.md'); write(f'reference/{name}.md')\n",
        "app/docs/a.md": "[a](cli.md)\n[b](reference/shop.md)\n[c](gone.md)\n",
        "app/tool.config.ts": "",
    }
    analysis = review(tmp_path, "[settings](tool.config.js)\n" + shell("node tool.config.js"), more)
    assert sorted(judged(analysis)) == [
        ("link", "medium", 3),
        ("link", "not_checkable", 1),
        ("link", "not_checkable", 2),
    ]


def test_a_service_of_another_compose_file_beside_the_first_is_not_missing(tmp_path):
    more = {"compose.yaml": "services:\n  db: {}\n", "compose.agent.yaml": "services:\n  agent: {}\n"}
    analysis = review(tmp_path, shell("docker compose logs agent", "docker compose logs gone"), more)
    assert judged(analysis) == [("service", "medium", 3)]


def test_a_table_of_variables_is_held_to_code_anywhere_in_the_repository(tmp_path):
    table = "Environment variables:\n\n| Name | Use |\n|---|---|\n| `WAIT_SECONDS` | Wait |\n| NEVER_OURS | Other |\n"
    repo = make_repo(tmp_path / "repo", CODE | {"app/docs/a.md": table, "web/config.js": "env.WAIT_SECONDS\n"})
    commit(repo, {"web/config.js": "env.PAUSE_MS\n"})
    assert judged(run(repo)) == [("env_var", "medium", 5)]


def test_a_taskfiles_tasks_and_aliases_are_known(tmp_path):
    more = {"Taskfile.yml": "tasks:\n  dev:up:\n    aliases: [up]\n    cmds: [true]\n"}
    analysis = review(
        tmp_path, shell("task dev:up", "task up", "task dev:services"), more | {"app/Taskfile.yml": "tasks: {}"}
    )
    assert sorted(judged(analysis)) == [("command", "high", 4), ("command", "holds", 2), ("command", "holds", 3)]
