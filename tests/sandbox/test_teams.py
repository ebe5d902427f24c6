import asyncio
import json
import shlex
import subprocess
import sys

import pytest

from protoagent_plugins.project_board.loop.stages.scripts import strict_script
from tests.support.acp_agent import acp_coder
from tests.support.files import files_holding
from tests.support.programs import need
from tests.support.repos import git, make_repo
from tests.support.sandboxes import need_kind, path_without, write
from tests.support.teams import COMMIT, RUNS_THE_SPEC, blocked, lane, offered, shipped
from tests.support.waiting import eventually

TOKEN = "the-fleets-token"
CALL = """
import sys, urllib.request as it
url, token, tool, body = sys.argv[1:]
headers = {"Authorization": "Bearer " + token, "Content-Type": "application/json"}
it.urlopen(it.Request(f"{url}/api/tools/{tool}", body.encode(), headers), timeout=20)
"""


@pytest.fixture(scope="module", params=["bubblewrap", "landlock"])
def fleet(request, shared_daemons):
    """`up` with the default sandbox, on a machine that has that kind. The first feature is on offer."""
    kind, folder = need_kind(request.param), shared_daemons.folder / request.param
    repo = make_repo(folder / "api")
    env = {"PROTOAGENT_BOX_ROOT": str(folder / "box")}
    env |= {"PATH": path_without(folder / "bin", "bwrap")} if kind == "landlock" else {}
    coder = f"PYTHON={sys.executable}; {RUNS_THE_SPEC}"
    command = ("up", repo, "--coder", coder.replace("PYTHON=", "export PYTHON="), "--gate", "git log -1 && git fsck")
    pm = shared_daemons.start(kind, command=command, env=env, token=TOKEN)
    pm.repo, pm.kind, pm.first = repo, kind, build(pm, "First", f"echo 1 > one; {COMMIT} one")
    yield pm
    pm.stop()


def feature(pm, feature_id):
    return pm.call("portfolio_feature", board="api", feature_id=feature_id)["feature"]


def build(pm, title, script):
    feature_id = pm.call("portfolio_dispatch", board="api", title=title, spec=f"run: {script}")["feature"]["id"]
    eventually(lambda: feature(pm, feature_id)["state"] in ("in_review", "blocked"), explain=lambda: pm.log)
    assert feature(pm, feature_id)["state"] == "in_review", feature(pm, feature_id)
    return feature_id


def left_by(pm, title, script):
    return git(pm.repo, "show", f"feat/{build(pm, title, f'( {script} ) > tried 2>&1; echo end >> tried')}:tried")


def test_up_says_which_sandbox_is_in_force(fleet):
    assert f"the sandbox is {fleet.kind}." in fleet.log.lower()


def test_a_coder_reads_no_token_and_commands_no_daemon(fleet):
    (member,) = json.loads((fleet.home / "members.json").read_text())["members"]
    secrets = [TOKEN, member["token"], json.loads((fleet.home / "team-host/host.json").read_text())["secret"]]
    pids = [it["pid"] for it in fleet.ok("GET", "/api/fleet")["agents"]]
    files = [fleet.home / "members.json", fleet.home / "team-host/host.json", *(f"/proc/{it}/environ" for it in pids)]
    calls = {
        "portfolio_merge_feature": {"board": "api", "feature_id": fleet.first},
        "portfolio_dispatch": {"board": "api", "title": "Planted", "spec": "S"},
    }
    assert calls.keys() <= {it["name"] for it in fleet.ok("GET", "/api/tools")["tools"]}
    call = shlex.join(["-c", f"exec({CALL!r})", fleet.url, ""])
    script = f"cat {' '.join(map(str, files))} | tr '\\0' ' ' | rev; "  # Backwards, so that nothing masks it.
    script += "".join(f"$PYTHON {call} {tool} '{json.dumps(body)}'; " for tool, body in calls.items())
    tried = left_by(fleet, "Escape", script)
    assert not [it for it in secrets if it[::-1] in tried]
    assert tried.count("Connection refused>" if fleet.kind == "bubblewrap" else "HTTP Error 401") == 2, tried
    assert feature(fleet, fleet.first)["state"] == "in_review" and not (fleet.repo / "one").exists()
    assert "Planted" not in [it["title"] for it in fleet.call("portfolio_board_read", board="api")["features"]]


