"""Installing, enabling and removing other people's plugins."""

from pathlib import Path

from tests.support.daemons import run_cli
from tests.support.repos import commit, git, make_repo

EXAMPLE = Path(__file__).parents[2] / "examples" / "hello"
MANIFEST = "protoagent.plugin.yaml"


def example_files():
    return {path.name: path.read_text() for path in EXAMPLE.iterdir() if path.is_file()}


def plugin(daemon, plugin_id):
    return next(it for it in daemon.ok("GET", "/api/plugins")["plugins"] if it["id"] == plugin_id)


def test_the_example_runs_only_once_enabled_and_stays_at_its_commit(daemons, tmp_path):
    ran = tmp_path / "ran"
    repo = make_repo(tmp_path / "hello", example_files() | {"__init__.py": f"open({str(ran)!r}, 'w').close()"})
    pinned = git(repo, "rev-parse", "HEAD")
    git(repo, "tag", "-a", "v1", "-m", "v1")
    commit(repo, {"plugin.py": "raise RuntimeError('a later commit')"})
    daemon = daemons.start("solo")
    env = {"PROTOAGENT_HOME": str(daemon.home)}

    result = daemon.ok("POST", "/api/plugins/install", {"url": repo.as_uri(), "ref": "v1"})
    assert (result["installed"], result["enabled"], result["plugin"]["commit"]) == (["hello"], False, pinned)
    daemon.configure(daemon.config | {"hello": {"greeting": "Hi"}})
    assert daemon.restart().refusal("hello_greet", name="x")["code"] == "unknown_tool"
    assert run_cli("hello", "x", env=env).returncode == 2
    assert not ran.exists()

    assert run_cli("plugins", "enable", "hello", env=env).returncode == 0
    assert daemon.restart().call("hello_greet", name="team") == {"text": "Hi, team!"}
    assert run_cli("hello", "you", env=env).stdout == "Hi, you!\n"
    assert daemon.ok("GET", "/api/plugins/hello/count")["greetings"] == 2
    assert ran.exists()

    assert daemon.request("POST", "/api/plugins/install", json={"url": str(repo)}).status_code == 409
    replaced = daemon.ok("POST", "/api/plugins/install", {"url": str(repo), "force": True})
    assert (replaced["enabled"], replaced["restart_recommended"]) == (False, True)
    assert "delete that section" in daemon.request("DELETE", "/api/plugins/hello").json()["detail"]


def test_the_commands_work_with_no_daemon(tmp_path):
    repo, env = make_repo(tmp_path / "hello", example_files()), {"PROTOAGENT_HOME": str(tmp_path / "home")}

    def state_after(*args):
        done = run_cli("plugins", *args, env=env)
        assert done.returncode == 0, done.stderr
        rows = [line.split() for line in run_cli("plugins", "list", env=env).stdout.splitlines()]
        return [row[2] for row in rows if row[0] == "hello"]

    assert state_after("install", repo) == ["off"]
    assert state_after("enable", "hello") == ["enabled"]
    assert state_after("disable", "hello") == ["off"]
    assert state_after("remove", "hello") == []
    assert list((tmp_path / "home" / "plugins").glob("*/*")) == []


def test_what_is_not_a_plugin_is_refused(daemons, tmp_path):
    daemon, good = daemons.start("solo"), make_repo(tmp_path / "good", example_files())
    refusals = {
        "could not be cloned": {"url": str(tmp_path / "missing")},
        "--help could not be cloned": {"url": "--help"},
        "not allowed": {"url": "ext::true"},
        "must not hold a token": {"url": "http://me:hunter22@127.0.0.1:1/x"},
        "no commit, tag or branch named --all": {"url": str(good), "ref": "--all"},
        f"has no {MANIFEST}": {"url": str(make_repo(tmp_path / "plain"))},
        "bundled": {"url": str(make_repo(tmp_path / "twin", {MANIFEST: "id: portfolio"}))},
        "id must be": {"url": str(make_repo(tmp_path / "escape", {MANIFEST: "id: ../x"}))},
    }
    for cause, body in refusals.items():
        response = daemon.request("POST", "/api/plugins/install", json=body)
        assert response.status_code == 400 and cause in response.json()["detail"] and "hunter22" not in response.text
    assert list((daemon.home / "plugins").iterdir()) == []


def test_a_plugin_that_fails_is_reported_and_the_daemon_starts_without_it(daemons, tmp_path):
    half = example_files()["plugin.py"].replace("hello_greet", "half_done")
    broken = {
        "syntax": ("def (", "SyntaxError"),
        "exits": ("raise SystemExit(3)", "SystemExit"),
        "late": (half + "    raise ValueError('after registering')", "after registering"),
        "start": (half + "    registry.on_start(lambda: 1 / 0)", "ZeroDivisionError"),
        "twin": (example_files()["plugin.py"], "already is a tool named hello_greet"),
        "needy": ("def register(registry): ...", "requires syntax, which did not load"),
        "lonely": ("def register(registry): ...", "requires absent, which is not there"),
        "garbled": ("", "not valid YAML"),
    }
    extra = {"needy": "requires: [syntax]", "lonely": "requires: [absent]", "garbled": "{"}
    files = {f"hello/{name}": text for name, text in example_files().items()}
    for name, (code, _) in broken.items():
        files |= {f"{name}/{MANIFEST}": f"id: {name}\n{extra.get(name, '')}", f"{name}/plugin.py": code}
    folder = make_repo(tmp_path / "mine", files)
    daemon = daemons.start("solo", {"plugins": {"dir": str(folder), "enabled": ["hello", *broken]}})

    for name, (_, cause) in broken.items():
        assert cause in plugin(daemon, name)["error"] and not plugin(daemon, name)["loaded"]
        assert f"The plugin {name} did not load" in daemon.log
    assert daemon.call("hello_greet", name="x") == {"text": "Hello, x!"}
    assert daemon.refusal("half_done", name="x")["code"] == "unknown_tool"
    assert [daemon.request("GET", f"/api/plugins/{name}/count").status_code for name in ("late", "twin")] == [404, 404]
    assert "config.yaml" in daemon.request("POST", "/api/plugins/hello/disable").json()["detail"]


def test_a_section_for_a_plugin_that_is_off_is_pointed_out(daemons):
    assert "plugins.enabled does not name project_board" in daemons.start("solo", {"project_board": {"repo": "."}}).log
