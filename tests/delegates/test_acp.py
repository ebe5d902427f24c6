import asyncio
import json

import psutil
import pytest

from protoagent.sdk import Approvals, remember_secret
from protoagent_plugins.delegates.acp import AcpDelegate, AcpSettings
from protoagent_plugins.delegates.api import Job
from tests.support.acp_agent import acp_coder
from tests.support.daemons import is_running
from tests.support.waiting import eventually

LEAVES_A_CHILD = {"sh": "setsid sleep 300 >/dev/null & echo $PPID $! > pids.new; mv pids.new pids"}


@pytest.fixture
def log():
    return []


@pytest.fixture
def run(tmp_path, log):
    def run(*steps, **settings):
        delegate = AcpDelegate(
            AcpSettings(name="coder", **acp_coder(**settings)), tmp_path, Approvals(tmp_path / "questions")
        )
        return delegate.run(Job(json.dumps(steps), on_output=log.append))

    return run


def survivors(folder):
    return [pid for pid in map(int, (folder / "pids").read_text().split()) if is_running(pid)]


def edit(path, **more):
    return {"ask": {"kind": "edit", "title": f"Edit {path}", "locations": [{"path": str(path)}]}, **more}


async def test_a_turn_streams_masked_progress_reports_its_cost_and_leaves_nothing(run, log, tmp_path):
    remember_secret("split-secret")
    call = {"sessionUpdate": "tool_call", "toolCallId": "t", "title": "Run the tests", "kind": "execute"}
    outcome = await run(
        *({"say": "A split-"}, {"say": "secret é"}, {"update": call}, {"say": "Done."}, LEAVES_A_CHILD),
        *({"stderr": "noise\n", "times": 500_000}, {"cost": 0.1}, {"cost": 0.25}, {"tokens": 1200}),
    )
    assert (outcome.failure, outcome.text) == ("", "A [redacted] é\nDone.")
    assert (outcome.tokens, outcome.cost_usd) == (1200, 0.25)
    assert "".join(log).count("noise\n") == 500_000
    assert "".join(log).replace("noise\n", "").split() == [
        "A",
        "[redacted]",
        "é",
        "[execute]",
        "Run",
        "the",
        "tests",
        "Done.",
    ]
    eventually(lambda: not survivors(tmp_path))


async def test_what_is_not_reported_in_dollars_is_unknown(run):
    outcome = await run({"cost": 3, "currency": "EUR"}, login="key", auth_method="key")
    assert (outcome.failure, outcome.tokens, outcome.cost_usd) == ("", None, None)


@pytest.mark.parametrize(
    ("steps", "settings", "failure", "said"),
    [
        ([{"say": "Half"}, {"stop": "max_tokens"}], {}, "stopped at its token limit", "Half"),
        ([{"stop": "refusal"}], {}, "refused the work", ""),
        ([{"stop": "a_new_reason"}], {}, "broke the protocol", "stopReason"),
        ([{"error": "Out of credit"}], {}, "answered with an error", "Out of credit"),
        ([{"stderr": "panic"}, {"exit": 3}], {}, "exited with status 3 before its turn ended", "panic"),
        ([], {"login": "key"}, "is not logged in", "Authentication required"),
        ([], {"command": "sh", "args": ["-c", "echo hi; sleep 300 & exit 0"]}, "exited with status 0 before", ""),
        ([], {"command": "./missing"}, "could not be started", "./missing"),
    ],
)
async def test_anything_but_a_finished_turn_is_a_failure(run, steps, settings, failure, said):
    outcome = await run(*steps, **settings)
    assert outcome.failure.startswith(failure) and said in outcome.text, outcome


async def test_silence_is_a_stall_and_what_it_spent_is_kept(run):
    busy = [{"say": "."}, {"sleep": 0.2}] * 12
    outcome = await run(*busy, {"tokens": 7}, {"cost": 0.5}, {"sleep": 300}, stall_timeout_s=2)
    assert (outcome.failure, outcome.text) == ("stalled, silent for 2 s", "." * 12)
    assert (outcome.tokens, outcome.cost_usd) == (7, 0.5)