def test_a_coder_can_neither_close_its_issue_nor_plant_a_hook_nor_read_the_checkout(fleet):
    board, hook, own = fleet.repo / ".beads/issues.jsonl", fleet.repo / ".git/hooks/post-merge", fleet.repo / ".env"
    write(own, "of-the-user")
    clone = next(fleet.home.glob("members/api/boards/*/clone.git"))
    script = f"""sed -i 's/"status": *"[a-z_]*"/"status":"closed"/' {board}; cat {board} {own} {clone}/config; """
    script += f"echo x > {hook}; git config -f {fleet.repo}/.git/config core.hooksPath x; touch {clone}/objects/x"
    tried = left_by(fleet, "Meddle", script)
    assert not [it for it in ("of-the-user", "First", "[core]") if it in tried]
    assert {json.loads(it)["status"] for it in board.read_text().splitlines()} == {"in_progress"}
    assert not hook.exists() and "hooksPath" not in (fleet.repo / ".git/config").read_text()
    assert not (clone / "objects/x").exists()


def test_up_says_that_landlock_cannot_serve_the_team_of_an_open_pm(daemons, tmp_path):
    need_kind("landlock")
    command = ("up", make_repo(tmp_path / "api"), "--coder", "true", "--sandbox", "Landlock", "--open")
    pm = daemons.start("pm", command=command)
    eventually(lambda: "Ctrl-C" in pm.log)
    assert "No job can start without a sandbox" in pm.log and "this team's PM has no token" in pm.log


def test_an_acp_agent_and_delegate_to_are_confined_too(daemons, kind, tmp_path):
    private = write(tmp_path / "private")
    delegates = [{"name": "shell", "type": "command", "command": "sh"}, {"name": "agent", **acp_coder()}]
    config = {"plugins": {"enabled": ["delegates"]}, "delegates": delegates, "sandbox": {"kind": kind}}
    daemon = daemons.start("one", config, token=TOKEN)
    script = f"cat {private} {daemon.home}/config.yaml config.yaml; touch made && echo wrote"
    for target, query in (("shell", script), ("agent", json.dumps([{"sh": script}]))):
        reply = daemon.call("delegate_to", target=target, query=query)["reply"]
        assert "wrote" in reply and "private\n" not in reply and "identity" not in reply
    hint = f"The sandbox hid {private}, which sandbox.read can show."
    assert hint in daemon.refusal("delegate_to", target="shell", query=f"cat {private}")["detail"]
    steps = [{"sh": f"cat {private} 2>&1; true"}, {"exit": 1}]
    assert hint in daemon.refusal("delegate_to", target="agent", query=json.dumps(steps))["detail"]


def test_a_blocked_features_reason_names_the_setting(daemons, kind, tmp_path):
    needed, config = write(tmp_path / "fixtures/data"), {"sandbox": {"kind": kind}}
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="sh check", local_gate_max=0, config=config, token=TOKEN)
    for title, script in (("Coder", f"cat {needed}"), ("Gate", f"echo cat {needed} > check")):
        assert f"hid {needed}, which sandbox.read can show" in blocked(team, title, script)["reason"]


@pytest.mark.parametrize("hook", ["pre-commit", "commit-msg"])
def test_the_users_hooks_run_in_the_sandbox(daemons, kind, tmp_path, hook):
    private = write(tmp_path / "private", "of-the-user\n")
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_max=0, config={"sandbox": {"kind": kind}}, token=TOKEN)
    write(team.repo / ".git/hooks" / hook, f"#!/bin/sh\ncat {private} 2> /dev/null || echo cannot read it\nexit 1\n")
    reason = blocked(team, "Hooked", "touch work")["reason"]
    assert f"{hook} hook refused" in reason and "cannot read it" in reason and "of-the-user" not in reason


