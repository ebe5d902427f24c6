import asyncio
import json

import psutil
import pytest

from protoagent.sdk import Approvals, Shared, load_config, open_sandbox, remember_secret
from protoagent_plugins.delegates.acp.delegate import AcpDelegate
from protoagent_plugins.delegates.acp.settings import AcpSettings
from protoagent_plugins.delegates.api import Job
from tests.support.acp_agent import acp_coder
from tests.support.daemons import is_running
from tests.support.waiting import eventually

LEAVES_A_CHILD = {"sh": "setsid sleep 300 >/dev/null & echo $PPID $! > pids.new; mv pids.new pids"}


@pytest.fixture
def log():
    return []


@pytest.fixture
def run(tmp_path, log, caplog):
    def run(*steps, as_script=False, **settings):
        sandbox = open_sandbox(tmp_path, load_config(tmp_path), Shared())
        delegate = AcpDelegate(
            AcpSettings(name="coder", **acp_coder(*steps * as_script, **settings)),
            tmp_path,
            Approvals(tmp_path / "questions"),
            sandbox,
        )
        return delegate.run(Job(json.dumps(steps), on_output=log.append))

    yield run
    assert not [it.getMessage() for it in caplog.get_records("call")], "The agent's doings reached the daemon's log."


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


def raw(**message):
    return {"print": json.dumps(message)}


def raw_update(**update):
    return raw(method="session/update", params={"update": update})


async def test_nonsense_does_not_end_a_turn(run, log):
    outcome = await run(
        *({"print": line} for line in ("Starting up", "", "[1]", "null", "{}", "[" * 5000, '{"id": [], "result": 1}')),
        *(raw(method=7), raw(id=99, error="unasked"), raw(method="auth/status_update"), raw(method="session/update")),
        raw_update(sessionUpdate=["a"]),
        raw_update(sessionUpdate="of_a_later_version"),
        raw_update(sessionUpdate="agent_message_chunk", content=7),
        raw_update(sessionUpdate="tool_call", toolCallId="t", locations="here"),
        raw_update(sessionUpdate="tool_call", toolCallId="t", title="Too wide", locations=[{"path": "x"}] * 1001),
        *({"cost": 0.5}, {"cost": -1}, {"cost": float("inf")}, {"cost": "much"}, {"tokens": "many"}),
        {"say": "Half \ud83d of a pair"},
    )
    assert (outcome.failure, outcome.text) == ("", "Half ? of a pair")
    assert (outcome.tokens, outcome.cost_usd) == (None, 0.5)
    assert "Starting up\n" in log and "Too wide" not in "".join(log)


async def test_tokens_in_a_usage_update_are_kept_when_the_agent_dies(run):
    outcome = await run(raw_update(sessionUpdate="usage_update", cumulativeUsage={"totalTokens": 9}), {"exit": 1})
    assert (outcome.failure, outcome.tokens) == ("exited with status 1 before its turn ended", 9)


async def test_a_huge_line_is_masked_and_one_past_the_limit_is_skipped(run, log):
    remember_secret("secret-at-a-seam")
    chunk = {"sessionUpdate": "agent_message_chunk"}
    outcome = await run(
        {**raw_update(**chunk, content={"text": "<pad>secret-at-a-seam"}), "pad": 2**21 - 5},
        {**raw_update(**chunk, content={"text": "<pad>"}), "pad": 2**24},
    )
    assert outcome.failure == "" and outcome.text.endswith("xx[redacted]")
    assert "".join(log).count("x") == 2**21 - 5
    assert "[skipped a message of more than 16 MiB]\n" in log


@pytest.mark.parametrize(
    "step", [{"print": "noise"}, raw_update(sessionUpdate="agent_message_chunk", content={"text": "Hi\n"})]
)
async def test_other_work_runs_between_the_lines_of_a_flood(run, log, step):
    running = asyncio.create_task(run({**step, "times": 2000}))
    most = seen = 0
    while not running.done():
        await asyncio.sleep(0)
        most, seen = max(most, len(log) - seen), len(log)
    assert (running.result().failure, len(log), most) == ("", 2000, 1)


async def test_an_agent_that_floods_without_end_is_timed_out_and_its_pipes_are_closed(run):
    await run()
    before = psutil.Process().num_fds()
    assert (await run(command="yes", args=[], timeout_s=0.3)).failure == "timed out after 0.3 s"
    await asyncio.to_thread(eventually, lambda: psutil.Process().num_fds() <= before)