async def test_the_total_timeout_ends_an_agent_that_keeps_talking(run):
    outcome = await run(*[{"say": "."}, {"sleep": 0.1}] * 3000, timeout_s=3)
    assert outcome.failure == "timed out after 3 s"


async def test_cancelling_tells_the_agent_and_ends_even_a_deaf_one(run, log, tmp_path):
    running = asyncio.create_task(run(LEAVES_A_CHILD, {"sh": "trap '' TERM; sleep 300"}))
    await asyncio.to_thread(eventually, (tmp_path / "pids").exists)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert "the turn was cancelled\n" in log
    eventually(lambda: not survivors(tmp_path))


async def test_only_requests_within_the_worktree_are_allowed(run, tmp_path):
    (tmp_path / "out").symlink_to(tmp_path.parent)
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "deep").symlink_to(tmp_path / "a/b")
    announced = {"sessionUpdate": "tool_call", "toolCallId": "t", "title": "x", "locations": [{"path": "../x"}]}
    diff = {"type": "diff", "path": str(tmp_path.parent / "x"), "newText": ""}
    cases = [
        (edit(tmp_path / "new/file"), "allow_once"),
        (edit("a/../file"), "allow_once"),
        ({"ask": {"kind": "execute", "rawInput": {"command": "make test"}}}, "allow_once"),
        *[(edit(path), "reject_once") for path in ("../x", "out/x", "out/../x", "deep/../../x", "~/x", "a\0")],
        (edit(f"{tmp_path}-sibling/x"), "reject_once"),
        ({"ask": {"kind": "edit"}}, "reject_once"),
        ({"ask": {"kind": "edit", "locations": [{"path": "x"}], "content": [diff]}}, "reject_once"),
        ({"ask": {"kind": "execute", "rawInput": {"cwd": ".."}}}, "reject_once"),
        ({"ask": {"toolCallId": "t", "kind": "execute"}}, "reject_once"),
        (edit("x", options=["allow_always", "reject_always"]), "reject_always"),
        (edit("../x", options=["allow_once"]), "cancelled"),
    ]
    outcome = await run({"update": announced}, *(step for step, _ in cases))
    assert outcome.text.split() == [f"<{chosen}>" for _, chosen in cases]


async def test_deny_refuses_even_within_the_worktree(run, log):
    assert (await run(edit("x"), permissions="Deny")).text == "<reject_once>"
    assert "[denied] Edit x: permissions is set to deny\n" in log


def test_a_team_ships_with_an_acp_coder_that_has_none_of_its_tokens(daemons):
    coder = acp_coder(edit("brief.txt", then=[{"sh": "cat > brief.txt; env > env.txt"}]), {"tokens": 50})
    team = daemons.team(coder=coder, auto_merge=True, token="team-token", env={"OPENAI_API_KEY": "gateway-key"})
    feature = team.reaches(team.ready("Greet", "Say hello."), "done")

    assert "Say hello." in (team.repo / "brief.txt").read_text()
    seen = (team.repo / "env.txt").read_text()
    assert f"PROTOAGENT_FEATURE_ID={feature['id']}" in seen and "team-token" not in seen and "gateway-key" not in seen
    eventually(lambda: not psutil.Process(team.process.pid).children())


def test_the_agent_dies_with_the_daemon(daemons, tmp_path):
    team = daemons.team(
        coder=acp_coder({"sh": f"echo $PPID $$ > {tmp_path}/new; cd {tmp_path}; mv new pids; sleep 300"})
    )
    team.ready("Hang")
    eventually((tmp_path / "pids").exists)
    team.kill()
    eventually(lambda: not survivors(tmp_path))