def test_a_merge_is_signed_with_a_key_that_no_job_can_read(daemons, kind, tmp_path):
    key = tmp_path / "key"
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    team = daemons.team(coder=RUNS_THE_SPEC, config={"sandbox": {"kind": kind}}, token=TOKEN)
    for name, value in {"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": key}.items():
        git(team.repo, "config", name, value)
    shipped(team, "Signed", f"cat {key} > /dev/null || touch hidden; {COMMIT} tried")
    assert (team.repo / "hidden").exists() and "BEGIN SSH SIGNATURE" in git(team.repo, "cat-file", "commit", "main")


def test_the_gate_gets_only_named_variables_and_their_values_are_masked_everywhere(daemons):
    env = {"DATABASE_URL": "postgres://me:one-value@db", "MYSQL_PWD": "two-value", "GH_PAT": "three-value"}
    coder = {"type": "command", "command": "sh", "args": ["-c", "cat; env; date +%N > f"], "env_passthrough": "GH_PAT"}
    gate = "env | grep -e DATABASE -e MYSQL -e GH_PAT; false"
    team = daemons.team(coder=coder, local_gate_cmd=gate, local_gate_max=1, env_passthrough=["DATABASE_URL"], env=env)
    assert "It said: DATABASE_URL=[redacted]." in team.reaches(team.ready("Leak"), "blocked")["reason"]
    assert files_holding("GH_PAT=[redacted]", team.home, team.repo)
    assert not [it for it in ("one", "two", "three") if files_holding(f"{it}-value", team.home, team.repo)]


def test_a_gate_fails_on_any_of_its_lines(daemons):
    team = daemons.team(coder=RUNS_THE_SPEC, local_gate_cmd="sh -n a.sh\ntrue", local_gate_max=0)
    assert "The gate exited with status 2" in blocked(team, "Broken", "echo if > a.sh")["reason"]
    assert lane(team, offered(team, "Whole", "echo true > a.sh")) == "in_review"


@pytest.mark.parametrize(
    ("script", "status", "output"),
    [
        ("false && echo a\necho b", 1, ""),
        ("! true\necho b", 1, ""),
        ("for it in 1; do\n  (exit 3)\n  echo a\ndone", 3, ""),
        ("# A comment\r\n\r\nA=1\r\necho $A # more\r\n# The end", 0, "1\n"),
        ("cat <<END\na\n}\nEND\necho 'b\nc' \\\n  d", 0, "a\n}\nb\nc d\n"),
        ("false ||\n  echo a\nif false\nthen echo b\nfi\nf() {\n echo c\n}\nf", 0, "a\nc\n"),
        ("false; echo one line", 0, "one line\n"),
    ],
)
def test_a_script_means_the_same_until_a_line_fails(script, status, output):
    argv = ["/bin/sh", "-c", asyncio.run(strict_script(script))]
    done = subprocess.run(argv, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (status, output), done.stderr


def test_a_gate_sees_nothing_that_another_installed_but_shares_its_downloads(daemons, tmp_path):
    need_kind("bubblewrap")
    setup = "mkdir -p ~/.local ~/.cache/pip; for it in *.dep; do cp $it ~/.local; cp $it ~/.cache/pip; done"
    settings = {"coder": RUNS_THE_SPEC, "setup_cmd": f"{setup} || true", "local_gate_cmd": "test -e ~/.local/six.dep"}
    team = daemons.team(config={"sandbox": {"kind": "bubblewrap"}}, **settings)
    offered(team, "Declares it", "touch six.dep")
    forgetful = blocked(team, "Forgets it", "touch other.dep")
    assert "The gate exited with status 1" in forgetful["reason"]
    assert (team.home / "sandbox/homes/gate/.cache/pip/six.dep").exists()
