import asyncio
import sys

import pytest

from protoagent.jobs.processes import KEPT_OUTPUT_BYTES
from protoagent.sdk import (
    CannotStart,
    Conflict,
    basic_environment,
    environment_without_secrets,
    remember_secret,
    run_command,
)
from tests.support.daemons import is_running
from tests.support.waiting import eventually

ESCAPES = "import subprocess; print(subprocess.Popen(['sleep', '300'], start_new_session=True).pid)"


@pytest.fixture
def run(tmp_path):
    def running(script, timeout_s=60, **options):
        argv = ["sh", "-c", script] if isinstance(script, str) else script
        return run_command(argv, cwd=tmp_path, env=basic_environment(), timeout_s=timeout_s, **options)

    return running


async def test_a_command_gets_stdin_and_gives_both_streams_and_its_status(run):
    finished = await run(r"cat; printf '\377' >&2; exit 3", stdin="é")
    assert (finished.output, finished.ending, finished.ok) == ("é\ufffd", "exited with status 3", False)
    assert (await run("kill -9 $$")).ending == "was killed by signal 9"
    assert (await run("true", stdin="unread" * 500_000)).ok


async def test_a_timeout_ends_a_group_that_ignores_sigterm(run):
    finished = await run("trap '' TERM; sleep 300 & echo $$ $!; wait", timeout_s=1)
    assert finished.ending == "timed out"
    eventually(lambda: [is_running(int(pid)) for pid in finished.output.split()] == [False, False])


async def test_a_flood_keeps_only_its_end(run):
    sizes = []
    finished = await run("head -c 20000000 /dev/zero >&2; echo end", on_output=lambda text: sizes.append(len(text)))
    assert finished.ok and len(finished.output) == KEPT_OUTPUT_BYTES and finished.output.endswith("end\n")
    assert sum(sizes) == 20_000_004 and max(sizes) <= 2 * KEPT_OUTPUT_BYTES
    assert (await run("yes", timeout_s=0.3)).status is None


@pytest.mark.parametrize("script", ["sleep 300 & echo $!", [sys.executable, "-c", ESCAPES]], ids=["stays", "leaves"])
async def test_a_child_ends_with_the_job_whether_or_not_it_left_the_group(run, script):
    finished = await run(script)
    assert finished.ok
    eventually(lambda: not is_running(int(finished.output)))


async def test_cancelling_ends_the_job(run):
    lines = asyncio.Queue()
    job = asyncio.create_task(run("sleep 300 & echo $!; wait", on_output=lines.put_nowait))
    pid = int(await lines.get())
    job.cancel()
    with pytest.raises(asyncio.CancelledError):
        await job
    eventually(lambda: not is_running(pid))


@pytest.mark.parametrize("argv", [["no-such-program"], ["echo", "a\0b"]])
async def test_a_command_that_cannot_start_is_named(run, argv):
    with pytest.raises(CannotStart, match=f"{argv[0]} could not be started"):
        await run(argv)


async def test_a_secret_is_masked_even_when_it_arrives_in_pieces(run):
    remember_secret("printed-secret")
    lines = []
    finished = await run("printf printed-; sleep 0.1; echo secret", on_output=lines.append)
    assert finished.output == "".join(lines) == "[redacted]\n"


def test_environments_hold_no_secrets(monkeypatch):
    given = dict.fromkeys(["A2A_AUTH_TOKEN", "OPENAI_API_KEY", "db_password", "PROTOAGENT_HOME", "JAVA_HOME"], "x")
    given["INNOCENT"] = f"a {remember_secret('hidden-secret')}"
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert given.keys() & basic_environment() == set()
    assert given.keys() & environment_without_secrets() == {"JAVA_HOME"}
    assert given.keys() & basic_environment(["OPENAI_API_KEY"]) == {"OPENAI_API_KEY"}


async def test_a_killed_lifeline_is_not_blamed_on_the_program(run, monkeypatch):
    start = asyncio.create_subprocess_exec

    async def start_and_kill_a_leader(*argv, **options):
        process = await start(*argv, **options)
        if options["process_group"] == 0:
            process.kill()
            await process.wait()
        return process

    monkeypatch.setattr(asyncio, "create_subprocess_exec", start_and_kill_a_leader)
    with pytest.raises(Conflict, match="was killed"):
        await run("true")
