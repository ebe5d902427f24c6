import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.daemons import is_running, run_cli
from tests.support.waiting import eventually


def shell(name, script, **settings):
    return {"name": name, "type": "command", "command": "sh", "args": ["-c", script], **settings}


def config(*delegates):
    return {"plugins": {"enabled": ["delegates"]}, "delegates": list(delegates)}


@pytest.fixture(scope="module")
def daemon(shared_daemons):
    delegates = config(
        shell("echo", "cat", type="Command"),
        shell("where", "pwd -P"),
        shell("above", "pwd -P", workdir=".."),
        shell("env", "env", env={"LEVEL": 3, "SET_TOKEN": "set-value"}, env_passthrough="CODER_API_KEY, REGION"),
        shell("fails", "echo it broke >&2; exit 4"),
        shell("slow", "sleep 300", timeout_s=0.2),
        shell("missing", "", command="no-such-program"),
    )
    env = {"OPENAI_API_KEY": "model-key", "CODER_API_KEY": "coder-key", "REGION": "northern", "OTHER": "x"}
    return shared_daemons.start("host", delegates, token="daemon-token", env=env)


def reply(daemon, target, query="go"):
    return daemon.call("delegate_to", target=target, query=query)["reply"]


def test_the_query_reaches_stdin_as_text(daemon):
    query = "-n $(echo x) `y` 'é'\r\n\"z\""
    assert reply(daemon, "echo", query) == query


def test_it_runs_relative_to_the_config_file(daemon):
    assert (reply(daemon, "where"), reply(daemon, "above")) == (f"{daemon.home}\n", f"{daemon.home.parent}\n")


def test_it_gets_only_the_variables_that_it_is_given_and_their_secrets_are_masked(daemon):
    seen = dict(line.split("=", 1) for line in reply(daemon, "env").splitlines())
    assert not seen.keys() & {"A2A_AUTH_TOKEN", "OPENAI_API_KEY", "PROTOAGENT_HOME", "OTHER"}
    assert (seen["LEVEL"], seen["REGION"]) == ("3", "[redacted]")
    assert seen["CODER_API_KEY"] == seen["SET_TOKEN"] == "[redacted]"


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("fails", "fails exited with status 4: it broke"),
        ("slow", "slow timed out after 0.2 s"),
        ("missing", "no-such-program could not be started"),
        ("nobody", "the delegates are: echo, where"),
    ],
)
def test_a_failure_is_an_error_with_its_cause(daemon, target, said):
    assert said in daemon.refusal("delegate_to", target=target, query="go")["detail"]


@pytest.mark.processes
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_job_does_not_outlive_the_daemon(daemons, number):
    script = (
        "import os, pathlib, subprocess\n"
        "child = subprocess.Popen(['sleep', '300'], start_new_session=True)\n"
        "pathlib.Path('pids').write_text(f'{os.getpid()} {child.pid}')\n"
        "child.wait()"
    )
    daemon = daemons.start("host", config(shell("long", script, command=sys.executable)))
    pids = daemon.home / "pids"
    with ThreadPoolExecutor() as pool:
        pool.submit(reply, daemon, "long")
        job, left_the_group = map(int, eventually(lambda: pids.exists() and pids.read_text()).split())
        assert daemon.stop(number) == (0 if number == signal.SIGTERM else -number)
    eventually(lambda: not is_running(job))
    if number == signal.SIGKILL:
        daemon.start()
    eventually(lambda: not is_running(left_the_group))


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (shell("a", "true"), "delegates.1.name repeats a"),
        (shell("b", "true", type="comand"), "delegates.1 needs a type, one of: command"),
        (shell("b", "true", arg=[]), "delegates.1.arg is not a known key (did you mean args?)"),
        ({"name": "b", "type": "a2a"}, "delegates.1.url is required"),
    ],
)
def test_a_bad_delegate_names_its_file_and_key(daemons, second, said):
    daemon = daemons.new("host", config(shell("a", "true"), second))
    done = run_cli("serve", "--port", 0, env=daemon.env)
    assert done.returncode == 1 and done.stderr.startswith(f"{daemon.home}/config.yaml: {said}"), done.stderr