async def test_a_flood_of_requests_whose_answers_go_unread_ends_the_run(run):
    outcome = await run(command="yes", args=[json.dumps({"id": 1, "method": "fs/read_text_file"})])
    assert (outcome.failure, outcome.text) == ("broke the protocol", "It has more than 100 requests open at once.")


@pytest.mark.parametrize("broken", ["transcript.redact", "delegate.objection", "conversation.TurnEnded.model_validate"])
async def test_an_error_of_our_own_fails_the_run_and_keeps_what_was_spent(run, monkeypatch, caplog, broken):
    def fail(*_):
        raise AttributeError("no such field")

    monkeypatch.setattr(f"protoagent_plugins.delegates.acp.{broken}", fail)
    outcome = await run({"cost": 0.5}, {"say": "Working.\n"}, edit("x"))
    assert (outcome.failure, outcome.cost_usd) == ("was stopped by an error in protoagent", 0.5)
    assert "AttributeError: no such field" in outcome.text
    assert caplog.messages == ["The ACP client of coder failed"]
    caplog.clear()


async def test_the_oldest_calls_are_forgotten_and_a_request_for_one_is_refused(run):
    def announce(name, pad=0):
        places = [{"path": "x"}]
        return {**raw_update(sessionUpdate="tool_call", toolCallId=name, kind="edit", locations=places), "pad": pad}

    asks = [{"ask": {"toolCallId": name}} for name in ("old", "new")]
    outcome = await run(announce("old"), announce("<pad>", pad=6_000_000), announce("new"), *asks)
    assert outcome.text.split() == ["<reject_once>", "<allow_once>"]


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


@pytest.mark.processes
def test_a_team_ships_with_an_acp_coder_that_has_none_of_its_tokens(daemons):
    coder = acp_coder(edit("brief.txt", then=[{"sh": "cat > brief.txt; env > env.txt"}]), {"tokens": 50})
    team = daemons.team(coder=coder, auto_merge=True, token="team-token", env={"OPENAI_API_KEY": "gateway-key"})
    feature = team.reaches(team.ready("Greet", "Say hello."), "done")

    assert "Say hello." in (team.repo / "brief.txt").read_text()
    seen = (team.repo / "env.txt").read_text()
    assert f"PROTOAGENT_FEATURE_ID={feature['id']}" in seen and "team-token" not in seen and "gateway-key" not in seen
    eventually(lambda: not psutil.Process(team.process.pid).children())


@pytest.mark.processes
def test_the_agent_dies_with_the_daemon(daemons, tmp_path):
    team = daemons.team(
        coder=acp_coder({"sh": f"echo $PPID $$ > {tmp_path}/new; cd {tmp_path}; mv new pids; sleep 300"})
    )
    team.ready("Hang")
    eventually((tmp_path / "pids").exists)
    team.kill()
    eventually(lambda: not survivors(tmp_path))


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ({"code": -32000}, "no_login"),
        ({"code": -32003}, "usage_limit"),
        ({"code": 429}, "rate_limit"),
        ({"code": 503}, "overloaded"),
        ({"code": 400}, None),
        ({"data": {"codexErrorInfo": "usageLimitExceeded"}}, "usage_limit"),
        ({"data": {"errorKind": "billing_error"}}, "no_credit"),
        ({"data": {"errorKind": ["rate_limit"], "resetsAt": "soon"}}, None),
        ({"data": "rate_limit"}, None),
    ],
)
async def test_a_providers_trouble_is_known_by_its_signal_and_never_by_its_words(run, error, kind):
    outcome = await run({"error": "429: rate limit, overloaded", **error})
    assert outcome.failure and (outcome.trouble and outcome.trouble.kind) == kind


async def test_a_change_without_leave_fails_the_run_where_the_agent_must_ask(run):
    call = {"sessionUpdate": "tool_call", "toolCallId": "t", "kind": "edit", "title": "Edit", "status": "completed"}
    assert (await run({"update": call})).failure == ""
    assert "without asking" in (await run({"update": call}, permissions="deny")).failure


async def test_a_turn_that_always_ends_at_a_refusal_is_not_finished_work(run):
    outcome = await run({"ask": edit("/etc/passwd"), "quiet": True}, as_script=True)
    assert outcome.failure == "stopped each time that it was refused permission"
