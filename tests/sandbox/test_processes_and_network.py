import asyncio
import json
import os
import socket
import subprocess
import sys
import uuid
from contextlib import suppress
from urllib.parse import urlsplit

import psutil

from tests.support.daemons import is_running
from tests.support.programs import need
from tests.support.sandboxes import need_kind, need_landlock, write
from tests.support.servers import Answer
from tests.support.waiting import eventually

CONNECT = """
import socket, sys
for address in sys.argv[1:]:
    host, _, port = address.rpartition(":")
    with socket.socket(socket.AF_INET if host else socket.AF_UNIX) as it:
        it.settimeout(10)
        if not it.connect_ex((host, int(port)) if host else port.replace("@", "\\0")):
            print(address)
"""
FETCH = "import sys, urllib.request as it; print(it.urlopen(sys.argv[1] + ':' + sys.argv[2]).read().decode())"


def reached(jobs, *addresses):
    return jobs.says(argv=[sys.executable, "-Ic", CONNECT, *addresses]).split()


def with_argument(word):
    found = []
    for process in psutil.Process(1).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] if word in " ".join(process.cmdline()) else []
    return found


def escaping(word):
    """A script that leaves a process outside its group and session."""
    return f"setsid sh -c 'echo up > up; sleep 600; : {word}' & until [ -s up ]; do sleep 0.02; done\n"


def test_nothing_outlives_a_job_that_ends_or_is_cancelled_and_it_is_asked_to_stop_first(jobs):
    word = uuid.uuid4().hex
    assert jobs.run(f"{escaping(word)}exit 3").status == 3
    eventually(lambda: not with_argument(word))

    async def cancel():
        (jobs.folder / "up").unlink()
        started, script = asyncio.Event(), f"trap 'echo yes > asked; exit' TERM\n{escaping(word)}echo; sleep 600 & wait"
        job = asyncio.create_task(jobs.start(script, on_output=lambda _: started.set()))
        await started.wait()
        assert with_argument(word)
        job.cancel()
        await asyncio.wait([job])

    asyncio.run(cancel())
    assert (jobs.folder / "asked").exists() and list((jobs.root / "sandbox/jobs").iterdir()) == []
    eventually(lambda: not with_argument(word))
    assert jobs.run("sleep 600", timeout_s=0.1).status is None
    assert not [it for it in psutil.Process().children() if it.name() in ("bwrap", "slirp4netns")]


def test_a_job_dies_with_its_daemon_and_the_next_one_clears_up(daemons, kind):
    word, config = uuid.uuid4().hex, {"sandbox": {"kind": kind}}
    coder = f"[ -e up ] && echo 1 > done || {{ echo > up; sleep 600; : {word}; }}"
    team = daemons.team(coder=coder, config=config, token="the-token", process=True)
    feature_id = team.ready("Long")
    eventually(lambda: list(team.home.glob("boards/*/workspaces/*/up")), explain=lambda: team.log)
    children = psutil.Process(team.process.pid).children(recursive=True)
    assert with_argument(word) and list(team.home.glob("sandbox/jobs/*"))
    team.kill()
    eventually(lambda: not with_argument(word) and not any(map(is_running, (it.pid for it in children))))
    team.start().reaches(feature_id, "in_review")
    assert list(team.home.glob("sandbox/jobs/*")) == []


def test_a_job_cannot_read_or_signal_another_process(jobs):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"KEY": "of-another"}, cwd=jobs.root) as other:
        write(jobs.root / "token", "of-another")
        script = f"cd /proc/{other.pid} && cat environ cwd/token root{jobs.root}/token; kill {other.pid}; true"
        assert "of-another" not in jobs.says(script)
        if jobs.kind == "landlock":
            need_landlock(6)
        assert other.communicate(timeout=10) and other.returncode == 0


def test_a_job_cannot_reach_unix_sockets_outside(jobs, tmp_path):
    if jobs.kind == "landlock":
        need_landlock(9)
    abstract = uuid.uuid4().hex
    jobs.configure(write=[str(write(tmp_path / "o/file").parent)])
    with socket.socket(socket.AF_UNIX) as a, socket.socket(socket.AF_UNIX) as b, socket.socket(socket.AF_UNIX) as c:
        for server, address in ((a, f"{tmp_path}/s"), (b, f"\0{abstract}"), (c, f"{tmp_path}/o/s")):
            server.bind(address)
            server.listen()
        assert reached(jobs, f"{tmp_path}/s", f"@{abstract}", f"{tmp_path}/o/s") == [f"{tmp_path}/o/s"]


def test_a_test_can_serve_on_its_own_loopback_and_share_memory(jobs):
    script = "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(('localhost', s.getsockname()[1]))"
    assert jobs.run(argv=[sys.executable, "-c", f"import multiprocessing as m, socket; m.Lock(); {script}"]).ok


def test_bubblewrap_hides_loopback_but_for_the_ports_named(jobs_of, server):
    jobs, port = jobs_of(need_kind("bubblewrap")), urlsplit(server(lambda _: Answer(b"x" * 50_000)).url).port
    argv = [sys.executable, "-Ic", FETCH, "http://localhost", str(port)]
    hint = jobs.run(argv=[*argv, f"127.0.0.1:{port}"]).hint
    assert hint == f"The sandbox hid this machine's port {port}, which sandbox.ports can open."
    jobs.configure(ports=[port])
    assert jobs.says(argv=argv) == "x" * 50_000


def test_bubblewrap_reaches_outside_hosts_by_a_loopback_resolver_and_the_loopback_by_no_address(tmp_path, request):
    need_kind("bubblewrap")
    addresses = [f"{it}:8080" for it in ("outside.example", "127.0.0.1", "0.0.0.0", "10.0.2.2", "10.0.2.3")]
    argv = [need("unshare"), "--map-root-user", "--net", "--mount", sys.executable, "-m", "tests.sandbox.own_network"]
    argv += [tmp_path, sys.executable, "-Ic", CONNECT.replace("(10)", "(3)"), *addresses]
    done = subprocess.run(argv, cwd=request.config.rootpath, capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["outside.example:8080"], done.stderr


def test_the_team_hosts_control_port_is_closed(jobs):
    if jobs.kind == "landlock":
        need_landlock(4)
    with socket.create_server(("127.0.0.1", 0)) as control, socket.create_server(("127.0.0.1", 0)) as other:
        closed, named = (it.getsockname()[1] for it in (control, other))
        write(jobs.root / "team-host/host.json", json.dumps({"port": closed, "pid": os.getpid()}))
        jobs.configure(ports=[named])
        assert reached(jobs, f"127.0.0.1:{closed}", f"127.0.0.1:{named}") == [f"127.0.0.1:{named}"]
        assert jobs.run(argv=[sys.executable, "-c", "import os; os.makedirs('a/b'); os.rename('a/b', 'c')"]).ok
